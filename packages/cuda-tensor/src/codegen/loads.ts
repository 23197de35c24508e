// A thread's reads. They are all made before any is used, so that they are in flight together.

import { isRead, laneSpace, operandsOf, type Read, type Term } from "../plan/kernel.js";
import { storedType } from "../types/c-types.js";
import { TYPES } from "../types/data-type.js";
import { type Chunks, eachChunk, eachLaneApart } from "./chunks.js";
import { readNow, Scope, zero } from "./scope.js";
import { drawFunction, lines, unrolled, type Writer } from "./writer.js";

/** Whether a read gives the same element in every lane and every turn of a thread. */
export function isUniform({ kernel }: Writer, { position }: Read): boolean {
  return kernel.form !== "columns" && position[laneSpace(kernel)].every((stride) => stride === 0);
}

/** The terms that differ from lane to lane. A reduction's result does not count. */
export function varyingTerms(writer: Writer): Set<Term> {
  const varying = new Set<Term>();
  for (const term of writer.kernel.terms) {
    const varies = isRead(term) ? !isUniform(writer, term) : operandsOf(term).some((operand) => varying.has(operand));
    if (varies && term.kind !== "reduce") varying.add(term);
  }
  return varying;
}

export function loadUniforms(writer: Writer): string {
  const reads = writer.kernel.terms.filter(isRead).filter((read) => isUniform(writer, read));
  return lines(reads, (read) => `const auto ${writer.name("read", read)} = ${readNow(writer, read)};`);
}

/** What was read for the present lane. */
export function loaded(writer: Writer, read: Read): string {
  return writer.name("read", read) + (isUniform(writer, read) ? "" : "[c].at[l]");
}

/** A scope for one lane, in which reads have been loaded. */
export function laneScope(writer: Writer, given: (term: Term) => string | undefined = () => undefined): Scope {
  return new Scope(writer, (term) => (isRead(term) ? loaded(writer, term) : given(term)));
}

export function declareChunks(writer: Writer, reads: readonly Read[], { count }: Chunks): string {
  const { lanes } = writer.kernel;
  return lines(
    reads,
    (read) => `Lanes<${writer.elementType(read.array)}, ${lanes}> ${writer.name("read", read)}[${count}];`,
  );
}

function loadVector(writer: Writer, read: Read): string {
  const { lanes } = writer.kernel;
  const { array } = read;
  const target = `${writer.name("read", read)}[c]`;
  const [position, stride] = [writer.position(read.position, array), writer.laneStride(read.position)];
  if (!array || stride !== "1")
    return unrolled("l", lanes, `${target}.at[l] = ${writer.element(array, `${position} + l * ${stride}`)};`);
  if (array.kind === "memory")
    return `${target} = *(const Lanes<${storedType(array.type)}, ${lanes}>*)(${writer.pointer(array)} + ${position});`;
  const perBlock = 16 / TYPES[array.type].bytes;
  const block = `(unsigned long long)${position} / ${perBlock} + b`;
  const spread = unrolled("l", perBlock, `${target}.at[b * ${perBlock} + l] = drawn.at[l];`);
  return unrolled(
    "b",
    lanes / perBlock,
    `const auto drawn = ${drawFunction(array)}(${writer.generator(array)}, ${block});\n${spread}`,
  );
}

/** Runs `body` at each vector's coordinates. A chunk past the end takes the last one again, which is cheaper than a branch. */
export function eachVector(writer: Writer, chunks: Chunks, body: string): string {
  if (body === "") return "";
  const space = laneSpace(writer.kernel);
  const coordinates = writer.coordinates(space, `min(first, ${writer.count(space)} - ${writer.kernel.lanes})`);
  return `if (vector) {\n${eachChunk(chunks, `${coordinates}\n${body}`)}\n}`;
}

export function loadIfVector(writer: Writer, reads: readonly Read[], chunks: Chunks): string {
  return eachVector(
    writer,
    chunks,
    lines(reads, (read) => loadVector(writer, read)),
  );
}

export function loadUnlessVector(writer: Writer, reads: readonly Read[], chunks: Chunks): string {
  if (reads.length === 0) return "";
  const guard = ({ array }: Read) => (array ? `!valid ? ${zero(writer.elementType(array))} : ` : "");
  const body = lines(reads, (read) => `${loaded(writer, read)} = ${guard(read)}${readNow(writer, read)};`);
  return `if (!vector) {\n${eachLaneApart(writer, chunks, body)}\n}`;
}
