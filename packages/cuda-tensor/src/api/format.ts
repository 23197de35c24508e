// The text of `expr.format()`: which elements are shown, and how they are laid out.

import { checkInteger, checkOptions } from "cuda-safe/extension";
import type { ReadOptions } from "../run/read.js";
import type { DataType } from "../types/data-type.js";
import { type Shape, showShape, sizeOf } from "../types/shape.js";
import { elementWords } from "./format-elements.js";
import type { ValuesOf } from "./host-results.js";

export interface FormatOptions extends ReadOptions {
  /** The most digits after the point. The default is 8. */
  precision?: number | undefined;
  /** With more elements than this, only the ends of each axis are shown. The default is 1000. */
  threshold?: number | undefined;
  /** How many are then shown at each end. The default is 3. */
  edgeItems?: number | undefined;
  /** Where rows are wrapped, in characters. The default is 75. */
  lineWidth?: number | undefined;
}

export interface FormatPlan {
  /** For each axis, how many elements to keep at each end, or undefined for all. */
  edges: (number | undefined)[];
  reading: ReadOptions;
  /** Takes the values that were kept. */
  text(type: DataType, values: ValuesOf<DataType>): string;
}

const MOST_SHOWN = 10_000_000;

function checkLimit(name: string, value: unknown, least: number): number {
  return value === Infinity ? value : checkInteger(`format: ${name}`, value, least);
}

/** Fills lines of at most `width` characters, each with at least one word. */
function wrap(words: string[], width: number): string[] {
  const lines = [words[0]];
  for (const word of words.slice(1)) {
    const last = lines[lines.length - 1];
    if (last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.splice(-1, 1, last.trimEnd(), word);
  }
  return lines;
}

function layOut(words: string[], shown: Shape, edges: FormatPlan["edges"], lineWidth: number): string {
  let next = 0;
  function block(axis: number): string {
    if (axis === shown.length) return words[next++];
    const items = Array.from({ length: shown[axis] }, () => block(axis + 1));
    if (edges[axis] !== undefined) items.splice(edges[axis], 0, "...");
    const inner = shown.length - 1 - axis;
    // A row leaves room for every bracket before and after it.
    const lines = inner === 0 ? wrap(items, lineWidth - 2 * shown.length) : items;
    return `[${lines.join("\n".repeat(inner || 1) + " ".repeat(axis + 1))}]`;
  }
  return block(0);
}

export function planFormat(shape: Shape, options: FormatOptions | undefined): FormatPlan {
  const known = ["precision", "threshold", "edgeItems", "lineWidth", "stream", "context", "signal"];
  const given = checkOptions("format", options, known);
  const { precision = 8, threshold = 1000, edgeItems = 3, lineWidth = 75, ...reading } = given;
  checkInteger("format: precision", precision, 0, 100);
  checkInteger("format: edgeItems", edgeItems, 1);
  checkLimit("lineWidth", lineWidth, 1);
  const summarize = sizeOf(shape) > checkLimit("threshold", threshold, 0);
  const edges = shape.map((length) => (summarize && length > 2 * edgeItems ? edgeItems : undefined));
  const shown = shape.map((length, axis) => (edges[axis] === undefined ? length : 2 * edgeItems));
  if (sizeOf(shown) > MOST_SHOWN) {
    throw new RangeError(
      `format: the shape ${showShape(shape)} would show ${sizeOf(shown)} elements, and the most is ${MOST_SHOWN}. ` +
        "Lower threshold or edgeItems, or format a part.",
    );
  }
  return {
    edges,
    reading,
    text: (type, values) =>
      sizeOf(shown) === 0 ? "[]" : layOut(elementWords(type, values, precision), shown, edges, lineWidth),
  };
}
