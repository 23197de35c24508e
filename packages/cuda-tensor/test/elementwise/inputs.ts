// The values on which operations are tried: the awkward ones of each type, and ordinary ones that look random.
import { decode, encode } from "cuda-memory";
import type { DataType } from "cuda-tensor";
import { COMPLEX_TYPES, type HostArray, hostArray, INTEGER_TYPES, integerLimits } from "../numpy/host-array.js";
import { noise } from "../numpy/samples.js";

/** A real number, or the parts of a complex one. */
type Element = (number | bigint)[];

/** The least subnormal, the least normal and the greatest number, and the step above 1. */
const FORMATS: Partial<Record<DataType, number[]>> = {
  f16: [2 ** -24, 2 ** -14, 65504, 2 ** -10],
  bf16: [2 ** -133, 2 ** -126, (2 - 2 ** -7) * 2 ** 127, 2 ** -7],
  f32: [2 ** -149, 2 ** -126, (2 - 2 ** -23) * 2 ** 127, 2 ** -23],
  f64: [2 ** -1074, 2 ** -1022, Number.MAX_VALUE, 2 ** -52],
};

const bothSigns = (values: number[]): number[] => values.flatMap((value) => [value, -value]);
const sequence = <T>(length: number, at: (index: number) => T): T[] => Array.from({ length }, (_, index) => at(index));
const pairsOf = <A, B>(as: A[], bs: B[]): [A, B][] => as.flatMap((a) => bs.map((b): [A, B] => [a, b]));

function awkwardFloats(type: DataType): number[] {
  const [least, normal, greatest, step] = FORMATS[type] as number[];
  const ordinary = [0.1, 0.5, 1 - step, 1, 1 + step, 1.5, 2, 2.5, 3, 30, 89, 100, 710, 1e-10, 2e9, 1e20];
  return [Number.NaN, ...bothSigns([0, least, 3 * least, normal, ...ordinary, greatest, Infinity])];
}

function awkwardIntegers(type: DataType): bigint[] {
  const [min, max] = integerLimits(type);
  const small = [0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 100, -1, -2, -7].map(BigInt);
  return [...small, min, min + 1n, max / 2n, max / 2n + 1n, max - 1n, max];
}

function awkward(type: DataType, moderate: boolean): Element[] {
  if (type === "bool") return [[0], [1]];
  if (INTEGER_TYPES.includes(type)) return awkwardIntegers(type).map((value) => [value]);
  if (!COMPLEX_TYPES.includes(type)) return awkwardFloats(type).map((value) => [value]);
  const parts = moderate
    ? [Number.NaN, 0, -0, 1, -2, 3.5, Infinity, -Infinity]
    : awkwardFloats(type === "c64" ? "f32" : "f64");
  return pairsOf(parts, parts);
}

/** Half are between -4 and 4, and half have magnitudes from 2^-12 to 2^6. */
function ordinary(type: DataType, index: number, seed: number): Element {
  if (type === "bool") return [Math.round(noise(index, seed))];
  if (INTEGER_TYPES.includes(type)) return [BigInt(Math.floor((noise(index, seed) - 0.5) * 2 ** (index % 64)))];
  const part = (stream: number) => {
    const [a, b] = [noise(index, stream), noise(index, stream + 1)];
    return index % 2 ? 8 * a - 4 + b / 2 ** 29 : Math.sign(b - 0.5) * 2 ** (18 * a - 12);
  };
  return COMPLEX_TYPES.includes(type) ? [part(seed), part(seed + 2)] : [part(seed)];
}

function arrayOf(type: DataType, elements: Element[]): HostArray {
  const array = hostArray(type, elements.flat());
  if (type !== "f16" && type !== "bf16") return array;
  return { ...array, values: decode(type, encode(type, array.values as Float32Array)).slice() };
}

const made = new Map<string, HostArray[]>();

/**
 * An array for each of one or two types, which together hold every combination of their awkward values. `moderate`
 * leaves out complex numbers whose products overflow or underflow, since contraction changes those.
 */
export function inputsFor(types: DataType[], moderate = types.length > 1): HostArray[] {
  const key = `${types} ${moderate}`;
  if (!made.has(key)) {
    const [first, second] = types.map((type) => awkward(type, moderate));
    const rows = second ? pairsOf(first, second) : first.map((element) => [element]);
    rows.push(...sequence(1000, (index) => types.map((type, operand) => ordinary(type, index, 4 * operand))));
    made.set(
      key,
      types.map((type, operand) =>
        arrayOf(
          type,
          rows.map((row) => row[operand]),
        ),
      ),
    );
  }
  return made.get(key) as HostArray[];
}

/** The inputs of a type, and values at and beside the limits of the integers and the ties of the narrower floats. */
export function inputsForCasts(type: DataType): HostArray {
  const [array] = inputsFor([type], true);
  if (type === "bool" || COMPLEX_TYPES.includes(type)) return array;
  const ties = [8, 11, 24].flatMap((bits) => [1, 3].map((odd) => 1 + odd * 2 ** -bits));
  const limits = [7, 8, 15, 16, 31, 32, 63, 64].map((bits) => 2 ** bits);
  const whole = bothSigns([...limits, 65520, ...pairsOf(ties, [11, 30, 62]).map(([tie, bits]) => tie * 2 ** bits)]);
  const nudges = [-(2 ** -23), -(2 ** -52), 0, 2 ** -52, 2 ** -23];
  const more = INTEGER_TYPES.includes(type)
    ? pairsOf(whole, [-1n, 0n, 1n]).map(([value, nudge]) => BigInt(Math.trunc(value)) + nudge)
    : pairsOf([...whole, ...ties, 2 ** -25, 2 ** -134], nudges).map(([value, nudge]) => value * (1 + nudge));
  return arrayOf(type, [Array.from<number | bigint>(array.values), more]);
}
