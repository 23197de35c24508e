// What an operation accepts, and the type that a scalar takes.

import { describe } from "cuda-safe/extension";
import { constant, isNode, type Node } from "../formula/node.js";
import type { DataType, Scalar } from "../types/data-type.js";
import { complexType, floatType, promote } from "../types/promotion.js";
import { fitScalar, isScalar, typeOfScalar } from "../types/scalar.js";
import type { Operation } from "./table.js";

export type Operand = Node | Scalar;

function fixFor(value: unknown): string {
  if (typeof value === "string") return " Convert it with Number().";
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return " Make a tensor of it with await Tensor.from(values).";
  if (typeof value !== "object" || value === null) return "";
  if ("then" in value) return " Await it first.";
  return "byteLength" in value ? " Make a tensor of a buffer with Tensor.over(buffer, shape)." : "";
}

function checkScalar(doing: string, value: unknown): Scalar {
  if (isScalar(value)) return value;
  throw new TypeError(
    `${doing}: expected a tensor, a formula or a number, but got ${describe(value)}.${fixFor(value)}`,
  );
}

/** A scalar as a constant of `type`, or a node as it is. */
export function asNode(doing: string, operand: Operand, type: DataType): Node {
  return isNode(operand) ? operand : constant(fitScalar(doing, checkScalar(doing, operand), type), type);
}

function truthOf(value: Scalar): boolean {
  return typeof value === "object" ? value.re !== 0 || value.im !== 0 : Number(value) !== 0;
}

function typeBesideTensor(doing: string, takes: Operation["takes"], value: Scalar, tensor: DataType): DataType {
  if (typeof value === "object") return complexType(tensor);
  if (takes === "float") return floatType(tensor);
  if (tensor !== "bool" || typeof value === "boolean") return tensor;
  throw new TypeError(
    `${doing}: the number ${describe(value)} cannot take the type of a bool tensor. Use true or false, or make ` +
      'numbers of the tensor first: by where(mask, 1, 0), or outside calc by astype("i32").',
  );
}

/** `operand` as a node, where `other` is the operand beside it. An operand that is alone is its own `other`. */
export function nodeBeside(doing: string, takes: Operation["takes"], operand: Operand, other: Operand): Node {
  if (isNode(operand)) return operand;
  const value = checkScalar(doing, operand);
  if (takes === "truth") return constant(truthOf(value), "bool");
  const type = isNode(other)
    ? typeBesideTensor(doing, takes, value, other.type)
    : promote(typeOfScalar(doing, value), typeOfScalar(doing, checkScalar(doing, other)));
  return constant(fitScalar(doing, value, type), type);
}
