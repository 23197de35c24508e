// node soak.js [--operations 1000000] [--workers 8] [--life 2000] [--slack 96] [--exits 200] [--parallel 12] [--seed 1]
import { availableParallelism } from "node:os";
import { countOptions } from "./count-options.js";
import { soakExits } from "./soak/exits.js";
import { soakWorkers } from "./soak/workers.js";

const options = countOptions({
  operations: 1_000_000,
  workers: 8,
  life: 2000,
  exits: 200,
  parallel: Math.min(12, availableParallelism()),
  seed: 1,
  slack: 96,
});

const problems = [
  ...(options.operations > 0 ? await soakWorkers(options) : []),
  ...(options.exits > 0 ? await soakExits(options.exits, options.parallel, options.seed) : []),
];
for (const problem of problems) console.error(problem);
console.log(problems.length === 0 ? "The soak passed." : "The soak failed.");
process.exitCode = problems.length === 0 ? 0 : 1;
