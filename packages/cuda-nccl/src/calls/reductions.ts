// How NCCL reduces each type of value.

import { describe } from "cuda-safe/extension";
import { ncclDataType_t, ncclRedOp_t } from "cuda-sys/nccl";
import { type ValueType, valueBytes } from "./operand.js";

export type ReduceOp = "sum" | "prod" | "min" | "max" | "avg";

export interface Reduction {
  readonly op: ReduceOp;
  readonly rawOp: ncclRedOp_t;
  readonly rawType: ncclDataType_t;
  /** The bytes of one element of `rawType`. */
  readonly rawBytes: number;
  /** For 16-bit integers, which NCCL lacks: the byte of a 32-bit integer at which each one is put. */
  readonly widenedAt: number | undefined;
}

const { ncclSum, ncclProd, ncclMin, ncclMax, ncclAvg } = ncclRedOp_t;

type RawOps = Partial<Record<ReduceOp, ncclRedOp_t>>;

const INTEGER: RawOps = { sum: ncclSum, prod: ncclProd, min: ncclMin, max: ncclMax };
const FLOAT: RawOps = { ...INTEGER, avg: ncclAvg };
const LOGICAL: RawOps = { sum: ncclMax, prod: ncclMin, min: ncclMin, max: ncclMax };
const COMPLEX: RawOps = { sum: ncclSum, avg: ncclAvg };

function reductionsOf(ops: RawOps, rawType: ncclDataType_t, as: ValueType, widened = false): Map<unknown, Reduction> {
  return new Map(
    (Object.entries(ops) as [ReduceOp, ncclRedOp_t][]).map(([op, rawOp]) => {
      // The high half decides a comparison, and the low half of a sum or product depends only on the low halves.
      const widenedAt = widened ? (op === "min" || op === "max" ? 2 : 0) : undefined;
      return [op, { op, rawOp, rawType, rawBytes: valueBytes(as), widenedAt }];
    }),
  );
}

const REDUCTIONS: Record<ValueType, Map<unknown, Reduction>> = {
  bool: reductionsOf(LOGICAL, ncclDataType_t.ncclUint8, "u8"),
  i8: reductionsOf(INTEGER, ncclDataType_t.ncclInt8, "i8"),
  u8: reductionsOf(INTEGER, ncclDataType_t.ncclUint8, "u8"),
  i16: reductionsOf(INTEGER, ncclDataType_t.ncclInt32, "i32", true),
  u16: reductionsOf(INTEGER, ncclDataType_t.ncclUint32, "u32", true),
  i32: reductionsOf(INTEGER, ncclDataType_t.ncclInt32, "i32"),
  u32: reductionsOf(INTEGER, ncclDataType_t.ncclUint32, "u32"),
  i64: reductionsOf(INTEGER, ncclDataType_t.ncclInt64, "i64"),
  u64: reductionsOf(INTEGER, ncclDataType_t.ncclUint64, "u64"),
  f16: reductionsOf(FLOAT, ncclDataType_t.ncclFloat16, "f16"),
  bf16: reductionsOf(FLOAT, ncclDataType_t.ncclBfloat16, "bf16"),
  f32: reductionsOf(FLOAT, ncclDataType_t.ncclFloat32, "f32"),
  f64: reductionsOf(FLOAT, ncclDataType_t.ncclFloat64, "f64"),
  c64: reductionsOf(COMPLEX, ncclDataType_t.ncclFloat32, "f32"),
  c128: reductionsOf(COMPLEX, ncclDataType_t.ncclFloat64, "f64"),
};

export function findReduction(name: string, type: ValueType, op: unknown = "sum"): Reduction {
  const found = REDUCTIONS[type].get(op);
  if (found) return found;
  const choices = [...REDUCTIONS[type].keys()].map(describe).join(", ");
  const fix = op === "avg" ? " For a mean, convert the values to floats first." : "";
  throw new TypeError(`${name}: op must be one of ${choices} for ${type} values, but got ${describe(op)}.${fix}`);
}
