// Read a call's result from the frame.
import { addon } from "../addon.js";
import { Memory } from "../memory/pointer.js";
import type { Struct, StructClass } from "../memory/struct.js";
import { frame } from "./frame.js";

const integers = new Int32Array(frame);
const words = new BigUint64Array(frame);

export const voidResult = (): void => {};
export const i32Result = (): number => integers[0];
export const u32Result = (): number => integers[0] >>> 0;
export const u64Result = (): bigint => words[0];
export const textResult = (): string => (words[0] === 0n ? "" : addon().readString(words[0]));

export function structResult<T extends Struct>(type: StructClass<T>): T {
  const result = new type();
  Memory.bytesOf(result).set(new Uint8Array(frame, 0, type.sizeof));
  return result;
}
