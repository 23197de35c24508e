// A kernel that reduces across memory. 2^shift neighbouring threads lie along the results, each with one state for each
// lane, and the rest of the block lies down the columns.

import { operandsOf } from "../plan/kernel.js";
import { chooseVector, eachLane } from "./chunks.js";
import { laneScope } from "./loads.js";
import { Accumulator, reductionPrologue } from "./reduction.js";
import { reachable } from "./scope.js";
import { mapChunks, reduceChunks } from "./sweep.js";
import { lines, type Writer } from "./writer.js";

const ACROSS = { thread: "across", threads: "width" };

function sweep(writer: Writer, accumulators: readonly Accumulator[]): string {
  const { chunks: count, passes } = writer.kernel;
  const length = writer.count("inner");
  const enter = `const Index end = top + u * height < ${length} ? ${writer.count("outer")} : 0;
${writer.coordinates("inner", `min(top + u * height, ${length} - 1)`)}`;
  const chunks = { ...ACROSS, count, end: "end", enter };
  const terms = reachable(passes[0].flatMap(operandsOf));
  const scope = laneScope(writer);
  const additions = lines(accumulators, (each) => each.addElement(scope));
  return `#pragma unroll 1
for (Index top = (Index)blockIdx.y * height * ${count} + down; top < ${length}; top += (Index)gridDim.y * height * ${count}) {
${reduceChunks(writer, { chunks, terms, shared: [] }, `${scope.lines.join("\n")}\n${additions}`)}
}`;
}

export function columnsBody(writer: Writer): string {
  const { lanes, threads, passes } = writer.kernel;
  const accumulators = passes[0].map((term) => new Accumulator(writer, term, lanes));
  const stateBytes = Math.max(...passes[0].map(({ reducer }) => reducer.stateBytes));
  const results = { ...ACROSS, count: 1, end: writer.count("outer") };
  const eachState = (code: (accumulator: Accumulator) => string) =>
    eachLane(writer, results, lines(accumulators, code));
  const partial = (accumulator: Accumulator, part: string) =>
    accumulator.partial(`(long long)${part} * ${results.end} + turn`);
  return `${reductionPrologue(writer)}
const int height = ${threads} >> shift, across = threadIdx.x & (width - 1), down = threadIdx.x >> shift;
const Index start = (Index)blockIdx.x * width * ${lanes};
${chooseVector(writer, results)}
${lines(accumulators, (each) => each.declare())}
${eachState((each) => each.reset())}
if (parts > 0) {
#pragma unroll 2
for (int part = down; part < parts; part += height) {
${eachState((each) => `if (valid) ${each.add(partial(each, "part"))}`)}
}
} else {
${sweep(writer, accumulators)}
}
__shared__ Lanes<int, 4> exchange[${(threads * lanes * stateBytes) / 16}];
${lines(accumulators, (each) => `${each.states} = combine_column(${each.states}, width, exchange, ${each.combine});`)}
if (down == 0 && gridDim.y > 1) {
${eachState((each) => `if (valid) ${partial(each, "blockIdx.y")} = ${each.state};`)}
} else if (down == 0) {
${mapChunks(writer, results, "1", (term) => accumulators.find((each) => each.term === term)?.result())}
}`;
}
