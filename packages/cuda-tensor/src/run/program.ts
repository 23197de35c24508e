// A plan with its kernels' source and arguments, ready to launch.

import { type GeneratedKernel, generate } from "../codegen/kernel.js";
import type { Argument } from "../codegen/parameters.js";
import type { Launch } from "../plan/kernel.js";
import type { Plan, Step } from "../plan/plan.js";
import type { Compiled, KernelCache } from "./kernel-cache.js";

/** An argument that differs from run to run. They all have one shape, which keeps the loop over them quick. */
export interface Binding {
  readonly position: number;
  readonly kind: Argument["kind"];
  /** A slot, or the number of a node. */
  readonly from: number;
  readonly added: number;
  readonly bytes: number;
}

export interface PreparedLaunch {
  readonly shape: { readonly grid: number | readonly number[]; readonly block: number };
  /** With the arguments that never change. */
  readonly values: readonly unknown[];
}

export interface ProgramStep extends Omit<Step, "kernel"> {
  readonly source: GeneratedKernel;
  readonly bindings: readonly Binding[];
  readonly launches: readonly PreparedLaunch[];
  compiled: Compiled | undefined;
}

function prepareLaunch(launch: Launch, list: readonly Argument[]): PreparedLaunch {
  const { grid, splits, block } = launch;
  const values = list.map((argument) => {
    if (argument.kind === "launch") return launch[argument.field];
    return argument.kind === "fixed" ? argument.value : null;
  });
  return { shape: { grid: splits > 1 ? [grid, splits] : grid, block }, values };
}

function bindingsOf(list: readonly Argument[]): Binding[] {
  return list.flatMap((argument, position) => {
    const { kind } = argument;
    if (kind === "fixed" || kind === "launch") return [];
    const from = "slot" in argument ? argument.slot : "node" in argument ? argument.node : 0;
    const { added, bytes } = argument.kind === "offset" ? argument : { added: 0, bytes: 0 };
    return { position, kind, from, added, bytes };
  });
}

function prepareStep({ kernel, isFirstWrite, allocates, frees }: Step): ProgramStep {
  const source = generate(kernel);
  const launches = kernel.launches.map((launch) => prepareLaunch(launch, source.arguments));
  const bindings = bindingsOf(source.arguments);
  return {
    isFirstWrite,
    allocates,
    frees,
    source,
    bindings,
    launches,
    compiled: undefined,
  };
}

export class Program {
  readonly bytes: Plan["slots"]["bytes"];
  readonly inputs: Plan["slots"]["inputs"];
  readonly overlaps: boolean;
  readonly steps: readonly ProgramStep[];

  constructor(
    readonly signature: Float64Array,
    private readonly kernels: KernelCache,
    { slots, overlaps, steps }: Plan,
  ) {
    this.bytes = slots.bytes;
    this.inputs = slots.inputs;
    this.overlaps = overlaps;
    this.steps = overlaps ? [] : steps.map(prepareStep);
  }

  #isLinked(): boolean {
    const { steps } = this;
    for (let i = 0; i < steps.length; i++) if (!this.kernels.use(steps[i].compiled)) return false;
    return true;
  }

  get #sources(): GeneratedKernel[] {
    return this.steps.map(({ source }) => source);
  }

  /** Whether `link` would not block. */
  isCompiled(): boolean {
    return this.#isLinked() || this.kernels.hasAll(this.#sources);
  }

  /** Gives each step its kernel. It blocks while it compiles. */
  link(): void {
    if (this.#isLinked()) return;
    for (const [i, compiled] of this.kernels.get(this.#sources).entries()) this.steps[i].compiled = compiled;
  }

  compile(): Promise<void> {
    return this.kernels.prepare(this.#sources);
  }
}
