import { isAnyArrayBuffer } from "node:util/types";
import { describe } from "./describe.js";
import { type ElementType, isElementType, type ScalarOf } from "./element-type.js";
import { readScalar, type ScalarType, scalarError, scalarSize, scalarWriter } from "./scalar.js";
import { type Lanes, parseVectorType, type VectorInput, type VectorType, vectorAlignment } from "./vector.js";

type Pointer = `${"" | "const "}${ScalarType | VectorType | "void"}*`;

/** What every result of `struct()` has, whatever its fields. */
export interface AnyStructType {
  readonly sizeof: number;
  readonly alignof: number;
  readonly fields: StructFields;
}

/** A scalar, a vector, a pointer, another struct, or `[type, length]` for a fixed array. */
export type FieldType = ScalarType | VectorType | Pointer | AnyStructType | readonly [FieldType, number];

export interface StructFields {
  readonly [name: string]: FieldType;
}

/** What `pack` takes for a field. */
export type FieldInput<T> = T extends "bool"
  ? boolean
  : T extends ElementType
    ? ScalarOf<T>
    : T extends Pointer
      ? bigint | null
      : T extends `${infer Element extends ElementType}x${infer Count}`
        ? VectorInput<Element, Count>
        : T extends readonly [infer Item, number]
          ? ArrayLike<FieldInput<Item>>
          : T extends { readonly fields: infer Fields }
            ? StructInput<Fields> | PackedStruct
            : never;

export type StructInput<Fields> = { readonly [Name in keyof Fields]: FieldInput<Fields[Name]> };

/** What `unpack` gives for a field. */
export type FieldOutput<T> = T extends "bool"
  ? boolean
  : T extends "i64" | "u64" | Pointer
    ? bigint
    : T extends ElementType
      ? number
      : T extends `${infer Element extends ElementType}x${infer Count}`
        ? Lanes<FieldOutput<Element>, Count>
        : T extends readonly [infer Item, number]
          ? FieldOutput<Item>[]
          : T extends { readonly fields: infer Fields }
            ? StructOutput<Fields>
            : never;

export type StructOutput<Fields> = { -readonly [Name in keyof Fields]: FieldOutput<Fields[Name]> };

/** A struct's bytes, ready to be a kernel's argument. */
export class PackedStruct {
  constructor(readonly bytes: Uint8Array) {}
}

interface Layout {
  size: number;
  alignment: number;
  write(view: DataView, offset: number, value: unknown, path: string): void;
  read(view: DataView, offset: number): unknown;
}

const MAX_SIZE = 2 ** 31 - 1;
const layouts = new WeakMap<object, Layout>();

function scalarLayout(type: ScalarType): Layout {
  const write = scalarWriter(type);
  return {
    size: scalarSize(type),
    alignment: scalarSize(type),
    write(view, offset, value, path) {
      if (!write(view, offset, value)) throw scalarError(`pack: ${path}`, type, value);
    },
    read: (view, offset) => readScalar(type, view, offset),
  };
}

function pointerLayout(): Layout {
  const address = scalarLayout("u64");
  return {
    ...address,
    write(view, offset, value, path) {
      if (value !== null && typeof value !== "bigint") {
        throw new TypeError(
          `pack: ${path} is a pointer, but got ${describe(value)}. ` +
            "Pass null or a buffer's `address`, and name that buffer in the launch's `reads` or `writes`.",
        );
      }
      address.write(view, offset, value ?? 0n, path);
    },
  };
}

function arrayLayout(item: Layout, length: number, alignment = item.alignment): Layout {
  return {
    size: item.size * length,
    alignment,
    write(view, offset, value, path) {
      const items = value as ArrayLike<unknown> | null;
      if (typeof items !== "object" || typeof items?.length !== "number") {
        throw new TypeError(`pack: ${path} must be an array of ${length} values, but got ${describe(value)}.`);
      }
      if (items.length !== length) {
        throw new RangeError(`pack: ${path} must have ${length} values, but has ${items.length}.`);
      }
      for (let i = 0; i < length; i++) item.write(view, offset + i * item.size, items[i], `${path}[${i}]`);
    },
    read: (view, offset) => Array.from({ length }, (_, i) => item.read(view, offset + i * item.size)),
  };
}

function namedLayout(type: string): Layout | undefined {
  if (type === "bool" || isElementType(type)) return scalarLayout(type);
  const pointee = /^(?:const )?(\w+)\*$/.exec(type)?.[1];
  if (pointee) return pointee === "void" || namedLayout(pointee) ? pointerLayout() : undefined;
  const vector = parseVectorType(type);
  return vector && arrayLayout(scalarLayout(vector.type), vector.lanes, vectorAlignment(vector.type, vector.lanes));
}

function fieldLayout(name: string, type: unknown): Layout {
  if (Array.isArray(type) && type.length === 2) {
    if (!Number.isSafeInteger(type[1]) || type[1] < 1) {
      throw new RangeError(`struct: the length of ${name} must be a positive integer, but got ${describe(type[1])}.`);
    }
    return arrayLayout(fieldLayout(name, type[0]), type[1]);
  }
  const layout = typeof type === "string" ? namedLayout(type) : layouts.get(type as object);
  if (layout) return layout;
  throw new TypeError(
    `struct: ${describe(type)} is not a type for the field ${name}. Use an element type ("f32"), "bool", ` +
      'a vector ("f32x4"), a pointer ("f32*"), another struct(), or an array (["f32", 8]).',
  );
}

type Members = Map<string, { offset: number; layout: Layout }>;

function writeMembers(members: Members, view: DataView, offset: number, value: unknown, path: string): void {
  const names = () => [...members.keys()].join(", ");
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new TypeError(`pack: ${path || "the value"} must be an object with ${names()}, but got ${describe(value)}.`);
  }
  const prefix = path && `${path}.`;
  for (const name of Object.keys(value)) {
    if (!members.has(name)) throw new TypeError(`pack: there is no field ${prefix}${name}. The fields are ${names()}.`);
  }
  for (const [name, member] of members) {
    member.layout.write(view, offset + member.offset, (value as Record<string, unknown>)[name], prefix + name);
  }
}

/** The layout of a C struct, made by `struct()`. */
export class StructType<Fields extends StructFields = StructFields> {
  readonly sizeof: number;
  readonly alignof: number;
  readonly fields: Fields;
  readonly #members: Members = new Map();

  constructor(fields: Fields) {
    if (typeof fields !== "object" || fields === null || Array.isArray(fields)) {
      throw new TypeError(`struct: expected fields such as { dt: "f32" }, but got ${describe(fields)}.`);
    }
    let end = 0;
    let alignment = 1;
    for (const [name, type] of Object.entries(fields)) {
      // JavaScript moves such keys to the front, which would silently change the layout.
      if (/^\d+$/.test(name)) throw new TypeError(`struct: a field cannot be named ${name}. Use its name in C.`);
      const layout = fieldLayout(name, type);
      const offset = Math.ceil(end / layout.alignment) * layout.alignment;
      this.#members.set(name, { offset, layout });
      end = offset + layout.size;
      alignment = Math.max(alignment, layout.alignment);
    }
    if (end > MAX_SIZE) throw new RangeError(`struct: the fields take ${end} bytes, and the limit is ${MAX_SIZE}.`);
    // In C++ an empty struct still takes one byte.
    this.sizeof = Math.max(1, Math.ceil(end / alignment) * alignment);
    this.alignof = alignment;
    this.fields = Object.freeze({ ...fields });
    layouts.set(this, {
      size: this.sizeof,
      alignment,
      write: (view, offset, value, path) => this.#write(view, offset, value, path),
      read: (view, offset) => this.#read(view, offset),
    });
    Object.freeze(this);
  }

  /** Where a field starts, in bytes. */
  offsetof(name: keyof Fields & string): number {
    const member = this.#members.get(name);
    if (member) return member.offset;
    const names = [...this.#members.keys()].join(", ");
    throw new TypeError(`offsetof: there is no field ${describe(name)}. The fields are ${names}.`);
  }

  /** Checks a value for every field and lays them out. Padding is zero. */
  pack(fields: StructInput<Fields>): PackedStruct {
    const bytes = new Uint8Array(this.sizeof);
    this.#write(new DataView(bytes.buffer), 0, fields, "");
    return new PackedStruct(bytes);
  }

  /** Reads the fields back from exactly `sizeof` bytes. */
  unpack(bytes: PackedStruct | ArrayBufferView | ArrayBufferLike): StructOutput<Fields> {
    const source = bytes instanceof PackedStruct ? bytes.bytes : isAnyArrayBuffer(bytes) ? new DataView(bytes) : bytes;
    if (!ArrayBuffer.isView(source)) {
      throw new TypeError(`unpack: expected a typed array, a buffer or a packed struct, but got ${describe(bytes)}.`);
    }
    if (source.byteLength !== this.sizeof) {
      throw new RangeError(`unpack: the struct takes ${this.sizeof} bytes, but got ${source.byteLength}.`);
    }
    return this.#read(new DataView(source.buffer, source.byteOffset, this.sizeof), 0) as StructOutput<Fields>;
  }

  #write(view: DataView, offset: number, value: unknown, path: string): void {
    if (!(value instanceof PackedStruct)) {
      writeMembers(this.#members, view, offset, value, path);
    } else if (value.bytes.length === this.sizeof) {
      new Uint8Array(view.buffer).set(value.bytes, offset);
    } else {
      throw new RangeError(`pack: ${path || "the struct"} takes ${this.sizeof} bytes, but got ${value.bytes.length}.`);
    }
  }

  #read(view: DataView, start: number): unknown {
    const read = [...this.#members].map(([name, { offset, layout }]) => [name, layout.read(view, start + offset)]);
    return Object.fromEntries(read);
  }
}

/**
 * Describes a C struct by its fields, in order, and lays it out as CUDA does.
 *
 * ```ts
 * const Params = struct({ dt: "f32", g: "f32x4" }); // sizeof 32, as float4 is aligned to 16
 * kernel.launch({ threads: n }, Params.pack({ dt: 0.01, g: [0, -9.8, 0, 0] }), bodies);
 * ```
 */
export function struct<const Fields extends StructFields>(fields: Fields): StructType<Fields> {
  return new StructType(fields);
}
