// Facts about buffers, read with the engine's own getters: a subclass or an own property cannot lie to those,
// and they run no code of the user's.

// Spelled out, so that the published declarations need none of Node's.
export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

const prototype = Object.getPrototypeOf(Uint8Array.prototype);
const getter = (from: object, key: PropertyKey) => Object.getOwnPropertyDescriptor(from, key)?.get as () => never;

const kind = getter(prototype, Symbol.toStringTag);
const length = getter(prototype, "length");
const byteLength = getter(prototype, "byteLength");
const { at } = prototype;
const { isAnyArrayBuffer } = process.getBuiltinModule("node:util").types;

/** Such as `"Int32Array"`; `undefined` for anything that is not a typed array. */
export const typedArrayKind = (value: unknown): string | undefined => kind.call(value);
export const lengthOf = (view: unknown): number => length.call(view);
export const byteLengthOf = (view: TypedArray): number => byteLength.call(view);

/** Whether the array's buffer was detached, or shrunk so that the array no longer fits. */
export function isDetached(view: TypedArray): boolean {
  if (byteLengthOf(view) > 0) return false;
  try {
    at.call(view, 0);
    return false;
  } catch {
    return true;
  }
}

/** The bytes of a typed array or DataView. */
export function bytesOfView(view: ArrayBufferView): Uint8Array {
  const from = typedArrayKind(view) ? prototype : DataView.prototype;
  const [buffer, offset, size] = ["buffer", "byteOffset", "byteLength"].map((key) => getter(from, key).call(view));
  return new Uint8Array(buffer as ArrayBuffer, offset, size);
}

/** Any buffer or view as a typed array; `null` if it is detached, and `undefined` if it is something else. */
export function asTypedArray(value: unknown): TypedArray | null | undefined {
  if (typedArrayKind(value)) return isDetached(value as TypedArray) ? null : (value as TypedArray);
  try {
    if (ArrayBuffer.isView(value)) return bytesOfView(value);
    return isAnyArrayBuffer(value) ? new Uint8Array(value as ArrayBuffer) : undefined;
  } catch {
    return null;
  }
}
