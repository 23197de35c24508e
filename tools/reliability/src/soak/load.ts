// The work of one thread in a soak: random programs, each checked against its model.
import { Context } from "cuda-memory";
import fc from "fast-check";
import { ignoreLeakWarnings } from "../collect-garbage.js";
import { loadKernels } from "../kernels.js";
import { Machine } from "../programs/machine.js";
import { programs } from "../programs/operations.js";
import type { Mail } from "../programs/parcel.js";

export interface Load {
  seed: number;
  /** One element of shared memory, which counts the operations of all threads. */
  counter: Int32Array;
  /** The count at which to stop. */
  until: number;
}

export async function runLoad({ seed, counter, until }: Load, mail: Mail): Promise<void> {
  ignoreLeakWarnings();
  using context = Context.open(0);
  using kernels = await loadKernels(context);
  for (let round = 0; Atomics.load(counter, 0) < until; round++) {
    const [program] = fc.sample(programs, { seed: seed * 10_000 + round, numRuns: 1, unbiased: true });
    await new Machine(context, kernels, mail).run(program, () => Atomics.add(counter, 0, 1));
  }
}
