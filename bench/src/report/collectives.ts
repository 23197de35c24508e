import { median, type Results } from "../results.js";
import { table, time, times } from "./format.js";
import { problems, setting } from "./tables.js";

const TITLES: Record<string, string> = {
  twoRanks: "Two ranks, the same buffer again",
  inTurn: "Two ranks, 8 buffers in turn",
  newBuffers: "Two ranks, a buffer object that is new to the communicator",
  afterLaunch: "Two ranks, after a launch on the buffer, less the launch's own time",
  oneRank: "One rank, into another buffer, which NCCL copies",
  oneRankInPlace: "One rank, in place, for which NCCL queues nothing",
};

export function collectiveFigures(results: Results): string {
  const rows = Object.keys(TITLES).flatMap((id) => {
    const [ours, c] = [median(results.rows[id], "ours"), median(results.rows[id], "c")];
    return id in results.rows
      ? [[TITLES[id], time(ours), time(median(results.rows[id], "raw")), time(c), times(ours / c)]]
      : [];
  });
  const figures = table(["Queuing an all-reduce of 4 KiB", "cuda-nccl", "Bare cuda-sys call", "C", "Ratio"], rows);
  return [setting(results), figures, problems(results)].filter(Boolean).join("\n");
}

export function collectiveReport(results: Results): string {
  return `# Collectives\n\n${collectiveFigures(results)}`;
}
