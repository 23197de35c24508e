import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { measure, unmeasured } from "./measure.js";
import { logProgress, rowSummary } from "./progress.js";
import type { Results } from "./results.js";
import { selectPeers, selectRows } from "./selection.js";
import { SUITES } from "./suites.js";
import { describeMachine } from "./team.js";

const USAGE =
  "Usage: node bench/dist/main.js [--suite tensor|routines|tracing|collectives | --profile] [--out DIR] [--only ROW,ROW] [--peers PEER,PEER] " +
  "[--limit SECONDS] [--quick]";

async function main(scratch: string): Promise<void> {
  const { values: options } = parseArgs({
    options: {
      suite: { type: "string", default: "binding" },
      out: { type: "string", default: ".cache/bench" },
      only: { type: "string" },
      peers: { type: "string" },
      limit: { type: "string" },
      profile: { type: "boolean", default: false },
      quick: { type: "boolean", default: false },
      help: { type: "boolean", default: false },
    },
  });
  const { out, quick } = options;
  if (options.help) return console.log(USAGE);
  if (!Object.hasOwn(SUITES, options.suite)) {
    throw new RangeError(`--suite: "${options.suite}" is not one of ${Object.keys(SUITES).join(", ")}.`);
  }
  const suite = SUITES[options.profile ? "profile" : options.suite];
  const limit = Number(options.limit ?? suite.limit);
  if (!(limit > 0)) throw new RangeError(`--limit: "${options.limit}" is not a positive number of seconds.`);
  const rows = selectRows(selectPeers(suite.rows(quick), options.peers), options.only);
  mkdirSync(out, { recursive: true });
  const machine = describeMachine();
  const { peers, processes, teamFor } = await suite.start(rows, scratch, quick, limit / 2);
  const results: Results = { date: new Date().toISOString().slice(0, 10), quick, machine, peers, rows: {} };
  try {
    for (const row of rows) {
      const late = process.uptime() > limit;
      results.rows[row.id] = late ? unmeasured(row, `the run passed ${limit} s`) : await measure(row, teamFor(row));
      logProgress(rowSummary(row, results.rows[row.id]));
      // After every row, so that a run that is cut short keeps what it has.
      writeFileSync(join(out, `${suite.name}.json`), `${JSON.stringify(results)}\n`);
    }
  } finally {
    for (const peer of processes) peer.stop();
  }
  const text = suite.report(results);
  writeFileSync(join(out, `${suite.name}.md`), text);
  if (suite.chart) writeFileSync(join(out, "chart.svg"), suite.chart(results));
  console.log(`${text}\nWritten to ${out} after ${process.uptime().toFixed(0)} s.`);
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
