import { addon } from "../addon.js";
import { type Bytes, bytesFrom } from "../memory/pointer.js";
import { checkHandle } from "../memory/scalars.js";
import type { Struct, StructArray } from "../memory/struct.js";

/**
 * The address of the first byte, or `0n` if there is none. It keeps nothing alive: it is valid only while `memory`
 * is reachable and not detached.
 */
export function addressOf(memory: Bytes | Struct | StructArray): bigint {
  return addon().addressOf(bytesFrom(memory, "addressOf", "memory"));
}

/** A live view of the bytes of a struct, an array of structs or any buffer. */
export function bytesOf(memory: Bytes | Struct | StructArray): Uint8Array {
  return bytesFrom(memory, "bytesOf", "memory");
}

/** The UTF-8 text at an address or in a buffer, up to the first zero byte or the buffer's end. */
export function readString(source: bigint | Bytes): string {
  if (typeof source === "bigint") {
    if (source === 0n) throw new RangeError("readString: the address is null.");
    return addon().readString(checkHandle(source, "readString", "source"));
  }
  const { buffer, byteOffset, length } = bytesFrom(source, "readString", "source");
  const bytes = Buffer.from(buffer, byteOffset, length);
  const end = bytes.indexOf(0);
  return bytes.toString("utf8", 0, end < 0 ? length : end);
}
