// The `calc` tag: it applies the steps of a parsed formula to the values in the template.

import { describe } from "cuda-safe/extension";
import { asNode, BINARY, clip, complex, isNode, type Operand, UNARY, where } from "../operations/elementwise.js";
import type { Scalar } from "../types/data-type.js";
import { isScalar, typeOfScalar } from "../types/scalar.js";
import { type FunctionName, fold } from "./calc-numbers.js";
import { type Call, type Parsed, parseFormula, type Step, showPlace } from "./calc-parser.js";
import { type Expr, exprOf, operandOf } from "./expr.js";

const FUNCTIONS: Record<FunctionName, (a: Operand, b: Operand, c: Operand) => Operand> = {
  ...UNARY,
  ...BINARY,
  where,
  clip,
  complex,
};

const ARITIES = new Map<string, number>([
  ...Object.keys(UNARY).map((name) => [name, 1] as const),
  ...Object.keys(BINARY).map((name) => [name, 2] as const),
  ["complex", 2],
  ["where", 3],
  ["clip", 3],
]);

/** JavaScript passes the same `strings` on every call from one place. */
const formulas = new WeakMap<TemplateStringsArray, Parsed>();

function parse(strings: TemplateStringsArray): Parsed {
  if (!Array.isArray(strings) || !Array.isArray(strings.raw) || strings.length === 0) {
    throw new TypeError(`calc: write it before a template, as in calc\`\${x} + 1\`, but got ${describe(strings)}.`);
  }
  const pieces = strings.raw.map((raw, i) => strings[i] ?? raw);
  const parsed = parseFormula(pieces, ARITIES);
  formulas.set(strings, parsed);
  return parsed;
}

function interpolated(value: unknown): Operand {
  const operand = operandOf(value);
  if (isNode(operand) || isScalar(operand)) return operand;
  if (typeof value !== "string") return asNode("an interpolation", operand, "f32");
  throw new TypeError(
    `the string ${describe(value)} cannot be part of a formula. Interpolate another calc formula, or a number.`,
  );
}

function checkLogical(operator: string, operand: Operand): void {
  if (isNode(operand) ? operand.type === "bool" : typeof operand === "boolean") return;
  const found = isNode(operand) ? operand.type : describe(operand);
  throw new TypeError(`${operator} takes only bool, but got ${found}. Compare it first, as by != 0.`);
}

function call({ name, logical }: Call, operands: Operand[]): Operand {
  if (logical) for (const operand of operands) checkLogical(logical, operand);
  const folded = operands.some(isNode) ? undefined : fold(name as FunctionName, operands as Scalar[]);
  return folded ?? FUNCTIONS[name as FunctionName](operands[0], operands[1], operands[2]);
}

function withPlace(error: unknown, text: string, { at }: Step): unknown {
  const Failure = [TypeError, RangeError].find((type) => (error as Error).constructor === type);
  return Failure ? new Failure(`calc: ${(error as Error).message}${showPlace(text, at)}`) : error;
}

/**
 * A formula in JavaScript's syntax, such as calc`sqrt(${x} ** 2 + ${y} ** 2) < 1`. Each operator is the method of the
 * same meaning, and the element-wise methods are functions. `expect(type)` tells TypeScript the result's type.
 */
// biome-ignore lint/suspicious/noExplicitAny: the type depends on text that TypeScript cannot read.
export function calc(strings: TemplateStringsArray, ...values: (Expr | Scalar)[]): Expr<any> {
  const { text, steps } = formulas.get(strings) ?? parse(strings);
  const stack: Operand[] = [];
  for (const step of steps) {
    try {
      if (step.kind === "call") stack.push(call(step, stack.splice(-step.arity)));
      else stack.push(step.kind === "literal" ? step.value : interpolated(values[step.index]));
    } catch (error) {
      throw withPlace(error, text, step);
    }
  }
  const [result] = stack;
  return exprOf(isNode(result) ? result : asNode("calc", result, typeOfScalar("calc", result)));
}
