import { isAnyArrayBuffer } from "node:util/types";
import { arrayOf, type Layout, layoutSize, type StructLayout } from "../compiler/layout.js";
import { declaredType } from "../compiler/parameter-type.js";
import { memoryAt } from "../memory/address-index.js";
import type { Memory } from "../memory/memory.js";
import type { MemoryLike } from "../memory/memory-like.js";
import { resolveBuffer } from "../ordering/operands.js";
import { ArrayAccessor } from "../texture/texture.js";
import { describe, packageCopy, THIS_COPY } from "../values/describe.js";
import type { ElementType } from "../values/element-type.js";
import { valuesOf } from "../values/half.js";
import { readScalar, type ScalarType, scalarError, scalarSize, scalarWriter } from "../values/scalar.js";
import { type Lanes, type VectorInput, type VectorType, vectorAlignment } from "../values/vector.js";
import { checkLayout, flatten } from "./layout-check.js";
import { memoryFor, misaligned, type PointerType } from "./pointer-check.js";
import type { DeclaredArgument } from "./source-types.js";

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
    ? DeclaredArgument<T>
    : T extends Pointer
      ? DeclaredArgument<T> | bigint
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

/** A struct's bytes, ready to be a kernel's argument. A launch orders and checks what they point to. */
export class PackedStruct {
  constructor(readonly bytes: Uint8Array) {}

  get [Symbol.toStringTag](): string {
    return "PackedStruct";
  }

  /** @internal */
  get [packageCopy](): symbol {
    return THIS_COPY;
  }
}

/** @internal A resource whose address or handle is in a packed struct. */
export interface Reference {
  offset: number;
  path: string;
  resource: Memory | ArrayAccessor;
  address: bigint;
  /** What the field is taken for. An `"integer"` counts only if it is a pointer in C. */
  field: "pointer" | "constPointer" | "integer" | "handle";
  /** For a bare address: its allocation's generation when it was packed. */
  generation?: number;
  /** Set where a buffer was given, and not a bare address. */
  buffer?: { value: unknown; type: MemoryLike["type"] };
}

interface Contents {
  layout: StructLayout;
  references: Reference[];
}

const contents = new WeakMap<PackedStruct, Contents>();

/** @internal Undefined for one that was made from bytes alone. */
export const contentsOf = (packed: PackedStruct): Contents | undefined => contents.get(packed);

/** The struct that is being packed. */
interface Target {
  view: DataView;
  references: Reference[];
}

interface Codec {
  layout: Layout;
  alignment: number;
  write(target: Target, offset: number, value: unknown, path: string): void;
  read(view: DataView, offset: number): unknown;
}

const MAX_SIZE = 2 ** 31 - 1;
const codecs = new WeakMap<object, Codec>();

function scalarCodec(layout: Layout, type: ScalarType): Codec {
  const write = scalarWriter(type);
  return {
    layout,
    alignment: scalarSize(type),
    write({ view }, offset, value, path) {
      if (!write(view, offset, value)) throw scalarError(`pack: ${path}`, type, value);
    },
    read: (view, offset) => readScalar(type, view, offset),
  };
}

/** For 64 bits that may be given as an address. */
function addressCodec(layout: Layout, type: "i64" | "u64", field: Reference["field"]): Codec {
  const number = scalarCodec(layout, type);
  return {
    ...number,
    write(target, offset, value, path) {
      number.write(target, offset, value, path);
      const resource = typeof value === "bigint" && value > 0n && memoryAt(value);
      if (!resource) return;
      // A number that lies in a buffer whose address the caller has asked for is no coincidence.
      const { addressKnown, generation } = resource.held;
      const isAddress = field === "integer" && addressKnown;
      target.references.push({
        offset,
        path,
        resource,
        address: value,
        field: isAddress ? "pointer" : field,
        generation,
      });
    },
  };
}

function u64Codec(layout: Layout): Codec {
  const number = addressCodec(layout, "u64", "integer");
  return {
    ...number,
    write(target, offset, value, path) {
      if (!(value instanceof ArrayAccessor)) return number.write(target, offset, value, path);
      const address = value.live(`pack: ${path}`).raw;
      target.view.setBigUint64(offset, address, true);
      target.references.push({ offset, path, resource: value, address, field: "handle" });
    },
  };
}

function pointerCodec(pointer: PointerType): Codec {
  const field = pointer.readOnly ? "constPointer" : "pointer";
  const bare = addressCodec(pointer, "u64", field);
  return {
    ...bare,
    write(target, offset, given, path) {
      if (typeof given === "bigint") return bare.write(target, offset, given, path);
      const value = resolveBuffer(given);
      const what = `pack: ${path}`;
      const resource = memoryFor(what, pointer, value);
      if (!resource) return;
      resource.live(what);
      const address = resource.start;
      if (address % BigInt(pointer.alignment) !== 0n) throw misaligned(what, pointer, resource);
      target.view.setBigUint64(offset, address, true);
      const buffer = { value, type: (value as MemoryLike).type };
      target.references.push({ offset, path, resource, address, field, buffer });
    },
  };
}

function arrayCodec(item: Codec, length: number): Codec {
  const stride = layoutSize(item.layout);
  return {
    layout: arrayOf(item.layout, length),
    alignment: item.alignment,
    write(target, offset, value, path) {
      const items = valuesOf(`pack: ${path}`, value) as ArrayLike<unknown> | null;
      if (typeof items !== "object" || typeof items?.length !== "number") {
        throw new TypeError(`pack: ${path} must be an array of ${length} values, but got ${describe(value)}.`);
      }
      if (items.length !== length) {
        throw new RangeError(`pack: ${path} must have ${length} values, but has ${items.length}.`);
      }
      for (let i = 0; i < length; i++) item.write(target, offset + i * stride, items[i], `${path}[${i}]`);
    },
    read: (view, offset) => Array.from({ length }, (_, i) => item.read(view, offset + i * stride)),
  };
}

function namedCodec(name: string): Codec | undefined {
  const layout = declaredType(name);
  if (layout === undefined || layout.kind === "opaque") return undefined;
  if (layout.kind === "pointer") return pointerCodec(layout);
  const { type } = layout;
  if (layout.kind === "vector") {
    const lanes = arrayCodec(namedCodec(type) as Codec, layout.lanes);
    return { ...lanes, layout, alignment: vectorAlignment(layout.type, layout.lanes) };
  }
  if (type === "u64") return u64Codec(layout);
  return type === "i64" ? addressCodec(layout, type, "integer") : scalarCodec(layout, type);
}

function fieldCodec(name: string, type: unknown): Codec {
  if (Array.isArray(type) && type.length === 2) {
    if (!Number.isSafeInteger(type[1]) || type[1] < 1) {
      throw new RangeError(`struct: the length of ${name} must be a positive integer, but got ${describe(type[1])}.`);
    }
    return arrayCodec(fieldCodec(name, type[0]), type[1]);
  }
  const codec = typeof type === "string" ? namedCodec(type) : codecs.get(type as object);
  if (codec) return codec;
  throw new TypeError(
    `struct: ${describe(type)} is not a type for the field ${name}. Use an element type ("f32"), "bool", ` +
      'a vector ("f32x4"), a pointer ("f32*"), another struct(), or an array (["f32", 8]).',
  );
}

type Members = Map<string, { offset: number; codec: Codec }>;

function writeMembers(members: Members, target: Target, offset: number, value: unknown, path: string): void {
  const names = () => [...members.keys()].join(", ");
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new TypeError(`pack: ${path || "the value"} must be an object with ${names()}, but got ${describe(value)}.`);
  }
  const prefix = path && `${path}.`;
  for (const name of Object.keys(value)) {
    if (!members.has(name)) throw new TypeError(`pack: there is no field ${prefix}${name}. The fields are ${names()}.`);
  }
  for (const [name, member] of members) {
    member.codec.write(target, offset + member.offset, (value as Record<string, unknown>)[name], prefix + name);
  }
}

/** @internal */
export const structText = ({ fields }: AnyStructType) => `struct { ${Object.keys(fields).join(", ")} }`;

/** The layout of a C struct, made by `struct()`. */
export class StructType<Fields extends StructFields = StructFields> {
  readonly sizeof: number;
  readonly alignof: number;
  readonly fields: Fields;
  readonly #members: Members = new Map();
  readonly #layout: StructLayout;

  constructor(fields: Fields) {
    if (typeof fields !== "object" || fields === null || Array.isArray(fields)) {
      throw new TypeError(`struct: expected fields such as { dt: "f32" }, but got ${describe(fields)}.`);
    }
    let end = 0;
    let alignment = 1;
    for (const [name, type] of Object.entries(fields)) {
      // JavaScript moves such keys to the front, which would silently change the layout.
      if (/^\d+$/.test(name)) throw new TypeError(`struct: a field cannot be named ${name}. Use its name in C.`);
      const codec = fieldCodec(name, type);
      const offset = Math.ceil(end / codec.alignment) * codec.alignment;
      this.#members.set(name, { offset, codec });
      end = offset + layoutSize(codec.layout);
      alignment = Math.max(alignment, codec.alignment);
    }
    if (end > MAX_SIZE) throw new RangeError(`struct: the fields take ${end} bytes, and the limit is ${MAX_SIZE}.`);
    // In C++ an empty struct still takes one byte.
    this.sizeof = Math.max(1, Math.ceil(end / alignment) * alignment);
    this.alignof = alignment;
    this.fields = Object.freeze({ ...fields });
    const members = Array.from(this.#members, ([name, { offset, codec }]) => ({ name, offset, layout: codec.layout }));
    this.#layout = { kind: "struct", text: structText(this), size: this.sizeof, members };
    codecs.set(this, {
      layout: this.#layout,
      alignment,
      write: (target, offset, value, path) => this.#write(target, offset, value, path),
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
    const references: Reference[] = [];
    this.#write({ view: new DataView(bytes.buffer), references }, 0, fields, "");
    const packed = new PackedStruct(bytes);
    contents.set(packed, { layout: this.#layout, references });
    return packed;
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

  #write(target: Target, offset: number, value: unknown, path: string): void {
    if (value instanceof PackedStruct) this.#writePacked(target, offset, value, path);
    else writeMembers(this.#members, target, offset, value, path);
  }

  #writePacked({ view, references }: Target, offset: number, packed: PackedStruct, path: string): void {
    const what = `pack: ${path || "the struct"}`;
    if (packed.bytes.length !== this.sizeof) {
      throw new RangeError(`${what} takes ${this.sizeof} bytes, but got ${packed.bytes.length}.`);
    }
    const inner = contents.get(packed);
    if (inner && inner.layout !== this.#layout) {
      checkLayout(`${what} is \`${this.#layout.text}\``, inner.layout, flatten(this.#layout));
    }
    new Uint8Array(view.buffer).set(packed.bytes, offset);
    const prefix = path && `${path}.`;
    for (const reference of inner?.references ?? []) {
      references.push({ ...reference, offset: offset + reference.offset, path: prefix + reference.path });
    }
  }

  #read(view: DataView, start: number): unknown {
    const read = [...this.#members].map(([name, { offset, codec }]) => [name, codec.read(view, start + offset)]);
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
