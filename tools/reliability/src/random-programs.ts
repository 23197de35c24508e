// node random-programs.js [--operations 100000] [--seed 1] [--shrink 1] [--busy 0]
import { Context, memoryStats, trim } from "cuda-memory";
import { isActive, staleHandleUses } from "cuda-sim";
import fc from "fast-check";
import { collectGarbage, ignoreLeakWarnings } from "./collect-garbage.js";
import { countOptions } from "./count-options.js";
import { loadKernels } from "./kernels.js";
import { keepGpuBusy } from "./programs/busy-gpu.js";
import { startEchoMail } from "./programs/echo-mail.js";
import { Machine } from "./programs/machine.js";
import { programs } from "./programs/operations.js";

const { operations, seed, shrink, busy } = countOptions({ operations: 100_000, seed: 1, shrink: 1, busy: 0 });
ignoreLeakWarnings();
const context = Context.open(0);
const [kernels, mail] = await Promise.all([loadKernels(context), startEchoMail()]);
const stopBusyWork = busy ? await keepGpuBusy(context) : undefined;
const start = performance.now();
const counts = { programs: 0, operations: 0 };

const agreesWithModel = fc.asyncProperty(programs, async (program) => {
  counts.programs++;
  await new Machine(context, kernels, mail).run(program, () => counts.operations++);
});
for (let round = 0; counts.operations < operations; round++) {
  await fc.assert(agreesWithModel, {
    seed: seed * 100_000 + round,
    numRuns: 10,
    endOnFailure: !shrink,
    unbiased: true,
  });
}

await stopBusyWork?.();
await mail.close();
kernels.dispose();
for (let round = 0; round < 3; round++) await collectGarbage();
trim();
const left = context.liveResources();
if (left.length > 0 || Object.values(memoryStats()).some(({ live }) => live !== 0)) {
  throw new Error(`Resources are left at the end: ${JSON.stringify([left, memoryStats()])}`);
}
if (isActive() && staleHandleUses() > 0) throw new Error(`${staleHandleUses()} calls used a destroyed handle.`);
console.log(
  `${counts.operations} operations in ${counts.programs} programs agree with the model ` +
    `(${context.device.name}, seed ${seed}, ${((performance.now() - start) / 1000).toFixed(1)} s).`,
);
context.dispose();
