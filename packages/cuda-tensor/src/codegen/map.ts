// A kernel with no reduction.

import { isRead, type Tiling } from "../plan/kernel.js";
import { chooseVector } from "./chunks.js";
import { isUniform, loaded, loadUniforms } from "./loads.js";
import { readNow, Scope } from "./scope.js";
import { writeElement } from "./stores.js";
import { mapChunks } from "./sweep.js";
import { unrolled, type Writer } from "./writer.js";

function plainBody(writer: Writer): string {
  const { lanes, threads, turns } = writer.kernel;
  const apart = `${threads * lanes}`;
  const chunks = { count: 1, thread: "(int)threadIdx.x", threads: `${threads}`, apart, end: writer.count("outer") };
  const count = turns === undefined ? "1" : writer.parameters.fixed("int", turns);
  return `const Index start = (Index)blockIdx.x * ${apart} * ${count};
${chooseVector(writer, chunks, count)}
${mapChunks(writer, chunks, count)}`;
}

/** Declares the coordinates of a block's tile. On the two tiled axes they are `corner`, followed by the axis. */
function tileCoordinates(writer: Writer, { axis: across, side, counts }: Tiling): string {
  const last = counts.length - 1;
  const lines = ["unsigned rest = blockIdx.x;"];
  for (let axis = last; axis >= 0; axis--) {
    const isTiled = axis === across || axis === last;
    const count = `(unsigned)${writer.index("tiles", `${axis}`, counts[axis])}`;
    lines.push(
      isTiled
        ? `const Index corner${axis} = (Index)(rest % ${count}) * ${side};`
        : `const Index outer${axis} = rest % ${count};`,
      `rest /= ${count};`,
    );
  }
  return lines.join("\n");
}

function tiledBody(writer: Writer, tiling: Tiling): string {
  const { reads, axis, side } = tiling;
  const { outer, threads } = writer.kernel;
  const last = outer.length - 1;
  const [height, count] = [threads / side, (side * side) / threads];
  /** Neighbouring threads lie along `fast`. */
  const locate = (
    fast: number,
    slow: number,
  ) => `const int x = threadIdx.x % ${side}, y = threadIdx.x / ${side} + line * ${height};
const Index outer${fast} = corner${fast} + x, outer${slow} = corner${slow} + y;`;
  const inside = `outer${axis} < ${writer.extent("outer", axis)} && outer${last} < ${writer.extent("outer", last)}`;
  const scope = new Scope(writer, (term) => {
    if (!isRead(term)) return undefined;
    if (reads.includes(term)) return `${writer.name("tile", term)}[x][y]`;
    return isUniform(writer, term) ? loaded(writer, term) : undefined;
  });
  const each = (code: (read: (typeof reads)[number], type: string) => string) =>
    reads.map((read) => code(read, writer.elementType(read.array))).join("\n");
  return `${each((read, type) => `__shared__ ${type} ${writer.name("tile", read)}[${side}][${side + 1}];`)}
${each((read, type) => `${type} ${writer.name("held", read)}[${count}] = {};`)}
${tileCoordinates(writer, tiling)}
${unrolled("line", count, `${locate(axis, last)}\nif (${inside}) {\n${each((read) => `${writer.name("held", read)}[line] = ${readNow(writer, read)};`)}\n}`)}
${unrolled("line", count, `${locate(axis, last)}\n${each((read) => `${writer.name("tile", read)}[y][x] = ${writer.name("held", read)}[line];`)}`)}
__syncthreads();
#pragma unroll 4
for (int line = 0; line < ${count}; line++) {
${locate(last, axis)}
if (${inside}) {
${writeElement(writer, scope)}
}
}`;
}

export function mapBody(writer: Writer): string {
  const { tiling } = writer.kernel;
  const uniforms = loadUniforms(writer);
  if (!tiling) return `${uniforms}\n${plainBody(writer)}`;
  return `${uniforms}
if (${writer.parameters.fixed("bool", tiling.used)}) {
${tiledBody(writer, tiling)}
} else {
${plainBody(writer)}
}`;
}
