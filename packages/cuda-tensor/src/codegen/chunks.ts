// A thread works on a few chunks of lanes at a time. Where `vector` is true, the lanes of a chunk are neighbours and move as
// one vector. Otherwise they lie `step` apart, so that neighbouring threads still touch neighbouring elements. One kernel
// has both, so that neither sizes nor alignment choose it.

import { isRead, laneSpace, type Read, type Term } from "../plan/kernel.js";
import { narrow, storedType } from "../types/c-types.js";
import { TYPES } from "../types/data-type.js";
import { reachable, readNow, Scope, zero } from "./scope.js";
import { drawFunction, unrolled, type Writer } from "./writer.js";

export interface Chunks {
  readonly count: number;
  /** For chunk `u`: declares `first`, the turn of lane 0, and `end`, the first turn that is not valid. */
  readonly enter: string;
}

/** Declares `vector`, `step` and `lead`, for `threads` threads that share `turns` turns from `start`. */
export function chooseVector(writer: Writer, thread: string, threads: string, turns: string): string {
  const { lanes, vectorEnd } = writer.kernel;
  return `const bool vector = start + ${turns} <= ${writer.index("kernel", "vector end", vectorEnd)};
const int step = vector ? 1 : ${threads};
const Index lead = start + (vector ? ${thread} * ${lanes} : ${thread});`;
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
  const draw = `const auto drawn = ${drawFunction(array)}(${writer.generator(array)}, (unsigned long long)${position} / ${perBlock} + b);`;
  return unrolled(
    "b",
    lanes / perBlock,
    `${draw}\n${unrolled("l", perBlock, `${target}.at[b * ${perBlock} + l] = drawn.at[l];`)}`,
  );
}

/** Reads what `terms` need, all before any is used, so that the loads are in flight together. */
export function loadChunks(writer: Writer, terms: readonly Term[], { count, enter }: Chunks): string {
  const reads = terms.filter(isRead).filter((read) => !isUniform(writer, read));
  if (reads.length === 0) return "";
  const { lanes } = writer.kernel;
  const space = laneSpace(writer.kernel);
  // A chunk past the end reads the last one again, which is cheaper than a branch.
  const asVector = `${enter}
${writer.coordinates(space, `min(first, ${writer.count(space)} - ${lanes})`)}
${reads.map((read) => loadVector(writer, read)).join("\n")}`;
  const asLane = `const bool valid = first + l * step < end;
${writer.coordinates(space, "first + l * step")}
${reads.map((read) => `${loaded(writer, read)} = valid ? ${readNow(writer, read)} : ${zero(writer.elementType(read.array))};`).join("\n")}`;
  return `${reads.map((read) => `Lanes<${writer.elementType(read.array)}, ${lanes}> ${writer.name("read", read)}[${count}];`).join("\n")}
if (vector) {
${unrolled("u", count, asVector)}
} else {
${unrolled("u", count, `${enter}\n${unrolled("l", lanes, asLane)}`)}
}`;
}

/** The code for one lane, and what comes before and after the lanes of a chunk. */
export interface LaneCode {
  readonly lane: string;
  readonly before?: string;
  readonly after?: string;
}

export function forEachLane(
  { kernel }: Writer,
  { count, enter }: Chunks,
  { lane, before = "", after = "" }: LaneCode,
): string {
  const lanes = unrolled("l", kernel.lanes, `const bool valid = l * step < end - first;\n${lane}`);
  return unrolled("u", count, `${enter}\nif (first < end) {\n${before}\n${lanes}\n${after}\n}`);
}

/** A scope for one lane, in which reads come from `loadChunks`. */
export function laneScope(writer: Writer, given: (term: Term) => string | undefined = () => undefined): Scope {
  return new Scope(writer, (term) => (isRead(term) ? loaded(writer, term) : given(term)));
}

/** The element of the destination at the present coordinates. */
export function destination(writer: Writer, added = ""): string {
  const { array, position } = writer.kernel.write;
  return `${writer.pointer(array)}[${writer.position(position, array)}${added}]`;
}

/** What the kernel's write is computed from. */
export function writtenTerms({ kernel: { write } }: Writer): Term[] {
  return write.scatter ? [write.value, write.scatter.index] : [write.value];
}

function scatterLane(writer: Writer, scope: Scope, value: string): string {
  const { scatter } = writer.kernel.write;
  if (!scatter) return "";
  const index = scope.value(scatter.index);
  const element = destination(writer, ` + (Index)${index} * ${writer.index(scatter, "stride", scatter.stride)}`);
  return `${scope.lines.join("\n")}
if (valid && ${index} >= 0) {
${writer.coordinates("outer", "first + l * step")}
${scatter.adds ? `add_atomically(&${element}, ${value})` : `${element} = ${value}`};
}`;
}

/** Computes the kernel's result in `scope`, and writes it. */
export function writeLanes(writer: Writer, scope: Scope): LaneCode {
  const { lanes, write } = writer.kernel;
  const value = narrow(write.array.type, scope.value(write.value));
  if (write.scatter) return { lane: scatterLane(writer, scope, value) };
  const space = laneSpace(writer.kernel);
  const type = `Lanes<${storedType(write.array.type)}, ${lanes}>`;
  const stride = writer.laneStride(write.position);
  const asVector =
    stride === "1"
      ? `*(${type}*)&${destination(writer)} = results;`
      : unrolled("l", lanes, `${destination(writer, ` + l * ${stride}`)} = results.at[l];`);
  const asLane = `if (l * step < end - first) {
${writer.coordinates(space, "first + l * step")}
${destination(writer)} = results.at[l];
}`;
  return {
    before: `${type} results;`,
    lane: `${scope.lines.join("\n")}\nresults.at[l] = ${value};`,
    after: `if (vector) {\n${writer.coordinates(space, "first")}\n${asVector}\n} else {\n${unrolled("l", lanes, asLane)}\n}`,
  };
}

/** Loads, computes and writes whole chunks. */
export function mapChunks(writer: Writer, chunks: Chunks, given?: (term: Term) => string | undefined): string {
  return `${loadChunks(writer, reachable(writtenTerms(writer)), chunks)}
${forEachLane(writer, chunks, writeLanes(writer, laneScope(writer, given)))}`;
}

/** Computes and writes the one element at the present coordinates. */
export function writeElement(writer: Writer, scope: Scope): string {
  const { array, value } = writer.kernel.write;
  const result = narrow(array.type, scope.value(value));
  return `const bool valid = true;\n${scope.lines.join("\n")}\n${destination(writer)} = ${result};`;
}
