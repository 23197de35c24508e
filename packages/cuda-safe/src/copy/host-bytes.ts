import { isAnyArrayBuffer, isDataView } from "node:util/types";

/** Ordinary JavaScript memory. */
export type HostData = ArrayBufferView | ArrayBufferLike;

const typedArrayPrototype = Object.getPrototypeOf(Uint8Array.prototype);

/** @internal A range of ordinary memory, which its owner may move, shrink or detach at any time. */
export class HostBytes {
  private constructor(
    readonly buffer: ArrayBufferLike,
    readonly byteOffset: number,
    readonly byteLength: number,
  ) {}

  static find(doing: string, value: unknown): HostBytes | undefined {
    let bytes: HostBytes;
    if (ArrayBuffer.isView(value)) {
      // The built-in getters, since a subclass may have its own.
      const prototype = isDataView(value) ? DataView.prototype : typedArrayPrototype;
      const [buffer, offset, length] = ["buffer", "byteOffset", "byteLength"].map((key) =>
        Reflect.get(prototype, key, value),
      );
      bytes = new HostBytes(buffer, offset, length);
    } else if (isAnyArrayBuffer(value)) {
      bytes = new HostBytes(value, 0, value.byteLength);
    } else {
      return undefined;
    }
    // A detached array looks empty, and copying nothing would hide the mistake.
    if (bytes.byteLength === 0) bytes.window(doing, 0, 0);
    return bytes;
  }

  /** `length` bytes from `offset`, if they are still there. */
  window(doing: string, offset: number, length: number): Uint8Array {
    try {
      return new Uint8Array(this.buffer, this.byteOffset + offset, length);
    } catch (cause) {
      throw new TypeError(`${doing}: the array was detached, moved or shrunk. It is lent until the copy settles.`, {
        cause,
      });
    }
  }
}
