// A thread works on a few chunks of lanes at a time. Where `vector` is true, the lanes of a chunk are neighbours and move as
// one vector. Otherwise they lie apart, so that neighbouring threads still touch neighbouring elements. One kernel has
// both, so that neither sizes nor alignment choose it. Between its loads and stores it has no branch, which keeps it quick
// to compile: a lane past the end computes too, and is then ignored.

import { isRead, laneSpace, type Read, type Scatter, type Term } from "../plan/kernel.js";
import { narrow, storedType } from "../types/c-types.js";
import { TYPES } from "../types/data-type.js";
import { reachable, readNow, Scope, zero } from "./scope.js";
import { drawFunction, unrolled, type Writer } from "./writer.js";

/** How some threads share the turns from `start`. Each part is C++, in which `u` is the chunk. */
export interface Chunks {
  readonly count: number;
  readonly thread: string;
  readonly threads: string;
  /** Whether the chunks follow each other along the lanes' loops. Otherwise `enter` tells them apart. */
  readonly follow: boolean;
  /** The first turn that is not valid. */
  readonly end: string;
  readonly enter?: string;
}

/** Declares `vector`, and for each lane of a thread `lead` and `step`, its first turn and the distance to its next. */
export function chooseVector(writer: Writer, { count, thread, threads, follow }: Chunks): string {
  const { lanes, vectorEnd } = writer.kernel;
  const turns = `${threads} * ${lanes * (follow ? count : 1)}`;
  return `const bool vector = start + ${turns} <= ${writer.index("kernel", "vector end", vectorEnd)};
const int step = vector ? 1 : ${threads};
const Index lead = start + (vector ? ${thread} * ${lanes} : ${thread});`;
}

/** The turn of lane `l` of chunk `u`, where the lanes lie `step` apart. */
function turnOf({ kernel }: Writer, { threads, follow }: Chunks, step: string): string {
  return `lead + (${follow ? `u * ${kernel.lanes} * ${threads} + ` : ""}l * ${step})`;
}

function eachChunk({ count, enter = "" }: Chunks, body: string): string {
  return unrolled("u", count, `${enter}\n${body}`);
}

/** Runs `body` for each lane, with its `turn` and whether that is `valid`. */
export function eachLane(writer: Writer, chunks: Chunks, body: string, step = "step"): string {
  const lane = `const Index turn = ${turnOf(writer, chunks, step)};\nconst bool valid = turn < ${chunks.end};\n${body}`;
  return eachChunk(chunks, unrolled("l", writer.kernel.lanes, lane));
}

/** Runs `asVector` for each chunk, with the `turn` of its first lane, or else `asLane` for each lane. */
function vectorsOrLanes(writer: Writer, chunks: Chunks, asVector: string, asLane: string): string {
  return `if (vector) {
${eachChunk(chunks, `const int l = 0;\nconst Index turn = ${turnOf(writer, chunks, "1")};\n${asVector}`)}
} else {
${eachLane(writer, chunks, `${writer.coordinates(laneSpace(writer.kernel), "turn")}\n${asLane}`, chunks.threads)}
}`;
}

/** Whether a read gives the same element in every lane and every turn of a thread. */
export function isUniform({ kernel }: Writer, { position }: Read): boolean {
  return kernel.form !== "columns" && position[laneSpace(kernel)].every((stride) => stride === 0);
}

export function loadUniforms(writer: Writer): string {
  const reads = writer.kernel.terms.filter(isRead).filter((read) => isUniform(writer, read));
  return reads.map((read) => `const auto ${writer.name("read", read)} = ${readNow(writer, read)};`).join("\n");
}

/** What `loadUniforms` or `loadChunks` read, for lane `l` of chunk `u`. */
export function loaded(writer: Writer, read: Read): string {
  return writer.name("read", read) + (isUniform(writer, read) ? "" : "[u].at[l]");
}

function loadVector(writer: Writer, read: Read): string {
  const { lanes } = writer.kernel;
  const { array } = read;
  const target = `${writer.name("read", read)}[u]`;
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

/** Reads what `terms` need, all before any is used, so that the loads are in flight together. */
export function loadChunks(writer: Writer, terms: readonly Term[], chunks: Chunks): string {
  const reads = terms.filter(isRead).filter((read) => !isUniform(writer, read));
  if (reads.length === 0) return "";
  const { lanes } = writer.kernel;
  const space = laneSpace(writer.kernel);
  const each = (code: (read: Read, type: string) => string) =>
    reads.map((read) => code(read, writer.elementType(read.array))).join("\n");
  // A chunk past the end reads the last one again.
  const asVector = `${writer.coordinates(space, `min(turn, ${writer.count(space)} - ${lanes})`)}\n${each((read) => loadVector(writer, read))}`;
  const asLane = each(
    (read, type) =>
      `${loaded(writer, read)} = ${read.array ? `!valid ? ${zero(type)} : ` : ""}${readNow(writer, read)};`,
  );
  return `${each((read, type) => `Lanes<${type}, ${lanes}> ${writer.name("read", read)}[${chunks.count}];`)}
${vectorsOrLanes(writer, chunks, asVector, asLane)}`;
}

/** A scope for one lane, in which reads come from `loadChunks`. */
export function laneScope(writer: Writer, given: (term: Term) => string | undefined = () => undefined): Scope {
  return new Scope(writer, (term) => (isRead(term) ? loaded(writer, term) : given(term)));
}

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

/** Computes the kernel's result in `scope`, and writes it. */
export function writeChunks(writer: Writer, chunks: Chunks, scope: Scope): string {
  const { lanes, write } = writer.kernel;
  const value = narrow(write.array.type, scope.value(write.value));
  if (write.scatter) return eachLane(writer, chunks, scatterLane(writer, scope, write.scatter, value));
  const type = `Lanes<${storedType(write.array.type)}, ${lanes}>`;
  const stride = writer.laneStride(write.position);
  const store =
    stride === "1"
      ? `*(${type}*)&${destination(writer)} = results[u];`
      : unrolled("l", lanes, `${destination(writer, ` + l * ${stride}`)} = results[u].at[l];`);
  const asVector = `${writer.coordinates(laneSpace(writer.kernel), "turn")}\nif (turn < ${chunks.end}) {\n${store}\n}`;
  return `${type} results[${chunks.count}];
${eachLane(writer, chunks, `${scope.lines.join("\n")}\nresults[u].at[l] = ${value};`)}
${vectorsOrLanes(writer, chunks, asVector, `if (valid) ${destination(writer)} = results[u].at[l];`)}`;
}

/** Loads, computes and writes whole chunks. */
export function mapChunks(writer: Writer, chunks: Chunks, given?: (term: Term) => string | undefined): string {
  return `${loadChunks(writer, reachable(writtenTerms(writer)), chunks)}\n${writeChunks(writer, chunks, laneScope(writer, given))}`;
}

/** Computes and writes the one element at the present coordinates. */
export function writeElement(writer: Writer, scope: Scope): string {
  const { array, value } = writer.kernel.write;
  const result = narrow(array.type, scope.value(value));
  return `const bool valid = true;\n${scope.lines.join("\n")}\n${destination(writer)} = ${result};`;
}
