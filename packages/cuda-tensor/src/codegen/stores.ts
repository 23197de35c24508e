// A thread's writes.

import { laneSpace, type Scatter, type Term, type Write } from "../plan/kernel.js";
import { narrow, storedType } from "../types/c-types.js";
import { type Chunks, eachChunk, eachLane, eachLaneApart } from "./chunks.js";
import type { Scope } from "./scope.js";
import { lines, unrolled, type Writer } from "./writer.js";

/** The element of the destination at the present coordinates. */
function destination(writer: Writer, { array, position }: Write, added = ""): string {
  return `${writer.pointer(array)}[${writer.position(position, array)}${added}]`;
}

const storedValue = (scope: Scope, { array, value }: Write): string => narrow(array.type, scope.value(value));

/** What a write is computed from. */
export const termsOf = ({ value, scatter }: Write): Term[] => (scatter ? [value, scatter.index] : [value]);

export const writtenTerms = ({ kernel }: Writer): Term[] => kernel.writes.flatMap(termsOf);

function scatterLane(writer: Writer, scope: Scope, write: Write, scatter: Scatter): string {
  const [value, index] = [storedValue(scope, write), scope.value(scatter.index)];
  const element = destination(writer, write, ` + (Index)${index} * ${writer.index(scatter, "stride", scatter.stride)}`);
  return `${scope.lines.join("\n")}
if (valid && ${index} >= 0) {
${writer.coordinates("outer", "turn")}
${scatter.adds ? `add_atomically(&${element}, ${value})` : `${element} = ${value}`};
}`;
}

function storeVector(writer: Writer, write: Write, results: string): string {
  const stride = writer.laneStride(write.position);
  if (stride === "1") return `*(decltype(${results})*)&${destination(writer, write)} = ${results};`;
  return unrolled("l", writer.kernel.lanes, `${destination(writer, write, ` + l * ${stride}`)} = ${results}.at[l];`);
}

/** Computes one chunk of the kernel's results in `scope`, and writes them. */
export function writeChunk(writer: Writer, chunk: Chunks, scope: Scope): string {
  const { lanes, writes } = writer.kernel;
  const { scatter } = writes[0];
  if (scatter) return eachLane(writer, chunk, scatterLane(writer, scope, writes[0], scatter));
  const each = (code: (write: Write, results: string) => string) =>
    writes.map((write, i) => code(write, `results${i}`)).join("\n");
  const keep = each((write, results) => `${results}.at[l] = ${storedValue(scope, write)};`);
  const vectors = each((write, results) => storeVector(writer, write, results));
  return `${each(({ array }, results) => `Lanes<${storedType(array.type)}, ${lanes}> ${results};`)}
${eachLane(writer, chunk, `${scope.lines.join("\n")}\n${keep}`)}
if (vector) {
${eachChunk(chunk, `${writer.coordinates(laneSpace(writer.kernel), "first")}\nif (first < ${chunk.end}) {\n${vectors}\n}`)}
} else {
${eachLaneApart(
  writer,
  chunk,
  each((write, results) => `if (valid) ${destination(writer, write)} = ${results}.at[l];`),
)}
}`;
}

/** Computes and writes the elements at the present coordinates. */
export function writeElement(writer: Writer, scope: Scope): string {
  const stores = lines(
    writer.kernel.writes,
    (write) => `${destination(writer, write)} = ${storedValue(scope, write)};`,
  );
  return `const bool valid = true;\n${scope.lines.join("\n")}\n${stores}`;
}
