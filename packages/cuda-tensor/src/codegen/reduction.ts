// What the kernels of rows and of columns share.

import type { Reduction } from "../plan/kernel.js";
import { type Scope, substitute } from "./scope.js";
import type { Writer } from "./writer.js";

/** The code for one reduction. With `lanes`, a thread has a state for each, and `state` is that of lane `l`. */
export class Accumulator {
  readonly states: string;
  readonly state: string;
  /** The function that combines two states. */
  readonly combine: string;

  constructor(
    private readonly writer: Writer,
    readonly term: Reduction,
    private readonly lanes?: number,
  ) {
    this.states = writer.name("state", term);
    this.state = lanes ? `${this.states}.at[l]` : this.states;
    this.combine = writer.name("combine", term);
  }

  declare(): string {
    const { state, combine } = this.term.reducer;
    return `${this.lanes ? `Lanes<${state}, ${this.lanes}>` : state} ${this.states};
const auto ${this.combine} = [](${state} a, ${state} b) -> ${state} { return ${substitute(combine, ["a", "b"])}; };`;
  }

  reset(): string {
    return `${this.state} = ${this.term.reducer.initial};`;
  }

  add(value: string): string {
    return `${this.state} = ${this.combine}(${this.state}, ${value});`;
  }

  /** Adds the present lane's element, once the lines of `scope` have run. */
  addElement(scope: Scope): string {
    const operands = this.term.operands.map((operand) => scope.value(operand));
    const { lift, combine, combineInOrder = combine, state } = this.term.reducer;
    const added = substitute(this.writer.kernel.inOrder ? combineInOrder : combine, [this.state, "element"]);
    return `{
const ${state} element = ${substitute(lift, operands)}, added = ${added};
${this.state} = valid ? added : ${this.state};
}`;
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

/** Declares `width`, the threads that lie side by side, and `shift`, its logarithm. */
export function reductionPrologue({ kernel, parameters }: Writer): string {
  return `const int shift = ${parameters.ofLaunch("shift")}, width = ${parameters.ofLaunch("width")};
${kernel.splittable ? `const int parts = ${parameters.ofLaunch("parts")};` : ""}`;
}
