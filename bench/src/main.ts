import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { measure } from "./measure.js";
import { chart } from "./report/chart.js";
import { profileReport } from "./report/profile.js";
import { report } from "./report/tables.js";
import type { Results } from "./results.js";
import { benchmarkRows, profileRows, type Row } from "./rows.js";
import { prepare, startTeam } from "./team.js";

const USAGE = "Usage: node bench/dist/main.js [--out DIR] [--only ROW,ROW] [--profile] [--quick]";

function select(rows: Row[], only: string | undefined): Row[] {
  if (only === undefined) return rows;
  const wanted = only.split(",");
  const matches = (row: Row, name: string) => `${row.id}.`.startsWith(`${name}.`);
  const unknown = wanted.find((name) => !rows.some((row) => matches(row, name)));
  if (unknown === undefined) return rows.filter((row) => wanted.some((name) => matches(row, name)));
  const names = new Set(rows.map((row) => row.id.split(".")[0]));
  throw new RangeError(`--only: there is no row "${unknown}". The rows are ${[...names].join(", ")}.`);
}

async function main(scratch: string): Promise<void> {
  const { out, only, profile, quick, help } = parseArgs({
    options: {
      out: { type: "string", default: ".cache/bench" },
      only: { type: "string" },
      profile: { type: "boolean", default: false },
      quick: { type: "boolean", default: false },
      help: { type: "boolean", default: false },
    },
  }).values;
  if (help) return console.log(USAGE);
  const rows = select(profile ? profileRows(quick) : benchmarkRows(quick), only);
  mkdirSync(out, { recursive: true });
  const machine = prepare(scratch);
  const [team, peers] = await startTeam(rows, scratch, quick);
  const results: Results = { date: new Date().toISOString().slice(0, 10), quick, machine, peers, rows: {} };
  const name = profile ? "profile" : "results";
  const text = () => (profile ? profileReport(results) : report(results));
  try {
    for (const row of rows) {
      if (process.stderr.isTTY) process.stderr.write(`${row.id}\x1b[K\r`);
      results.rows[row.id] = await measure(row, team);
      // After every row, so that a run that is cut short keeps what it has.
      writeFileSync(join(out, `${name}.json`), `${JSON.stringify(results)}\n`);
    }
  } finally {
    for (const peer of [...team.values()].flat()) peer.stop();
  }
  writeFileSync(join(out, `${name}.md`), text());
  if (!profile) writeFileSync(join(out, "chart.svg"), chart(results));
  console.log(`${text()}\nWritten to ${out} after ${process.uptime().toFixed(0)} s.`);
  const failed = Object.values(results.rows).some((row) => Object.values(row.series).some((series) => series.error));
  if (failed || (peers.ours && "missing" in peers.ours)) process.exitCode = 1;
}

const scratch = mkdtempSync(join(tmpdir(), "cuda-bench-"));
try {
  await main(scratch);
} catch (error) {
  console.error(`${(error as Error).message}\n${USAGE}`);
  process.exitCode = 2;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
