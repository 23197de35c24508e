// The kernels that compute some formulas, in order, and the memory between them.

import { Overlap, overlapOf } from "../formula/layout.js";
import type { Node, NodeOf } from "../formula/node.js";
import { sameShape, sizeOf } from "../types/shape.js";
import { fuse, type Request, Slots } from "./fusion.js";
import { join } from "./joining.js";
import type { KernelPlan, Term } from "./kernel.js";
import { lower } from "./lower.js";
import { schedule } from "./schedule.js";

export interface Step {
  readonly kernel: KernelPlan;
  /** Whether no earlier step writes to its destinations. */
  readonly isFirstWrite: boolean;
  /** The slots that need memory before it, and the temporaries that are done with after it. */
  readonly allocates: readonly number[];
  readonly frees: number[];
}

export interface Plan {
  readonly slots: Pick<Slots, "bytes" | "inputs">;
  readonly steps: readonly Step[];
  /** Whether it could overwrite an element of its target before reading it. Such a plan must not be run. */
  readonly overlaps: boolean;
}

const arrayOf = (term: Term) => ("array" in term && term.array?.kind === "memory" ? term.array : undefined);

function overlaps(kernels: readonly KernelPlan[], nodes: readonly Node[], target: NodeOf<"load">): boolean {
  const writers = kernels.filter(({ writes: [write] }) => write.array.tensor === target.number);
  // With one writer, that is the last kernel, and the others have read all that they need before it.
  return (writers.length === 1 ? writers : kernels).some(({ terms, writes: [write] }) =>
    terms.some((term) => {
      const array = arrayOf(term);
      if (array?.tensor === undefined) return false;
      const overlap = overlapOf(nodes[array.tensor] as NodeOf<"load">, target);
      if (overlap === Overlap.none) return false;
      if (overlap === Overlap.other || writers.length > 1 || term.kind !== "read" || write.scatter) return true;
      const [read, written] = [term.position, write.position];
      return (
        array.offset !== write.array.offset ||
        !sameShape(read.outer, written.outer) ||
        !sameShape(read.inner, written.inner)
      );
    }),
  );
}

export function makePlan(request: Request, multiprocessors: number): Plan {
  const slots = new Slots();
  const kernels = join(fuse(request, slots), request.roots.length).map((joined): KernelPlan => {
    const nest = lower(joined, slots);
    const scheduled = schedule(nest, multiprocessors);
    const { splits } = scheduled.launches[0];
    const split = splits > 1 ? nest.passes[0] : [];
    const partials = split.map(({ reducer }) => slots.allocate(splits * sizeOf(nest.outer) * reducer.stateBytes));
    return { ...nest, ...scheduled, partials };
  });

  const lastUse = new Map<number, Step>();
  const steps = kernels.map((kernel): Step => {
    const written = kernel.writes.map(({ array }) => array.slot);
    const isFirstWrite = !lastUse.has(written[0]);
    const allocates = [
      ...written.filter((slot) => isFirstWrite && slots.bytes[slot] !== undefined),
      ...kernel.partials,
    ];
    const step = { kernel, isFirstWrite, allocates, frees: [] };
    const read = kernel.terms
      .flatMap((term) => arrayOf(term)?.slot ?? [])
      .filter((from) => slots.bytes[from] !== undefined);
    for (const used of [...written, ...read, ...kernel.partials]) lastUse.set(used, step);
    return step;
  });
  const { nodes, roots, target } = request;
  for (const [slot, step] of lastUse) if (slot >= roots.length) step.frees.push(slot);
  return { slots, steps, overlaps: target !== undefined && overlaps(kernels, nodes, target) };
}
