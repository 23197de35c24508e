// Turns what a pointer accepts into a typed array over the memory pointed to.
import { addon } from "../addon.js";
import { checkReferences, type Reference, withReferences } from "./references.js";
import { checkHandle, expected } from "./scalars.js";
import type { Struct, StructArray } from "./struct.js";
import { asTypedArray, byteLengthOf, bytesOfView, type TypedArray } from "./typed-arrays.js";

export type Bytes = ArrayBufferView | ArrayBufferLike;

/** What a C pointer to `T` takes. A bigint is an address. */
export type Pointer<T extends Struct = Struct> = T | StructArray<T> | Bytes | bigint | null;

/** What a pointer parameter or field points to. */
export interface Target {
  /** Of one element; 0 for `void`. */
  size: number;
  constant: boolean;
  /** `text` and `image` also take a string, and the last two an array. Only `text` has to hold a zero byte. */
  accepts: "bytes" | "text" | "image" | "strings" | "pointers";
  struct: string | undefined;
}

const anything: Target = { size: 0, constant: true, accepts: "bytes", struct: undefined };
const text: Target = { ...anything, accepts: "text" };

const contents = Symbol("bytes");

/** The base of structs and arrays of them. Its state is private, since a C field may have any name. */
export class Memory {
  readonly #bytes: Uint8Array;
  readonly #type: string;
  #data: DataView | undefined;

  constructor(bytes: Uint8Array, type: string) {
    this.#bytes = bytes;
    this.#type = type;
    // Deep equality sees own properties alone, and an own accessor for each field would make structs slow to build.
    (this as { [contents]?: Uint8Array })[contents] = bytes;
  }

  static is(value: unknown): value is Memory {
    return typeof value === "object" && value !== null && #bytes in value;
  }

  static bytesOf(memory: object): Uint8Array {
    return (memory as Memory).#bytes;
  }

  static typeOf(memory: Memory): string {
    return memory.#type;
  }

  static dataOf(memory: Memory): DataView {
    const bytes = memory.#bytes;
    memory.#data ??= new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    return memory.#data;
  }
}

class List {
  readonly #elements: unknown[];

  constructor(elements: unknown[]) {
    this.#elements = elements;
  }

  static elementsOf(value: unknown): unknown[] | undefined {
    return typeof value === "object" && value !== null && #elements in value ? value.#elements : undefined;
  }
}

/** A plain copy of an array. A hole ends it, and is refused later: a sparse array may claim any length. */
export function copyElements(array: unknown[]): unknown[] {
  const elements = [];
  for (let index = 0; index < array.length && (index === 0 || elements[index - 1] !== undefined); index++) {
    elements.push(array[index]);
  }
  return elements;
}

/** Reads an array's elements ahead of all checks, since its getters could run any code. Other values pass. */
export function snapshot<T>(value: T): T {
  return Array.isArray(value) ? (new List(copyElements(value)) as T) : value;
}

// Lists are cut from a shared slab, since a new ArrayBuffer takes a microsecond.
let slab = new BigUint64Array(0);
let slabUsed = 0;

function packList(elements: unknown[], target: Target, owner: string, name: string): Uint8Array {
  const element = target.accepts === "strings" ? text : anything;
  // One more, for the null that ends the lists which C reads up to one.
  const length = elements.length + 1;
  if (slabUsed + length > slab.length) [slab, slabUsed] = [new BigUint64Array(Math.max(length, 1024)), 0];
  const start = slabUsed;
  slabUsed += length;
  const references: [number, Reference][] = [];
  for (let index = 0; index < elements.length; index++) {
    const reference = refer(elements[index], element, owner, `${name}[${index}]`);
    slab[start + index] = reference.address;
    if (reference.view) references.push([8 * index, reference]);
  }
  return withReferences(new Uint8Array(slab.buffer, 8 * start, 8 * length), references);
}

function encodeText(value: string, owner: string, name: string): Uint8Array {
  const zero = value.indexOf("\0");
  if (zero < 0) return Buffer.from(`${value}\0`);
  throw new RangeError(`${owner}: \`${name}\` has a NUL character at index ${zero}, where C would take it to end.`);
}

function rejectPointer(value: unknown, { accepts, struct }: Target, owner: string, name: string): never {
  const first = {
    bytes: "",
    text: "a string, ",
    image: "a string of PTX, ",
    strings: "an array of strings, ",
    pointers: "an array of pointers, ",
  };
  const what = `${first[accepts]}a ${struct ?? "struct"}, a typed array or other buffer, a bigint address or null`;
  throw new TypeError(expected(what, List.elementsOf(value) ?? value, owner, name));
}

function checkBuffer(value: unknown, target: Target, owner: string, name: string): TypedArray {
  const view = asTypedArray(value);
  if (view === undefined) rejectPointer(value, target, owner, name);
  if (view === null) throw new TypeError(`${owner}: \`${name}\` is a detached buffer. Pass one that has its memory.`);
  const size = byteLengthOf(view);
  // An empty input is passed as null.
  if (size < target.size && (size > 0 || !target.constant)) {
    throw new RangeError(`${owner}: \`${name}\` needs at least ${target.size} bytes, but got ${size}.`);
  }
  if (target.accepts === "text" && !bytesOfView(view).includes(0)) {
    throw new RangeError(`${owner}: \`${name}\` has no zero byte to end it. Add one, or pass a string.`);
  }
  return view;
}

/** Checks any pointer but an address or null. An array must have gone through `snapshot`. */
export function checkPointer(value: unknown, target: Target, owner: string, name: string): TypedArray {
  if (ArrayBuffer.isView(value)) return checkBuffer(value, target, owner, name);
  if (typeof value === "string" && (target.accepts === "text" || target.accepts === "image")) {
    return encodeText(value, owner, name);
  }
  if (Memory.is(value)) {
    if (target.struct && target.struct !== Memory.typeOf(value)) rejectPointer(value, target, owner, name);
    const bytes = Memory.bytesOf(value);
    checkBuffer(bytes, target, owner, name);
    checkReferences(bytes, owner, name);
    return bytes;
  }
  const elements = List.elementsOf(value);
  return elements ? packList(elements, target, owner, name) : checkBuffer(value, target, owner, name);
}

/** Checks a struct that is passed by value. */
export function checkStruct(value: unknown, target: Target, owner: string, name: string): TypedArray {
  if (!Memory.is(value) || Memory.typeOf(value) !== target.struct) {
    throw new TypeError(expected(`a ${target.struct}`, value, owner, name));
  }
  return checkPointer(value, target, owner, name);
}

/** Checks a pointer that is stored in memory, and finds its address. */
export function refer(value: unknown, target: Target, owner: string, name: string): Reference {
  const label = `${owner}'s \`${name}\``;
  if (typeof value === "bigint" || value === null) return { address: checkHandle(value, owner, name), label };
  const view = checkPointer(value, target, owner, name);
  const holder = Memory.is(value) || List.elementsOf(value) ? (view as Uint8Array) : undefined;
  return { address: addon().addressOf(view), label, view, size: byteLengthOf(view), holder };
}

/** The bytes of a struct, an array of structs or any buffer. */
export function bytesFrom(value: unknown, owner: string, name: string): Uint8Array {
  if (!Memory.is(value) && asTypedArray(value) === undefined) {
    throw new TypeError(expected("a typed array, other buffer or struct", value, owner, name));
  }
  return bytesOfView(checkBuffer(Memory.is(value) ? Memory.bytesOf(value) : value, anything, owner, name));
}
