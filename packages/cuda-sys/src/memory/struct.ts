// Classes over the bytes of C structs and unions.
import { addon } from "../addon.js";
import type { Codec } from "./codecs.js";
import { type Bytes, bytesFrom, Memory } from "./pointer.js";
import { copyStruct } from "./references.js";
import { checkHandle, checkInteger, expected, show } from "./scalars.js";
import { isDetached, type TypedArray } from "./typed-arrays.js";

declare const description: unique symbol;

/** An instance of the C struct or union `Name`. */
export interface Struct<Name extends string = string, Fields = unknown> {
  readonly [description]: { name: Name; fields: Fields };
  /** A plain copy of the fields, with 64-bit values and addresses as decimal strings. */
  toJSON(): Record<string, unknown>;
}

/** What `new T(fields)` takes. Fields left out are zero. */
export type FieldsOf<T extends Struct> = T[typeof description]["fields"];

/** Structs side by side, as in a C array. */
export interface StructArray<T extends Struct = Struct> extends Iterable<T> {
  readonly [description]: { element: T };
  readonly length: number;
  /** A live view of one element. A negative index counts from the end; one out of range throws. */
  at(index: number): T;
  toJSON(): Record<string, unknown>[];
}

export interface StructClass<T extends Struct> {
  /** A zeroed struct with `fields` set, or a copy of another. */
  new (fields?: FieldsOf<T> | T): T;
  readonly prototype: T;
  readonly sizeof: number;
  readonly alignof: number;
  offsetof(field: keyof FieldsOf<T>): number;
  /** `length` zeroed structs, or one for each of `elements`. */
  array(lengthOrElements: number | readonly (FieldsOf<T> | T)[]): StructArray<T>;
  /** A struct over existing memory. The memory behind an address must stay valid while the struct is used. */
  view(bytesOrAddress: Bytes | Struct | StructArray | bigint, byteOffset?: number): T;
}

type Layout = Record<string, [offset: number, codec: Codec]>;
type Inspect = (value: unknown, options: object) => string;

const inspect = Symbol.for("nodejs.util.inspect.custom");

/** Given to a constructor in place of fields, to make it use the bytes that follow. */
const useBytes = Symbol();
type Constructor = new (fields?: unknown, bytes?: Uint8Array) => Memory;

// An ArrayBuffer is aligned to 8 bytes. Beyond that, only its address tells.
function misalignment(bytes: Uint8Array, alignment: number): number {
  return alignment <= 8 ? bytes.byteOffset % alignment : Number(addon().addressOf(bytes) % BigInt(alignment));
}

function allocate(size: number, alignment: number): Uint8Array {
  if (alignment <= 8) return new Uint8Array(new ArrayBuffer(size));
  const padded = new Uint8Array(size + alignment);
  const start = (alignment - misalignment(padded, alignment)) % alignment;
  return padded.subarray(start, start + size);
}

function printed(name: string, memory: Memory, depth: number, contents: () => string): string {
  if (isDetached(Memory.bytesOf(memory))) return `${name} <detached>`;
  return depth < 0 ? `[${name}]` : `${name} ${contents()}`;
}

function jsonOf(value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (ArrayBuffer.isView(value)) return Array.from<unknown, unknown>(value as TypedArray, jsonOf);
  return Memory.is(value) ? (value as unknown as Struct).toJSON() : value;
}

function checkAttached(memory: Memory): void {
  if (!isDetached(Memory.bytesOf(memory))) return;
  throw new TypeError(`${Memory.typeOf(memory)}.toJSON: its buffer is detached, so it has no fields to read.`);
}

class ArrayOfStructs extends Memory {
  readonly length: number;
  readonly #type: Constructor;
  readonly #size: number;

  constructor(type: Constructor, size: number, bytes: Uint8Array) {
    super(bytes, type.name);
    this.length = bytes.length / size;
    this.#type = type;
    this.#size = size;
    Object.freeze(this);
  }

  at(index: number): Memory {
    checkInteger(index, -this.length, this.length - 1, `${this.#type.name}[${this.length}].at`, "index");
    const start = (index < 0 ? index + this.length : index) * this.#size;
    return new this.#type(useBytes, Memory.bytesOf(this).subarray(start, start + this.#size));
  }

  *[Symbol.iterator](): Iterator<Memory> {
    for (let index = 0; index < this.length; index++) yield this.at(index);
  }

  toJSON(): unknown[] {
    checkAttached(this);
    return Array.from(this, jsonOf);
  }

  [inspect](depth: number, options: object, format: Inspect): string {
    return printed(`${this.#type.name}[${this.length}]`, this, depth, () => format([...this], { ...options, depth }));
  }
}

function viewBytes(source: unknown, byteOffset: unknown, size: number, alignment: number, owner: string): Uint8Array {
  const start = checkInteger(byteOffset, 0, Number.MAX_SAFE_INTEGER, owner, "byteOffset");
  let bytes: Uint8Array;
  let excess: number;
  if (typeof source === "bigint") {
    if (source === 0n) throw new RangeError(`${owner}: the address is null.`);
    const address = checkHandle(source, owner, "address") + BigInt(start);
    bytes = new Uint8Array(addon().borrowBytes(address, size));
    excess = Number(address % BigInt(alignment));
  } else {
    bytes = bytesFrom(source, owner, "bytesOrAddress").subarray(start, start + size);
    if (bytes.length < size) throw new RangeError(`${owner}: needs ${size} bytes, but got ${bytes.length}.`);
    excess = misalignment(bytes, alignment);
  }
  if (excess === 0) return bytes;
  throw new RangeError(`${owner}: the memory must be aligned to ${alignment} bytes, but is ${excess} past that.`);
}

/** Defines a struct's class. Its fields are set up on first use, which keeps importing a library cheap. */
export function struct<T extends Struct>(
  name: string,
  size: number,
  alignment: number,
  describe: () => Layout,
): StructClass<T> {
  let known: Map<string, Layout[string]> | undefined;

  function layout(): Map<string, Layout[string]> {
    if (known) return known;
    known = new Map(Object.entries(describe()));
    for (const [field, [offset, codec]] of known) {
      Object.defineProperty(Instance.prototype, field, {
        enumerable: true,
        get() {
          return codec.read(this, offset);
        },
        set(value) {
          codec.write(this, offset, value, name, field);
        },
      });
    }
    return known;
  }

  function fieldNamed(field: string): Layout[string] {
    const found = layout().get(field);
    if (found) return found;
    throw new TypeError(`${name} has no field ${show(field)}. It has ${[...layout().keys()].join(", ")}.`);
  }

  function fieldsOf(instance: Memory): [string, unknown][] {
    return [...layout()].map(([field, [offset, codec]]) => [field, codec.read(instance, offset)]);
  }

  function initialize(instance: Memory, fields: unknown): void {
    // By name, since two libraries may each have a class for one C type.
    if (Memory.is(fields) && Memory.typeOf(fields) === name && !(fields instanceof ArrayOfStructs)) {
      copyStruct(Memory.bytesOf(instance), Memory.bytesOf(fields));
      return;
    }
    if (Memory.is(fields) || Object.prototype.toString.call(fields) !== "[object Object]") {
      throw new TypeError(expected(`an object of fields or a ${name}`, fields, name, "fields"));
    }
    for (const [field, value] of Object.entries(fields as object)) {
      const [offset, codec] = fieldNamed(field);
      if (value !== undefined) codec.write(instance, offset, value, name, field);
    }
  }

  class Instance extends Memory {
    static readonly sizeof = size;
    static readonly alignof = alignment;

    constructor(fields?: unknown, bytes?: Uint8Array) {
      super(fields === useBytes && bytes ? bytes : allocate(size, alignment), name);
      layout();
      // So that a misspelled field is an error.
      Object.preventExtensions(this);
      if (fields !== useBytes && fields !== undefined) initialize(this, fields);
    }

    static offsetof(field: string): number {
      return fieldNamed(field)[0];
    }

    static array(source: unknown): ArrayOfStructs {
      const elements = Array.isArray(source) ? source : undefined;
      const length = checkInteger(elements?.length ?? source, 0, Math.floor(2 ** 31 / size), `${name}.array`, "length");
      const array = new ArrayOfStructs(Instance, size, allocate(length * size, alignment));
      elements?.forEach((fields, index) => {
        initialize(array.at(index), fields);
      });
      return array;
    }

    static view(source: unknown, byteOffset: unknown = 0): Instance {
      return new Instance(useBytes, viewBytes(source, byteOffset, size, alignment, `${name}.view`));
    }

    toJSON(): Record<string, unknown> {
      checkAttached(this);
      return Object.fromEntries(fieldsOf(this).map(([field, value]) => [field, jsonOf(value)]));
    }

    [inspect](depth: number, options: object, format: Inspect): string {
      return printed(name, this, depth, () => format(Object.fromEntries(fieldsOf(this)), { ...options, depth }));
    }
  }
  return Object.defineProperty(Instance, "name", { value: name }) as unknown as StructClass<T>;
}

/** A nested struct: a live view. Writing replaces all of it. */
export function structCodec<T extends Struct>(type: StructClass<T>): Codec {
  const Nested = type as unknown as Constructor;
  const part = (memory: Memory, offset: number) => Memory.bytesOf(memory).subarray(offset, offset + type.sizeof);
  return {
    read: (memory, offset) => new Nested(useBytes, part(memory, offset)),
    write(memory, offset, value, owner, name) {
      if (typeof value !== "object" || value === null) {
        throw new TypeError(expected(`a ${Nested.name} or an object of its fields`, value, owner, name));
      }
      copyStruct(part(memory, offset), Memory.bytesOf(new Nested(value)));
    },
  };
}

/** A fixed array of structs: a live view. Writing fewer elements zeroes the rest, as in a C initializer. */
export function structArrayCodec<T extends Struct>(type: StructClass<T>, length: number): Codec {
  const Element = type as unknown as Constructor;
  const size = length * type.sizeof;
  const part = (memory: Memory, offset: number) => Memory.bytesOf(memory).subarray(offset, offset + size);
  return {
    read: (memory, offset) => new ArrayOfStructs(Element, type.sizeof, part(memory, offset)),
    write(memory, offset, value, owner, name) {
      if (!Array.isArray(value) && !(Memory.is(value) && value instanceof ArrayOfStructs)) {
        throw new TypeError(expected(`an array of ${Element.name}`, value, owner, name));
      }
      const count = value.length;
      if (count > length) throw new RangeError(`${owner}: \`${name}\` holds ${length} elements, but got ${count}.`);
      const elements = Array.from({ length }, (_, index) => (index < count ? value.at(index) : {}));
      copyStruct(part(memory, offset), Memory.bytesOf(type.array(elements)));
    },
  };
}
