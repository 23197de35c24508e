// The sets of rows that run, and are published, apart from each other.
import { collectiveRows, startRanks } from "./collectives.js";
import type { Lineup } from "./measure.js";
import { chart } from "./report/chart.js";
import { collectiveReport } from "./report/collectives.js";
import { profileReport } from "./report/profile.js";
import { routineReport } from "./report/routines.js";
import { report } from "./report/tables.js";
import { tensorReport } from "./report/tensor-tables.js";
import { tracingReport } from "./report/tracing.js";
import type { Results } from "./results.js";
import { benchmarkRows, profileRows, type Row, tracingRows } from "./rows.js";
import { startTeam } from "./team.js";
import { routineWorks } from "./tensor/routine-works.js";
import { routineRows, tensorRows } from "./tensor/rows.js";
import { startTensorTeam } from "./tensor/team.js";
import { type TensorWork, tensorWorks } from "./tensor/works.js";

export interface Suite {
  /** Of its JSON and Markdown files. */
  name: string;
  /** No row starts later than this many seconds into the run, unless `--limit` says otherwise. */
  limit: number;
  rows(quick: boolean): Row[];
  /** Setting up should end `deadline` seconds into the run. */
  start(rows: Row[], scratch: string, quick: boolean, deadline: number): Promise<Lineup>;
  report(results: Results): string;
  chart?(results: Results): string;
}

function startWith(works: (quick: boolean) => Record<string, TensorWork>): Suite["start"] {
  return (rows, scratch, quick, deadline) => startTensorTeam(rows, scratch, works(quick), deadline);
}

export const SUITES: Record<string, Suite> = {
  binding: { name: "results", limit: Infinity, rows: benchmarkRows, start: startTeam, report, chart },
  profile: { name: "profile", limit: Infinity, rows: profileRows, start: startTeam, report: profileReport },
  tracing: { name: "tracing", limit: Infinity, rows: tracingRows, start: startTeam, report: tracingReport },
  collectives: {
    name: "collectives",
    limit: Infinity,
    rows: collectiveRows,
    start: startRanks,
    report: collectiveReport,
  },
  tensor: { name: "tensor", limit: 150, rows: tensorRows, start: startWith(tensorWorks), report: tensorReport },
  routines: { name: "routines", limit: 150, rows: routineRows, start: startWith(routineWorks), report: routineReport },
};
