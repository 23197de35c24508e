// Elements as words of one width, so that they line up in columns.

import { decode, type ElementType, encode } from "cuda-memory";
import { type DataType, TYPES } from "../types/data-type.js";
import type { ValuesOf } from "./host-results.js";

const widest = (words: string[]): number => words.reduce((width, word) => Math.max(width, word.length), 0);

function alignRight(words: string[]): string[] {
  const width = widest(words);
  return words.map((word) => word.padStart(width));
}

function roundTo(type: ElementType, value: number): number {
  if (type === "f16" || type === "bf16") return decode(type, encode(type, [value]))[0];
  return type === "f32" ? Math.fround(value) : value;
}

/** The decimal with the fewest digits that rounds to `value` in its type. */
function shortest(type: ElementType, value: number): number {
  if (type === "f64" || !Number.isFinite(value)) return value;
  for (let digits = 1; ; digits++) {
    const decimal = Number(value.toPrecision(digits));
    if (roundTo(type, decimal) === value) return decimal;
  }
}

/** NumPy's choice between 0.001 and 1.e-03, which holds for a whole array. */
function needsExponents(magnitudes: number[]): boolean {
  const nonzero = magnitudes.filter((value) => value !== 0 && Number.isFinite(value));
  const least = nonzero.reduce((a, b) => Math.min(a, b), Infinity);
  const most = nonzero.reduce((a, b) => Math.max(a, b), 0);
  return most >= 1e8 || least < 1e-4 || most / least > 1000;
}

interface Digits {
  whole: string;
  fraction: string;
  exponent: string;
}

function split(text: string): Digits {
  const [mantissa, exponent = ""] = text.split("e");
  const [whole, fraction = ""] = mantissa.split(".");
  return { whole, fraction: fraction.replace(/0+$/, ""), exponent };
}

/** The digits of `decimal`, which stands for `value`. Where they must be cut, it is `value` that is rounded. */
function digitsOf(value: number, decimal: number, scientific: boolean, precision: number): Digits {
  const all = split(scientific ? decimal.toExponential() : String(decimal));
  if (all.fraction.length <= precision) return all;
  return split(scientific ? value.toExponential(precision) : value.toFixed(precision));
}

function floatWords(type: ElementType, values: number[], precision: number, plus = ""): string[] {
  const decimals = values.map((value) => shortest(type, Math.abs(value)));
  const scientific = needsExponents(decimals);
  const digits = values.map((value, i) =>
    Number.isFinite(value) ? digitsOf(Math.abs(value), decimals[i], scientific, precision) : split(""),
  );
  const places = widest(digits.map(({ fraction }) => fraction));
  const exponentWidth = Math.max(2, widest(digits.map(({ exponent }) => exponent)) - 1);
  return alignRight(
    digits.map(({ whole, fraction, exponent }, i) => {
      const sign = values[i] < 0 || Object.is(values[i], -0) ? "-" : plus;
      if (!Number.isFinite(values[i])) return sign + (Number.isNaN(values[i]) ? "nan" : "inf");
      if (!scientific) return `${sign}${whole}.${fraction.padEnd(places)}`;
      return `${sign}${whole}.${fraction.padEnd(places, "0")}e${exponent[0]}${exponent.slice(1).padStart(exponentWidth, "0")}`;
    }),
  );
}

export function elementWords(type: DataType, values: ValuesOf<DataType>, precision: number): string[] {
  const { kind, buffer } = TYPES[type];
  const list = Array.from(values as ArrayLike<number>);
  if (kind === "float") return floatWords(buffer, list, precision);
  if (kind !== "complex") return alignRight(list.map((value) => String(kind === "bool" ? value !== 0 : value)));
  const parts = (which: number) => list.filter((_, i) => i % 2 === which);
  const imaginary = floatWords(buffer, parts(1), precision, "+");
  return floatWords(buffer, parts(0), precision).map((real, i) => real + imaginary[i].replace(/ *$/, "j$&"));
}
