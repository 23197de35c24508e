// The statements that compute terms for one element.

import { operandsOf, type Read, type Term } from "../plan/kernel.js";
import { computedType, widen } from "../types/c-types.js";
import { TYPES } from "../types/data-type.js";
import type { Writer } from "./writer.js";

export const substitute = (code: string, operands: readonly string[]): string =>
  code.replace(/\$(\d)/g, (_, i) => operands[Number(i)]);

export function typeOf(term: Term): string {
  if (term.kind === "constant") return computedType(term.type);
  if (term.kind === "apply") return computedType(term.instruction.type);
  if (term.kind === "reduce") return computedType(term.reducer.type);
  return "array" in term && term.array ? computedType(term.array.type) : "Index";
}

/** The terms that `roots` are computed from, down to reductions and to those for which `stops` is true. */
export function reachable(roots: readonly Term[], stops: (term: Term) => boolean = () => false): Term[] {
  const found = new Set(roots);
  for (const term of found) {
    if (term.kind !== "reduce" && !stops(term)) for (const operand of operandsOf(term)) found.add(operand);
  }
  return [...found];
}

/** A read at the present coordinates, as it is in memory. */
export const readNow = (writer: Writer, { array, position }: Read): string =>
  writer.element(array, writer.position(position, array));

/** The code around it declares `valid`, which is false for a lane past the end, whose values are arbitrary. */
export class Scope {
  readonly lines: string[] = [];
  readonly #values = new Map<Term, string>();

  /** `given` has the terms that were computed elsewhere. Of a read, it gives the element as it is in memory. */
  constructor(
    private readonly writer: Writer,
    private readonly given: (term: Term) => string | undefined,
  ) {}

  /** The variable that holds `term`. */
  value(term: Term): string {
    let name = this.#values.get(term);
    if (name !== undefined) return name;
    name = this.writer.name("value", term);
    this.lines.push(`const ${typeOf(term)} ${name} = ${this.#compute(term)};`);
    this.#values.set(term, name);
    return name;
  }

  #compute(term: Term): string {
    const { writer } = this;
    const given = this.given(term);
    if (term.kind === "read") {
      const element = given ?? readNow(writer, term);
      return term.array ? widen(term.array.type, element) : element;
    }
    if (given !== undefined) return given;
    if (term.kind === "reduce") throw new Error("A reduction is used before its pass.");
    if (term.kind === "constant") return writer.once(term.node, "constant", () => constantParameter(writer, term));
    const operands = term.operands.map((operand) => this.value(operand));
    switch (term.kind) {
      case "apply": {
        const { code, check } = term.instruction;
        if (check) this.lines.push(`${writer.name("failed", term)} |= valid && (${substitute(check.when, operands)});`);
        return writer.isRounded(term)
          ? `rounded((${typeOf(term)})(${substitute(code, operands)}))`
          : substitute(code, operands);
      }
      case "sum": {
        const products = term.factors.map(
          (factor, i) => `(Index)${operands[i + 1]} * ${writer.index(term, `factor ${i}`, factor)}`,
        );
        return `valid ? ${[operands[0], ...products].join(" + ")} : 0`;
      }
      case "digit": {
        const high = writer.name("high", term);
        this.lines.push(`const Index ${high} = ${writer.quotient(operands[0], term, "divisor", term.divisor)};`);
        return `${high} - ${writer.quotient(high, term, "radix", term.radix)} * ${writer.index(term, "radix", term.radix)}`;
      }
      case "fetch":
        return `valid ? ${widen(term.array.type, writer.element(term.array, operands[0]))} : ${zero(typeOf(term))}`;
    }
  }
}

/** A value of zeros, for a type whose name may be several words. */
export const zero = (type: string): string => `zero_of<${type}>()`;

function constantParameter({ parameters }: Writer, { type, node }: Term & { kind: "constant" }): string {
  if (TYPES[type].kind !== "complex") return parameters.add(computedType(type), { kind: "constant", node });
  const parts = (["re", "im"] as const).map((kind) => parameters.add(computedType(TYPES[type].buffer), { kind, node }));
  return `${type}{${parts.join(", ")}}`;
}
