// node soak.js [--operations 1000000] [--phases 4] [--workers 8] [--life 2000] [--slack 96]
//   [--exits 200] [--parallel 12] [--seed 1]
import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { countOptions } from "./count-options.js";
import { soakExits } from "./soak/exits.js";
import { soakWorkers } from "./soak/workers.js";

// By default glibc keeps freed memory, in up to eight arenas for each core, and that would pass for a leak.
if (process.env.GLIBC_TUNABLES === undefined) {
  const GLIBC_TUNABLES =
    "glibc.malloc.arena_max=4:glibc.malloc.mmap_threshold=262144:glibc.malloc.trim_threshold=262144";
  const { status, signal } = spawnSync(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    env: { ...process.env, GLIBC_TUNABLES },
    stdio: "inherit",
  });
  if (signal) console.error(`The soak was ended by ${signal}.`);
  process.exit(status ?? 1);
}

const options = countOptions({
  operations: 1_000_000,
  phases: 4,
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
