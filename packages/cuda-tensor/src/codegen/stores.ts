// A thread's writes.

import { laneSpace, type Scatter, type Term } from "../plan/kernel.js";
import { narrow, storedType } from "../types/c-types.js";
import { type Chunks, eachChunk, eachLane, eachLaneApart } from "./chunks.js";
import type { Scope } from "./scope.js";
import { unrolled, type Writer } from "./writer.js";

/** The element of the destination at the present coordinates. */
function destination(writer: Writer, added = ""): string {
  const { array, position } = writer.kernel.write;
  return `${writer.pointer(array)}[${writer.position(position, array)}${added}]`;
}

/** What the kernel's write is computed from. */
export function writtenTerms({ kernel: { write } }: Writer): Term[] {
  return write.scatter ? [write.value, write.scatter.index] : [write.value];
}

function scatterLane(writer: Writer, scope: Scope, scatter: Scatter, value: string): string {
  const index = scope.value(scatter.index);
  const element = destination(writer, ` + (Index)${index} * ${writer.index(scatter, "stride", scatter.stride)}`);
  return `${scope.lines.join("\n")}
if (valid && ${index} >= 0) {
${writer.coordinates("outer", "turn")}
${scatter.adds ? `add_atomically(&${element}, ${value})` : `${element} = ${value}`};
}`;
}

/** Computes one chunk of the kernel's result in `scope`, and writes it. */
export function writeChunk(writer: Writer, chunk: Chunks, scope: Scope): string {
  const { lanes, write } = writer.kernel;
  const value = narrow(write.array.type, scope.value(write.value));
  if (write.scatter) return eachLane(writer, chunk, scatterLane(writer, scope, write.scatter, value));
  const type = `Lanes<${storedType(write.array.type)}, ${lanes}>`;
  const stride = writer.laneStride(write.position);
  const store =
    stride === "1"
      ? `*(${type}*)&${destination(writer)} = results;`
      : unrolled("l", lanes, `${destination(writer, ` + l * ${stride}`)} = results.at[l];`);
  return `${type} results;
${eachLane(writer, chunk, `${scope.lines.join("\n")}\nresults.at[l] = ${value};`)}
if (vector) {
${eachChunk(chunk, `${writer.coordinates(laneSpace(writer.kernel), "first")}\nif (first < ${chunk.end}) {\n${store}\n}`)}
} else {
${eachLaneApart(writer, chunk, `if (valid) ${destination(writer)} = results.at[l];`)}
}`;
}

/** Computes and writes the one element at the present coordinates. */
export function writeElement(writer: Writer, scope: Scope): string {
  const { array, value } = writer.kernel.write;
  const result = narrow(array.type, scope.value(value));
  return `const bool valid = true;\n${scope.lines.join("\n")}\n${destination(writer)} = ${result};`;
}
