import { isAnyArrayBuffer } from "node:util/types";

/** Ordinary JavaScript memory. */
export type HostData = ArrayBufferView | ArrayBufferLike;

type Getter<T> = (this: unknown) => T;

/** The built-in getters, since a subclass may have its own. */
function gettersOf(prototype: object) {
  const getter = <T>(key: PropertyKey) => Object.getOwnPropertyDescriptor(prototype, key)?.get as Getter<T>;
  return {
    buffer: getter<ArrayBufferLike>("buffer"),
    byteOffset: getter<number>("byteOffset"),
    byteLength: getter<number>("byteLength"),
    name: getter<string | undefined>(Symbol.toStringTag),
  };
}

const typedArray = gettersOf(Object.getPrototypeOf(Uint8Array.prototype));
const dataView = gettersOf(DataView.prototype);

/** @internal */
export function isTypedArray(value: unknown): value is NodeJS.TypedArray {
  return typedArray.name.call(value) !== undefined;
}

/** @internal Of a typed array. It is 0 for one that has lost its memory. */
export function byteLengthOf(array: ArrayBufferView): number {
  return typedArray.byteLength.call(array);
}

/** @internal Of a typed array. */
export function arrayBufferOf(array: ArrayBufferView): ArrayBufferLike {
  return typedArray.buffer.call(array);
}

function gone(doing: string, cause: unknown): TypeError {
  return new TypeError(`${doing}: the array was detached, moved or shrunk. Leave it alone until the copy has ended.`, {
    cause,
  });
}

/** @internal A range of ordinary memory, which its owner may move, shrink or detach at any time. */
export class HostBytes {
  private constructor(
    readonly buffer: ArrayBufferLike,
    readonly byteOffset: number,
    readonly byteLength: number,
  ) {}

  static find(doing: string, value: unknown): HostBytes | undefined {
    try {
      if (isTypedArray(value)) {
        const byteLength = byteLengthOf(value);
        // An array that has lost its memory looks empty, and copying nothing would hide the mistake. This throws.
        if (byteLength === 0) Uint8Array.prototype.at.call(value, 0);
        return new HostBytes(arrayBufferOf(value), typedArray.byteOffset.call(value), byteLength);
      }
      if (!ArrayBuffer.isView(value) && !isAnyArrayBuffer(value)) return undefined;
      const view = ArrayBuffer.isView(value) ? value : new DataView(value);
      return new HostBytes(dataView.buffer.call(view), dataView.byteOffset.call(view), dataView.byteLength.call(view));
    } catch (cause) {
      throw gone(doing, cause);
    }
  }

  /** `length` bytes from `offset`, if they are still there. */
  window(doing: string, offset: number, length: number): Uint8Array {
    try {
      return new Uint8Array(this.buffer, this.byteOffset + offset, length);
    } catch (cause) {
      throw gone(doing, cause);
    }
  }
}
