// A kernel that reduces across memory. 2^shift neighbouring threads lie along the results, each with one state for each
// lane, and the rest of the block lies down the columns.

import { operandsOf } from "../plan/kernel.js";
import { chooseVector, forEachLane, laneScope, loadChunks, mapChunks } from "./chunks.js";
import { Accumulator, lines, reductionPrologue } from "./reduction.js";
import { reachable } from "./scope.js";
import { unrolled, type Writer } from "./writer.js";

function sweep(writer: Writer, accumulators: readonly Accumulator[]): string {
  const { chunks: count, passes } = writer.kernel;
  const length = writer.count("inner");
  const enter = `const Index first = lead, end = turn + u * height < ${length} ? ${writer.count("outer")} : 0;
${writer.coordinates("inner", `min(turn + u * height, ${length} - 1)`)}`;
  const scope = laneScope(writer);
  const additions = lines(accumulators, (each) => each.addElement(scope));
  return `#pragma unroll 1
for (Index turn = (Index)blockIdx.y * height * ${count} + down; turn < ${length}; turn += (Index)gridDim.y * height * ${count}) {
${loadChunks(writer, reachable(passes[0].flatMap(operandsOf)), { count, enter })}
${forEachLane(writer, { count, enter }, { lane: `${scope.lines.join("\n")}\n${additions}` })}
}`;
}

export function columnsBody(writer: Writer): string {
  const { lanes, threads, passes } = writer.kernel;
  const accumulators = passes[0].map((term) => new Accumulator(writer, term, "[l]"));
  const columns = writer.count("outer");
  const eachLane = (code: (accumulator: Accumulator) => string) => unrolled("l", lanes, lines(accumulators, code));
  const eachPartial = (part: string, code: (accumulator: Accumulator, partial: string) => string) =>
    eachLane(
      (each) =>
        `if (lead + l * step < ${columns}) ${code(each, each.partial(`(long long)${part} * ${columns} + lead + l * step`))}`,
    );
  const results = { count: 1, enter: `const Index first = lead, end = ${columns};` };
  return `${reductionPrologue(writer)}
const int across = threadIdx.x & ((1 << shift) - 1), down = threadIdx.x >> shift, height = ${threads} >> shift;
const Index start = (Index)blockIdx.x * (${lanes} << shift);
${chooseVector(writer, "across", "1 << shift", `(${lanes} << shift)`)}
${lines(accumulators, (each) => each.declare(`[${lanes}]`))}
${eachLane((each) => each.reset())}
if (parts > 0) {
for (int part = down; part < parts; part += height) {
${eachPartial("part", (each, partial) => each.add(partial))}
}
} else {
${sweep(writer, accumulators)}
}
${eachLane((each) => each.combineThreads("shift", `${Math.log2(threads)}`))}
if (down == 0 && gridDim.y > 1) {
${eachPartial("blockIdx.y", (each, partial) => `${partial} = ${each.state};`)}
} else if (down == 0) {
${mapChunks(writer, results, (term) => accumulators.find((each) => each.term === term)?.result())}
}`;
}
