// Says how a result differs from NumPy's answer.
import type { DataType } from "cuda-tensor";
import { type HostArray, partsOf } from "./host-array.js";

/** By default values must be identical, but for the sign and payload of a NaN. Integers are always exact. */
export interface Tolerance {
  /** In units of the last place of the answer, which for a complex number is that of its larger part. */
  ulps?: number;
  /** Added to what `ulps` allows. */
  absolute?: number;
  ignoreZeroSign?: boolean;
}

type FloatFormat = [fractionBits: number, leastExponent: number];

const FORMATS: Partial<Record<DataType, FloatFormat>> = {
  f16: [10, -14],
  bf16: [7, -126],
  f32: [23, -126],
  f64: [52, -1022],
  c64: [23, -126],
  c128: [52, -1022],
};

const SHOWN_ELEMENTS = 4;

function unitInLastPlace(magnitude: number, [fractionBits, leastExponent]: FloatFormat): number {
  return 2 ** (Math.max(Math.floor(Math.log2(magnitude)), leastExponent) - fractionBits);
}

function elementOf({ type, values }: HostArray, index: number): (number | bigint)[] {
  return Array.from<number | bigint>(values.subarray(index * partsOf(type), (index + 1) * partsOf(type)));
}

function showElement(array: HostArray, index: number): string {
  const parts = elementOf(array, index).map((part) => (Object.is(part, -0) ? "-0" : String(part)));
  return parts.length === 1 ? parts[0] : `(${parts.join(", ")})`;
}

function isClose(actual: HostArray, expected: HostArray, position: number, tolerance: Tolerance): boolean {
  const format = FORMATS[expected.type];
  const [got, wanted] = [actual.values[position], expected.values[position]] as number[];
  if (!format || !Number.isFinite(got) || !Number.isFinite(wanted)) return false;
  if (got === wanted) return tolerance.ignoreZeroSign === true;
  const index = Math.floor(position / partsOf(expected.type));
  const magnitude = Math.max(...(elementOf(expected, index) as number[]).filter(Number.isFinite).map(Math.abs));
  const { ulps = 0, absolute = 0 } = tolerance;
  return (
    Math.abs(got - wanted) <= ulps * unitInLastPlace(magnitude, format) + absolute + (expected.slack?.[index] || 0)
  );
}

/** Undefined if the two agree. Beside a wrong element it shows those of the `inputs` that have the result's shape. */
export function difference(
  actual: HostArray,
  expected: HostArray,
  tolerance: Tolerance = {},
  inputs: Record<string, HostArray> = {},
): string | undefined {
  const [got, wanted] = [actual, expected].map(
    ({ type, shape, values }) => `${type} [${shape.join(", ")}] as ${values.constructor.name}(${values.length})`,
  );
  if (got !== wanted) return `got ${got}, expected ${wanted}`;

  const wrong = new Set<number>();
  for (let position = 0; position < expected.values.length; position++) {
    if (Object.is(actual.values[position], expected.values[position])) continue;
    if (!isClose(actual, expected, position, tolerance)) wrong.add(Math.floor(position / partsOf(expected.type)));
  }
  if (wrong.size === 0) return undefined;

  const aligned = Object.entries(inputs).filter(([, { shape }]) => `${shape}` === `${expected.shape}`);
  const examples = [...wrong].slice(0, SHOWN_ELEMENTS).map((index) => {
    const operands = aligned.map(([name, input]) => `, ${name} = ${showElement(input, index)}`).join("");
    return `at ${index}${operands}: got ${showElement(actual, index)}, expected ${showElement(expected, index)}`;
  });
  return `${wrong.size} wrong in ${got}; ${examples.join("; ")}`;
}
