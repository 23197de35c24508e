import {
  cuMemcpyAsync,
  cuMemsetD2D32Async,
  cuMemsetD8Async,
  cuMemsetD16Async,
  cuMemsetD32Async,
} from "cuda-sys/driver";
import type { Context } from "../context/context.js";
import { check } from "../device/errors.js";
import { noteWritten } from "../memory/failed-data.js";
import type { Memory } from "../memory/memory.js";
import { checkMemory, type MemoryOperand } from "../memory/memory-like.js";
import { capture } from "../ordering/capture.js";
import { accessTo } from "../ordering/operands.js";
import { chooseStream, namedStream } from "../ordering/stream-choice.js";
import { submit } from "../ordering/submit.js";
import type { Stream } from "../stream/stream.js";
import { checkOptions } from "../values/checks.js";
import { type ElementType, elementSize, parseElementType } from "../values/element-type.js";
import { scalarError, scalarWriter } from "../values/scalar.js";
import { clearMark, overwrittenMark } from "./marks.js";

export interface MemsetOptions {
  /** What `value` is. The default is `"u8"`. */
  type?: ElementType;
  stream?: Stream | undefined;
  /** Names that context's default stream. */
  context?: Context | undefined;
}

const pattern = new DataView(new ArrayBuffer(8));
const DOING = "fill memory";
const MOST_ROWS = 2 ** 28;
const SEED_BYTES = 64 << 10;

/**
 * There is no 64-bit memset. The high halves can be set as one column of a table that is 8 bytes wide, but that is
 * slow, so it only makes a seed, which copies then double. The driver's copies within pinned memory would block.
 */
function queueWideFill({ start, byteLength, kind }: Memory, low: number, high: number, stream: bigint): void {
  const seed = kind === "pinned" ? byteLength : Math.min(byteLength, SEED_BYTES);
  check(cuMemsetD32Async(start, low, seed / 4, stream), cuMemsetD32Async, DOING);
  for (let row = 0; row < seed / 8; row += MOST_ROWS) {
    const rows = Math.min(MOST_ROWS, seed / 8 - row);
    check(cuMemsetD2D32Async(start + BigInt(8 * row + 4), 8, high, 1, rows, stream), cuMemsetD2D32Async, DOING);
  }
  for (let done = seed; done < byteLength; done *= 2)
    check(cuMemcpyAsync(start + BigInt(done), start, Math.min(done, byteLength - done), stream), cuMemcpyAsync, DOING);
}

function queueFill(memory: Memory, size: number, low: number, high: number, stream: bigint): void {
  const { start, byteLength } = memory;
  if (size === 1) {
    check(cuMemsetD8Async(start, low & 0xff, byteLength, stream), cuMemsetD8Async, DOING);
  } else if (size === 2) {
    check(cuMemsetD16Async(start, low & 0xffff, byteLength / 2, stream), cuMemsetD16Async, DOING);
  } else if (size === 4 || (low === high && !capture)) {
    // In a capture the value must not decide the nodes, or the graph could not be updated to another.
    check(cuMemsetD32Async(start, low, byteLength / 4, stream), cuMemsetD32Async, DOING);
  } else {
    queueWideFill(memory, low, high, stream);
  }
}

/** Queues the setting of every element of `target` to `value`, and returns at once. */
export function memset(target: MemoryOperand, value: number | bigint, options?: MemsetOptions): void {
  const given = checkOptions("fill", options, ["type", "stream", "context"]);
  const [{ type = "u8" }, named] = [given, namedStream("fill", given)];
  const memory = checkMemory("fill: the target", target);
  const size = elementSize(parseElementType(type));
  const stream = chooseStream("fill", named, memory.live("fill").stream);
  const access = accessTo("fill", stream.driver, memory, true);
  if (!scalarWriter(type)(pattern, 0, value)) throw scalarError("fill: the value", type, value);
  if (memory.byteLength % size !== 0 || memory.start % BigInt(size) !== 0n) {
    throw new RangeError(
      `fill: ${memory.byteLength} bytes at offset ${memory.offset} are not whole, aligned ${type} elements.`,
    );
  }
  // Read now, since a deferred read may fill other memory first.
  const [low, high] = [pattern.getUint32(0, true), pattern.getUint32(4, true)];
  if (memory.byteLength > 0) submit(stream, [access], (on) => queueFill(memory, size, low, high, on));
  noteWritten(memory, memory.byteLength, undefined);
  const mark = overwrittenMark(memory, memory.byteLength);
  if (mark) clearMark(mark, stream);
}
