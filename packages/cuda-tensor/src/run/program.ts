// A plan with its kernels' source, kept for the next formula with the same signature.

import type { Context } from "cuda-memory";
import { type GeneratedKernel, generate } from "../codegen/kernel.js";
import type { Argument } from "../codegen/parameters.js";
import type { Request } from "../plan/fusion.js";
import type { Launch } from "../plan/kernel.js";
import { makePlan, type Plan, type Step } from "../plan/plan.js";
import { type Compiled, type KernelCache, kernelsOf } from "./kernel-cache.js";
import { currentSignature, isCurrentSignature, sign } from "./signature.js";

const MOST_PROGRAMS = 1024;
/** The most that the signatures of all kept programs may add up to, which bounds their memory. */
const MOST_NUMBERS = 2 ** 19;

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
    if (argument.kind === "shift" || argument.kind === "width" || argument.kind === "parts")
      return launch[argument.kind];
    return argument.kind === "fixed" ? argument.value : null;
  });
  return { shape: { grid: splits > 1 ? [grid, splits] : grid, block }, values };
}

function bindingsOf(list: readonly Argument[]): Binding[] {
  return list.flatMap((argument, position) => {
    const { kind } = argument;
    if (kind === "fixed" || kind === "shift" || kind === "width" || kind === "parts") return [];
    const from = "slot" in argument ? argument.slot : "node" in argument ? argument.node : 0;
    const { added, bytes } = argument.kind === "offset" ? argument : { added: 0, bytes: 0 };
    return { position, kind, from, added, bytes };
  });
}

function prepareStep({ kernel, first, allocates, frees }: Step): ProgramStep {
  const source = generate(kernel);
  const launches = kernel.launches.map((launch) => prepareLaunch(launch, source.arguments));
  const bindings = bindingsOf(source.arguments);
  return {
    first,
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

class ProgramCache {
  readonly #programs = new Map<number, Program>();
  readonly #multiprocessors: number;
  #numbers = 0;

  constructor(private readonly context: Context) {
    this.#multiprocessors = context.device.attribute("multiprocessorCount");
  }

  get(request: Request): Program {
    const hash = sign(request);
    const known = this.#programs.get(hash);
    if (known !== undefined && isCurrentSignature(known.signature)) return known;
    const program = new Program(currentSignature(), kernelsOf(this.context), makePlan(request, this.#multiprocessors));
    this.#forget(hash);
    this.#programs.set(hash, program);
    this.#numbers += program.signature.length;
    for (const oldest of this.#programs.keys()) {
      if (this.#programs.size <= MOST_PROGRAMS && this.#numbers <= MOST_NUMBERS) break;
      this.#forget(oldest);
    }
    return program;
  }

  #forget(hash: number): void {
    this.#numbers -= this.#programs.get(hash)?.signature.length ?? 0;
    this.#programs.delete(hash);
  }
}

const caches = new WeakMap<Context, ProgramCache>();

/** The request's nodes must be from the latest walk. */
export function programFor(context: Context, request: Request): Program {
  let cache = caches.get(context);
  if (cache === undefined) {
    cache = new ProgramCache(context);
    caches.set(context, cache);
  }
  return cache.get(request);
}
