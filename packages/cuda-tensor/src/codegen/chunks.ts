// A thread works on a few chunks of lanes at a time. Where `vector` is true, the lanes of a chunk are neighbours and move as
// one vector. Otherwise they lie apart, so that neighbouring threads still touch neighbouring elements. One kernel has
// both, so that neither sizes nor alignment choose it. A lane past the end computes too, and is then ignored.

import { laneSpace } from "../plan/kernel.js";
import { unrolled, type Writer } from "./writer.js";

/** How some threads share the turns from `start`. The strings are C++, in which `u` is the chunk. */
export interface Chunks {
  readonly count: number;
  readonly thread: string;
  readonly threads: string;
  /** The turns from one chunk to the next. Without it they take the same turns, and `enter` tells them apart. */
  readonly apart?: string;
  /** The first turn that is not valid. */
  readonly end: string;
  readonly enter?: string;
  /** Set inside `rolled`, where code is for one chunk only. */
  readonly inLoop?: boolean;
}

/** Declares `vector`, and for each lane of a thread `lead` and `step`, its first turn and the distance to its next. */
export function chooseVector(writer: Writer, chunks: Chunks, count: number | string = chunks.count): string {
  const { thread, threads, apart = "0" } = chunks;
  const { lanes, vectorEnd } = writer.kernel;
  const last = `start + (${count} - 1) * ${apart} + ${threads} * ${lanes}`;
  return `const bool vector = ${last} <= ${writer.index("kernel", "vector end", vectorEnd)};
const int step = vector ? 1 : ${threads};
const Index lead = start + (vector ? ${thread} * ${lanes} : ${thread});`;
}

const firstTurn = ({ apart }: Chunks): string => (apart ? `lead + u * ${apart}` : "lead");

/** Runs `body` for each chunk, with the `first` turn of its lanes. The chunk is element `c` of an array of chunks. */
export function eachChunk(chunks: Chunks, body: string): string {
  const code = `${chunks.enter ?? ""}\nconst Index first = ${firstTurn(chunks)};\n${body}`;
  return chunks.inLoop ? `{\nconst int c = 0;\n${code}\n}` : unrolled("u", chunks.count, `const int c = u;\n${code}`);
}

/** Runs `body` for each lane `l`, with its `turn` and whether that is `valid`. */
export function eachLane(writer: Writer, chunks: Chunks, body: string, step = "step"): string {
  const lane = `const Index turn = first + l * ${step};\nconst bool valid = first < ${chunks.end} - l * ${step};\n${body}`;
  return eachChunk(chunks, unrolled("l", writer.kernel.lanes, lane));
}

/** `eachLane` with the lane's coordinates, for where `vector` is false. */
export function eachLaneApart(writer: Writer, chunks: Chunks, body: string): string {
  return eachLane(writer, chunks, `${writer.coordinates(laneSpace(writer.kernel), "turn")}\n${body}`, chunks.threads);
}

/**
 * A loop over the chunks that is not unrolled, so that its body is compiled once. Registers cannot be indexed, so each turn
 * moves the next chunk of the `arrays` to the front. If they are `neededLater`, the chunk in front goes to the back.
 */
export function rolled(
  chunks: Chunks,
  arrays: readonly string[],
  neededLater: boolean,
  body: (one: Chunks) => string,
): string {
  const last = chunks.count - 1;
  const advance = (array: string) => {
    const shift = unrolled("c", last, `${array}[c] = ${array}[c + 1];`);
    return neededLater ? `{\nconst auto front = ${array}[0];\n${shift}\n${array}[${last}] = front;\n}` : shift;
  };
  const stop = chunks.apart && !neededLater ? ` && ${firstTurn(chunks)} < ${chunks.end}` : "";
  return `#pragma unroll 1
for (int u = 0; u <= ${last}${stop}; u++) {
${body({ ...chunks, inLoop: true })}
${arrays.map(advance).join("\n")}
}`;
}
