import { describe } from "./describe.js";

interface Arrays {
  i8: Int8Array;
  u8: Uint8Array;
  i16: Int16Array;
  u16: Uint16Array;
  i32: Int32Array;
  u32: Uint32Array;
  i64: BigInt64Array;
  u64: BigUint64Array;
  f16: Uint16Array;
  bf16: Uint16Array;
  f32: Float32Array;
  f64: Float64Array;
}

/** What a buffer's elements are. */
export type ElementType = keyof Arrays;

/** The typed array that holds elements of `T`. For `f16` and `bf16` it holds their bits. */
export type ArrayOf<T extends ElementType> = Arrays[T];

/** An array that this library made, which therefore has no `SharedArrayBuffer` under it. */
export type NewArrayOf<T extends ElementType> = { [Type in ElementType]: ReturnType<Arrays[Type]["slice"]> }[T] &
  ArrayOf<T>;

/** The JavaScript values that one element of `T` is given as. */
export type ScalarOf<T extends ElementType> = T extends "i64" | "u64" ? number | bigint : number;

export interface ArrayConstructorOf<T extends ElementType> {
  new (length: number): ArrayOf<T>;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): ArrayOf<T>;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

const constructors: { [T in ElementType]: ArrayConstructorOf<T> } = {
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  f32: Float32Array,
  f64: Float64Array,
};

export const ELEMENT_TYPES: readonly ElementType[] = Object.freeze(Object.keys(constructors) as ElementType[]);

const known: ReadonlySet<unknown> = new Set(ELEMENT_TYPES);

export function isElementType(value: unknown): value is ElementType {
  return known.has(value);
}

/** Returns `value` if it names an element type, and throws otherwise. */
export function parseElementType(value: unknown): ElementType {
  if (isElementType(value)) return value;
  const choices = ELEMENT_TYPES.map((type) => `"${type}"`).join(", ");
  throw new TypeError(`${describe(value)} is not an element type. Use one of ${choices}.`);
}

/** The bytes that one element takes. */
export function elementSize(type: ElementType): number {
  return constructors[type].BYTES_PER_ELEMENT;
}

export function arrayConstructor<T extends ElementType>(type: T): ArrayConstructorOf<T> {
  return constructors[type];
}
