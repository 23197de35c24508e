import { cuMemsetD2D32Async, cuMemsetD8Async, cuMemsetD16Async, cuMemsetD32Async } from "cuda-sys/driver";
import { chooseStream } from "../core/stream-choice.js";
import { submit } from "../core/submit.js";
import { check } from "../errors.js";
import { checkMemory, type MemoryLike } from "../memory/memory-like.js";
import { useOn } from "../operands.js";
import type { Stream } from "../stream.js";
import { checkOptions } from "../values/checks.js";
import { type ElementType, elementSize, parseElementType } from "../values/element-type.js";
import { scalarError, scalarWriter } from "../values/scalar.js";

export interface MemsetOptions {
  /** What `value` is. The default is `"u8"`. */
  type?: ElementType;
  stream?: Stream;
}

const pattern = new DataView(new ArrayBuffer(8));
const MOST_ROWS = 2 ** 28;

function queueFill(address: bigint, bytes: number, size: number, stream: bigint): void {
  const doing = "fill memory";
  const [low, high] = [pattern.getUint32(0, true), pattern.getUint32(4, true)];
  if (size === 1) {
    check(cuMemsetD8Async(address, low & 0xff, bytes, stream), cuMemsetD8Async, doing);
  } else if (size === 2) {
    check(cuMemsetD16Async(address, low & 0xffff, bytes / 2, stream), cuMemsetD16Async, doing);
  } else if (size === 4 || low === high) {
    check(cuMemsetD32Async(address, low, bytes / 4, stream), cuMemsetD32Async, doing);
  } else {
    // There is no 64-bit memset, so each half is set as one column of a table that is 8 bytes wide.
    for (let row = 0; row < bytes / 8; row += MOST_ROWS) {
      const [start, rows] = [address + BigInt(8 * row), Math.min(MOST_ROWS, bytes / 8 - row)];
      check(cuMemsetD2D32Async(start, 8, low, 1, rows, stream), cuMemsetD2D32Async, doing);
      check(cuMemsetD2D32Async(start + 4n, 8, high, 1, rows, stream), cuMemsetD2D32Async, doing);
    }
  }
}

/** Queues the setting of every element of `target` to `value`, and returns at once. */
export function memset(target: MemoryLike, value: number | bigint, options?: MemsetOptions): void {
  const { type = "u8", stream: named } = checkOptions("fill", options, ["type", "stream"]);
  const memory = checkMemory("fill: the target", target);
  const size = elementSize(parseElementType(type));
  const stream = chooseStream("fill", named, memory.live("fill").stream);
  const use = useOn("fill", stream.driver, memory, true);
  if (!scalarWriter(type)(pattern, 0, value)) throw scalarError("fill: the value", type, value);
  if (memory.byteLength % size !== 0 || memory.start % BigInt(size) !== 0n) {
    throw new RangeError(
      `fill: ${memory.byteLength} bytes at offset ${memory.offset} are not whole, aligned ${type} elements.`,
    );
  }
  if (memory.byteLength > 0) submit(stream, [use], (on) => queueFill(memory.start, memory.byteLength, size, on));
}
