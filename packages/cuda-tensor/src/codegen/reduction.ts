// What the kernels of rows and of columns share.

import type { Reduction } from "../plan/kernel.js";
import { type Scope, substitute } from "./scope.js";
import type { Writer } from "./writer.js";

/** The code for one reduction. `lane` is the subscript of its state, if a thread has one for each lane. */
export class Accumulator {
  readonly state: string;
  readonly #combine: string;

  constructor(
    private readonly writer: Writer,
    readonly term: Reduction,
    lane = "",
  ) {
    this.state = writer.name("state", term) + lane;
    this.#combine = writer.name("combine", term);
  }

  declare(extent = ""): string {
    const { state, combine } = this.term.reducer;
    return `${state} ${this.writer.name("state", this.term)}${extent};
const auto ${this.#combine} = [](${state} a, ${state} b) -> ${state} { return ${substitute(combine, ["a", "b"])}; };`;
  }

  reset(): string {
    return `${this.state} = ${this.term.reducer.initial};`;
  }

  add(value: string): string {
    return `${this.state} = ${this.#combine}(${this.state}, ${value});`;
  }

  /** Adds the present lane's element, once the lines of `scope` have run. */
  addElement(scope: Scope): string {
    const operands = this.term.operands.map((operand) => scope.value(operand));
    const { lift, combine, append = combine, state } = this.term.reducer;
    const added = substitute(this.writer.kernel.inOrder ? append : combine, [this.state, "element"]);
    return `{
const ${state} element = ${substitute(lift, operands)}, added = ${added};
${this.state} = valid ? added : ${this.state};
}`;
  }

  /** Combines it among the threads whose indices differ only in the bits from `low` up to `high`. */
  combineThreads(low: string, high: string): string {
    return `${this.state} = combine_threads(${this.state}, ${low}, ${high}, exchange, ${this.#combine});`;
  }

  result(): string {
    return substitute(this.term.reducer.finish, [this.state]);
  }

  /** One of its partial results in memory. */
  partial(position: string): string {
    const { writer, term } = this;
    const slot = writer.kernel.partials[writer.kernel.passes[0].indexOf(term)];
    const memory = writer.once(term, "partials", () =>
      writer.parameters.add("void*", slot === undefined ? { kind: "fixed", value: null } : { kind: "memory", slot }),
    );
    return `((${term.reducer.state}*)${memory})[${position}]`;
  }
}

/** Declares `shift`, and the shared memory through which threads combine their states. */
export function reductionPrologue({ kernel, parameters }: Writer): string {
  const bytes = Math.max(...kernel.passes.flat().map(({ reducer }) => reducer.stateBytes));
  return `__shared__ Lanes<int, 4> exchange[${(kernel.threads * bytes) / 16}];
const int shift = ${parameters.add("int", { kind: "shift" })};
${kernel.splittable ? `const int parts = ${parameters.add("int", { kind: "parts" })};` : ""}`;
}
