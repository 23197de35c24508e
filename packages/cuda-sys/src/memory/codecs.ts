// Reads and writes a struct's fields. A write that throws changes nothing.
import { Memory, refer, snapshot, type Target } from "./pointer.js";
import { type Reference, setReference } from "./references.js";
import { checkFloat, checkHandle, checkInteger, checkWide, expected } from "./scalars.js";

export interface Codec {
  read(memory: Memory, offset: number): unknown;
  write(memory: Memory, offset: number, value: unknown, owner: string, name: string): void;
}

type Check<T> = (value: unknown, owner: string, name: string) => T;

function scalar<T>(
  get: (offset: number, littleEndian: boolean) => T,
  set: (offset: number, value: T, littleEndian: boolean) => void,
  check: Check<T>,
): Codec {
  return {
    read: (memory, offset) => get.call(Memory.dataOf(memory), offset, true),
    write: (memory, offset, value, owner, name) =>
      set.call(Memory.dataOf(memory), offset, check(value, owner, name), true),
  };
}

const between =
  (min: number, max: number): Check<number> =>
  (value, owner, name) =>
    checkInteger(value, min, max, owner, name);
const data = DataView.prototype;

export const codecs = {
  i8: scalar(data.getInt8, data.setInt8, between(-128, 127)),
  u8: scalar(data.getUint8, data.setUint8, between(0, 255)),
  i16: scalar(data.getInt16, data.setInt16, between(-32768, 32767)),
  u16: scalar(data.getUint16, data.setUint16, between(0, 65535)),
  i32: scalar(data.getInt32, data.setInt32, between(-(2 ** 31), 2 ** 31 - 1)),
  u32: scalar(data.getUint32, data.setUint32, between(0, 2 ** 32 - 1)),
  i64: scalar(data.getBigInt64, data.setBigInt64, (value, owner, name) => checkWide(value, true, owner, name)),
  u64: scalar(data.getBigUint64, data.setBigUint64, (value, owner, name) => checkWide(value, false, owner, name)),
  f32: scalar(data.getFloat32, data.setFloat32, checkFloat),
  f64: scalar(data.getFloat64, data.setFloat64, checkFloat),
  handle: scalar(data.getBigUint64, data.setBigUint64, checkHandle),
};

/** A field that reads as an address, and keeps alive what it is set to. */
export function referenceCodec(check: Check<Reference>): Codec {
  return {
    read: codecs.handle.read,
    write(memory, offset, value, owner, name) {
      const reference = check(value, owner, name);
      Memory.dataOf(memory).setBigUint64(offset, reference.address, true);
      setReference(Memory.bytesOf(memory), offset, reference.view || reference.callback ? reference : undefined);
    },
  };
}

export function pointerCodec(target: Target): Codec {
  const isList = target.accepts === "pointers" || target.accepts === "strings";
  return referenceCodec((value, owner, name) => refer(isList ? snapshot(value) : value, target, owner, name));
}

interface ArrayClass {
  new (buffer: ArrayBufferLike, offset: number, length: number): unknown;
  BYTES_PER_ELEMENT: number;
}

/** A fixed array: a live view. Writing fewer elements zeroes the rest, as in a C initializer. */
export function arrayCodec(type: ArrayClass, element: Codec, length: number): Codec {
  const step = type.BYTES_PER_ELEMENT;
  return {
    read(memory, offset) {
      const { buffer, byteOffset } = Memory.bytesOf(memory);
      return new type(buffer, byteOffset + offset, length);
    },
    write(memory, offset, value, owner, name) {
      const isText = typeof value === "string" && step === 1;
      const values = (isText ? new TextEncoder().encode(`${value}\0`) : value) as ArrayLike<unknown> | null;
      const count = typeof values === "object" ? values?.length : undefined;
      if (!values || typeof count !== "number") throw new TypeError(expected("an array", value, owner, name));
      if (count > length) throw new RangeError(`${owner}: \`${name}\` holds ${length} elements, but got ${count}.`);
      const staged = new Uint8Array(length * step);
      const stage = new Memory(staged, owner);
      for (let index = 0; index < count; index++) {
        element.write(stage, index * step, values[index], owner, `${name}[${index}]`);
      }
      Memory.bytesOf(memory).set(staged, offset);
    },
  };
}
