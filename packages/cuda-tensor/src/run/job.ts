// One run of some formulas: it checks their tensors, finds their program, and launches it.

import { DisposedError, type Memory, type Stream } from "cuda-memory";
import { errorMarkOf, noteOverwritten, writeCount } from "cuda-safe/extension";
import { commonPlace, type Draw, type Load, type Node, type NodeOf, type Place } from "../formula/node.js";
import { walk } from "../formula/walk.js";
import { type Complex, TYPES } from "../types/data-type.js";
import { showShape } from "../types/shape.js";
import { prepareMarks } from "./marks.js";
import type { Binding, FusedKernel, Program, ProgramStep } from "./program.js";
import { programFor } from "./program-cache.js";
import { callRoutine } from "./routine-call.js";
import { allocateAt, chooseSite, type Site } from "./site.js";

export type Memories = (Memory | undefined)[];

const describeLoad = ({ type, shape }: Node): string => `a tensor of ${type} with the shape ${showShape(shape)}`;

export function checkInputs(doing: string, nodes: readonly Node[]): void {
  for (let i = 0; i < nodes.length; i++) {
    const node = nodes[i];
    if (node.kind === "draw" && node.detail.replay?.disposed) {
      throw new DisposedError(
        `${doing}: the formula has a random draw from a capture that has ended. eval() it in the capture, and keep the tensor.`,
      );
    }
    if (node.kind !== "load") continue;
    const { memory, version } = node.detail;
    if (memory.disposed)
      throw new DisposedError(`${doing}: the formula uses ${describeLoad(node)}, which was disposed.`);
    if (writeCount(memory) === version) continue;
    throw new TypeError(
      `${doing}: the formula uses ${describeLoad(node)}, whose memory was written after the formula was built. For the ` +
        "old values, eval() the formula before the write. For the new ones, build it again.",
    );
  }
}

function argumentFor(
  { kind, from, added, bytes }: Binding,
  nodes: readonly Node[],
  memories: Memories,
  replacedMarks: number,
): unknown {
  switch (kind) {
    case "memory":
      return memories[from];
    case "mark":
      return errorMarkOf(memories[from] as Memory) ?? null;
    case "offset":
      return ((nodes[from].detail as Load).offset + added) * bytes;
    case "constant":
      return nodes[from].detail;
    case "re":
    case "im":
      return (nodes[from].detail as Complex)[kind];
    case "seed":
    case "serial":
      return (nodes[from].detail as Draw)[kind];
    default:
      return replacedMarks;
  }
}

export class Job {
  site: Site;
  program: Program;
  /** What each slot holds. At first that is only the caller's memory. */
  readonly memories: Memories;
  readonly #nodes: readonly Node[];
  readonly #results: number;
  /** Whether all of the memory in slot 0 is written. */
  readonly #overwrites: boolean;

  /** With a `target`, the one root is written there. `named` is the place that the caller asked for. */
  constructor(doing: string, roots: readonly Node[], target: NodeOf<"load"> | undefined, named: Place | undefined) {
    let place = target?.place;
    for (let i = 0; i < roots.length; i++) place = commonPlace(doing, place, roots[i].place);
    this.site = chooseSite(doing, place, named);
    const nodes = walk(target === undefined ? roots : [roots[0], target]);
    checkInputs(doing, nodes);
    this.program = programFor(this.site.place.context, { nodes, roots, target });
    const { bytes, inputs } = this.program;
    this.memories = new Array(bytes.length);
    for (let i = 0; i < inputs.length; i++) {
      const node = nodes[inputs[i].node];
      this.memories[inputs[i].slot] = node.kind === "load" ? node.detail.memory : (node.detail as Draw).replay;
    }
    this.#nodes = nodes;
    this.#results = target === undefined ? roots.length : 0;
    this.#overwrites =
      target === undefined ||
      (roots[0].kind !== "scatter" && target.size * TYPES[target.type].bytes === target.detail.memory.byteLength);
  }

  /**
   * For a job without a target that was kept for later, when its context or stream may have been disposed. Returns
   * whether it has another program now.
   */
  relocate(roots: readonly Node[]): boolean {
    const { context } = this.site.place;
    this.site = chooseSite("eval", this.site.place, undefined);
    if (this.site.place.context === context) return false;
    this.program = programFor(this.site.place.context, { nodes: walk(roots), roots, target: undefined });
    return true;
  }

  /** Queues the work, and returns the slots, of which the first are the results. The caller owns those. */
  run(): Memory[] {
    const { program, memories } = this;
    const { place, stream } = this.site;
    const { steps, bytes } = program;
    program.link();
    try {
      for (let i = 0; i < steps.length; i++) {
        const step = steps[i];
        const { allocates, frees } = step;
        for (let j = 0; j < allocates.length; j++)
          memories[allocates[j]] = allocateAt(place, bytes[allocates[j]] as number);
        if (step.routine) callRoutine(step.routine, step.kernels, this.#nodes, memories, this.site);
        else this.#launch(step, stream);
        for (let j = 0; j < frees.length; j++) memories[frees[j]]?.dispose();
      }
      for (let slot = 0; slot < this.#results; slot++) memories[slot] ??= allocateAt(place, 0);
    } catch (error) {
      for (let slot = 0; slot < bytes.length; slot++) if (bytes[slot] !== undefined) memories[slot]?.dispose();
      throw error;
    }
    return memories as Memory[];
  }

  #launch({ fused, isFirstWrite, kernels }: ProgramStep, stream: Stream | undefined): void {
    const { source, bindings, launches } = fused as FusedKernel;
    const { memories } = this;
    const { outputs } = source;
    let replacedMarks = 0;
    for (let i = 0; i < outputs.length; i++) {
      const overwrites = isFirstWrite && (outputs[i].slot > 0 || this.#overwrites);
      if (prepareMarks(outputs[i], memories, overwrites, stream)) replacedMarks |= 1 << i;
    }
    for (let i = 0; i < launches.length; i++) {
      const { shape } = launches[i];
      const values = launches[i].values.slice();
      for (let j = 0; j < bindings.length; j++)
        values[bindings[j].position] = argumentFor(bindings[j], this.#nodes, memories, replacedMarks);
      kernels[0].launch(stream === undefined ? shape : { grid: shape.grid, block: shape.block, stream }, ...values);
    }
    const assigned = isFirstWrite && this.#overwrites ? outputs.find(({ slot }) => slot === 0) : undefined;
    if (assigned)
      noteOverwritten(
        memories[0] as Memory,
        assigned.inputs.map((slot) => memories[slot] as Memory),
      );
  }
}
