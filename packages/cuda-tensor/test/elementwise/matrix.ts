// Every element-wise operation and cast, over its types.
import type { DataType, Expr } from "cuda-tensor";
import type { Node } from "../../dist/formula/node.js";
import { astype, BINARY, type BinaryName, gelu, UNARY, type UnaryName } from "../../dist/operations/elementwise.js";
import { BINARY_OPERATIONS, UNARY_OPERATIONS } from "../../dist/operations/table.js";
import { floatType, promote } from "../../dist/types/promotion.js";
import type { Tolerance } from "../numpy/compare.js";
import { ALL_TYPES, COMPLEX_TYPES, type HostArray, INTEGER_TYPES } from "../numpy/host-array.js";
import { ulpsFor } from "./bounds.js";
import { inputsFor, inputsForCasts } from "./inputs.js";

export interface Entry extends Tolerance {
  operation: string;
  name: string;
  inputs: HostArray[];
  onNodes(...operands: Node[]): Node;
  onExprs(...operands: Expr[]): Expr;
  /** Python that gives the answer for `a` and `b`, or "refused". */
  numpy: string;
}

export const UNARY_NAMES = Object.keys(UNARY) as UnaryName[];
export const BINARY_NAMES = Object.keys(BINARY) as BinaryName[];

/** An integer to a negative power is an error, which has its own test. */
function withoutNegatives(array: HostArray): HostArray {
  const values = array.values.slice();
  for (let i = 0; i < values.length; i++) if (values[i] < 0) values[i] = ~values[i];
  return { ...array, values };
}

export function operationEntry(operation: UnaryName | BinaryName, types: DataType[]): Entry {
  const integers = types.every((type) => type === "bool" || INTEGER_TYPES.includes(type));
  const promoted = types.reduce(promote);
  const givesFloats = { ...UNARY_OPERATIONS, ...BINARY_OPERATIONS }[operation].takes === "float";
  const ulps = ulpsFor(operation, givesFloats && integers ? "f32" : promoted);
  const moderate = types.length > 1 || (COMPLEX_TYPES.includes(promoted) && /square|reciprocal/.test(operation));
  const [a, ...rest] = inputsFor(types, moderate);
  const operands = types.length > 1 ? "[a, b]" : "[a]";
  return {
    operation,
    name: `${operation}(${types.join(", ")})`,
    inputs: [a, ...(operation === "pow" && floatType(promoted) !== promoted ? rest.map(withoutNegatives) : rest)],
    onNodes: { ...UNARY, ...BINARY }[operation],
    onExprs: (x, y) => (y === undefined ? x[operation as "neg"]() : x[operation as "add"](y)),
    numpy: `elementwise.apply("${operation}", ${operands}, ${JSON.stringify(types)}, exact=${ulps} == 0)`,
    ulps,
    // The real part of expm1 is a difference of products, and contraction changes the sign of one that underflows.
    ignoreZeroSign:
      /^(maximum|minimum)$/.test(operation) || (operation === "expm1" && COMPLEX_TYPES.includes(promoted)),
  };
}

function tanhGeluEntry(type: DataType): Entry {
  const entry = operationEntry("gelu", [type]);
  return {
    ...entry,
    name: `${entry.name} by tanh`,
    onNodes: (x) => gelu(x, { approximate: "tanh" }),
    onExprs: (x) => x.gelu({ approximate: "tanh" }),
    numpy: entry.numpy.replace("gelu", "geluByTanh"),
  };
}

export function castEntry(from: DataType, to: DataType): Entry {
  return {
    operation: "astype",
    name: `astype(${from} to ${to})`,
    inputs: [inputsForCasts(from)],
    onNodes: (x) => astype(x, to),
    onExprs: (x) => x.astype(to),
    numpy: `elementwise.astype(a, "${to}")`,
  };
}

/** Every operation on operands of one type, and every cast from it. */
export function entriesOf(type: DataType): Entry[] {
  return [
    ...UNARY_NAMES.map((name) => operationEntry(name, [type])),
    ...BINARY_NAMES.map((name) => operationEntry(name, [type, type])),
    tanhGeluEntry(type),
    ...ALL_TYPES.map((to) => castEntry(type, to)),
  ];
}

const MIXED_TYPES: DataType[][] = [
  ["i64", "u64"],
  ["u64", "i8"],
  ["i8", "u8"],
  ["u32", "i32"],
  ["bool", "i16"],
  ["i32", "f16"],
  ["f16", "bf16"],
  ["f32", "f64"],
  ["u8", "c64"],
  ["c64", "f64"],
];

/** Operands of two types, for one operation of each rule of promotion. */
export function mixedEntries(): Entry[] {
  const comparisons = (["eq", "ne", "le", "gt", "ge"] as const).map((name) => operationEntry(name, MIXED_TYPES[0]));
  const names = ["add", "atan2", "lt", "xor", "mod", "logicalAnd"] as const;
  return [...comparisons, ...MIXED_TYPES.flatMap((types) => names.map((name) => operationEntry(name, types)))];
}

/** False where building the entry throws the `TypeError` of an operation that is not defined for its types. */
export function isAccepted(build: () => unknown): boolean {
  try {
    build();
    return true;
  } catch (error) {
    if (error instanceof TypeError && /not defined for|imaginary part/.test(error.message)) return false;
    throw error;
  }
}
