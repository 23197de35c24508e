// Indices inside one kernel, as sums of variables. A view then costs nothing: it only changes the coefficients.

import type { View } from "../formula/node.js";
import { matchingAxes } from "../formula/reshape.js";
import { contiguousStrides, type Shape } from "../types/shape.js";

/** The digits of `whole` in a mixed radix, which a reshape needs where it merges axes. */
interface Digits<Source> {
  readonly whole: Affine<Source>;
  readonly variables: Variable<Source>[];
}

/** It runs from 0 up to `extent`. `Source` is what computes a gather's index. */
export type Variable<Source> = { readonly id: number; readonly extent: number } & (
  | { readonly kind: "loop" }
  | { readonly kind: "computed"; readonly source: Source }
  | { readonly kind: "digit"; readonly digits: Digits<Source>; readonly divisor: number }
);

export interface Affine<Source> {
  readonly offset: number;
  readonly terms: ReadonlyMap<Variable<Source>, number>;
}

export const ZERO: Affine<never> = { offset: 0, terms: new Map() };

export const affineOf = <S>(variable: Variable<S>): Affine<S> => ({ offset: 0, terms: new Map([[variable, 1]]) });

export function keyOf<S>({ offset, terms }: Affine<S>): string {
  return `${offset}${Array.from(terms, ([{ id }, factor]) => ` ${id}*${factor}`).sort()}`;
}

/** `offset` plus the sum of `parts[i] * factors[i]`. */
export function combine<S>(parts: readonly Affine<S>[], factors: readonly number[], offset = 0): Affine<S> {
  const terms = new Map<Variable<S>, number>();
  const add = (part: Affine<S>, factor: number): void => {
    offset += part.offset * factor;
    for (const [variable, own] of part.terms) {
      const sum = (terms.get(variable) ?? 0) + own * factor;
      if (sum === 0) terms.delete(variable);
      else terms.set(variable, sum);
    }
  };
  for (let i = 0; i < parts.length; i++) add(parts[i], factors[i]);
  // Digits that are added up again in their own order give back the number, with no division.
  for (const [variable, factor] of terms) {
    if (variable.kind !== "digit" || variable.divisor !== 1) continue;
    const { whole, variables } = variable.digits;
    if (!variables.every((digit) => digit.kind === "digit" && terms.get(digit) === factor * digit.divisor)) continue;
    for (const digit of variables) terms.delete(digit);
    add(whole, factor);
  }
  return { offset, terms };
}

/** The index into an operand of `shape` that is broadcast to the array that `index` is for. */
export function throughBroadcast<S>(index: readonly Affine<S>[], shape: Shape): Affine<S>[] {
  return shape.map((length, axis) => (length === 1 ? ZERO : index[index.length - shape.length + axis]));
}

export function throughView<S>(index: readonly Affine<S>[], view: View): Affine<S>[] {
  return view.map(({ from, start, step }) => combine([from === undefined ? ZERO : index[from]], [step], start));
}

/** Makes the variables of one kernel. */
export class Variables<S> {
  /** How many of them are digits. */
  divisions = 0;
  #count = 0;
  readonly #digits = new Map<string, Digits<S>>();

  loop(extent: number): Variable<S> {
    return { kind: "loop", id: this.#count++, extent };
  }

  computed(extent: number, source: S): Variable<S> {
    return { kind: "computed", id: this.#count++, extent, source };
  }

  /** From an index into `shape` to the same element's index into `source`. */
  throughReshape(index: readonly Affine<S>[], shape: Shape, source: Shape): Affine<S>[] {
    const result: Affine<S>[] = source.map(() => ZERO);
    for (const { from, to } of matchingAxes(source, shape)) {
      const whole = combine(
        to.map((axis) => index[axis]),
        contiguousStrides(to.map((axis) => shape[axis])),
      );
      const extents = from.map((axis) => source[axis]);
      const parts = from.length === 1 ? [whole] : this.#digitsOf(whole, extents).variables.map(affineOf);
      for (const [i, axis] of from.entries()) result[axis] = parts[i];
    }
    return result;
  }

  #digitsOf(whole: Affine<S>, extents: Shape): Digits<S> {
    const key = `${keyOf(whole)} in ${extents}`;
    let digits = this.#digits.get(key);
    if (digits) return digits;
    digits = { whole, variables: [] };
    for (const [i, divisor] of contiguousStrides(extents).entries())
      digits.variables.push({ kind: "digit", id: this.#count++, extent: extents[i], digits, divisor });
    this.divisions += extents.length;
    this.#digits.set(key, digits);
    return digits;
  }
}
