// node soak.js [--operations 1000000] [--workers 8] [--exits 200] [--parallel 12] [--seed 1] [--slack 96]
// `--slack` is the MiB by which resident memory may grow.
import { availableParallelism } from "node:os";
import { countOptions } from "./count-options.js";
import { soakExits } from "./soak/exits.js";
import { soakWorkers } from "./soak/workers.js";

const { operations, workers, exits, parallel, seed, slack } = countOptions({
  operations: 1_000_000,
  workers: 8,
  exits: 200,
  parallel: Math.min(12, availableParallelism()),
  seed: 1,
  slack: 96,
});

const problems = [
  ...(operations > 0 ? await soakWorkers(operations, workers, seed, slack) : []),
  ...(exits > 0 ? await soakExits(exits, parallel, seed) : []),
];
for (const problem of problems) console.error(problem);
console.log(problems.length === 0 ? "The soak passed." : "The soak failed.");
process.exitCode = problems.length === 0 ? 0 : 1;
