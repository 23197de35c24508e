// Checks a launch's arguments against the kernel's parameters, and lays them out for the driver.

import { addressOf } from "cuda-sys/host";
import { layoutSize, type StructLayout } from "../compiler/layout.js";
import type { ParameterType } from "../compiler/parameter-type.js";
import type { Memory } from "../memory/memory.js";
import { type Access, reading, type TrackedHandle } from "../ordering/tracked-handle.js";
import type { OwnerRef } from "../ownership/resource.js";
import { CudaArray, MipmappedArray } from "../texture/array.js";
import { ArrayAccessor } from "../texture/texture.js";
import { describe } from "../values/describe.js";
import { elementSize } from "../values/element-type.js";
import { valuesOf } from "../values/half.js";
import { scalarError, scalarWriter } from "../values/scalar.js";
import { memoryFor, misaligned, type PointerType } from "./pointer-check.js";
import { StructArgument } from "./struct-argument.js";

/** Stores one argument, and returns the resource in it, if there is one. */
type Packer = (value: unknown) => OwnerRef<TrackedHandle> | undefined;

type Of<Kind> = Extract<ParameterType, { kind: Kind }>;

interface Slot {
  view: DataView;
  /** Such as "saxpy: argument 3 (x)". */
  what: string;
}

function scalarPacker({ type }: Of<"scalar">, { view, what }: Slot): Packer {
  const write = scalarWriter(type);
  return (value) => {
    if (write(view, 0, value)) return undefined;
    if (type === "u64" && (value instanceof CudaArray || value instanceof MipmappedArray))
      throw new TypeError(
        `${what} cannot take ${describe(value)}. Pass what createTexture or createSurface makes of it.`,
      );
    if (type !== "u64" || !(value instanceof ArrayAccessor)) throw scalarError(what, type, value);
    write(view, 0, value.held.raw);
    return value.ref;
  };
}

function vectorPacker({ type, lanes, text }: Of<"vector">, { view, what }: Slot): Packer {
  const write = scalarWriter(type);
  return (value) => {
    const values = valuesOf(what, value) as ArrayLike<unknown>;
    if (!(Array.isArray(value) || ArrayBuffer.isView(value)) || values.length !== lanes) {
      throw new TypeError(`${what} is \`${text}\`, but got ${describe(value)}. Pass an array of ${lanes} numbers.`);
    }
    for (let i = 0; i < lanes; i++) {
      if (!write(view, i * elementSize(type), values[i])) throw scalarError(`${what}, lane ${i},`, type, values[i]);
    }
    return undefined;
  };
}

/** Undefined for a struct whose size only the driver knows. */
const sizeOf = (type: ParameterType) => (type.kind === "opaque" ? type.size : layoutSize(type));

/** One parameter. Between packing and launching, it is also the access to the resource in its argument. */
class Parameter implements Access {
  writes = false;
  ref: OwnerRef<TrackedHandle> | undefined = undefined;
  /** The number that is packed, if it is one. Most repeat from launch to launch. */
  #number = Number.NaN;
  readonly #what: string;
  readonly #pointer: PointerType | undefined;
  readonly #packer: Packer | undefined;
  /** A pointer's slot, whole and as its lowest byte. */
  readonly #address: BigUint64Array;
  readonly #lowByte: Uint8Array;
  readonly #writable: boolean;

  /** Pointers need no packer, since they are packed here, where V8 can inline it. */
  constructor(
    public handle: TrackedHandle,
    private readonly index: number,
    { view, what }: Slot,
    how: PointerType | Packer,
  ) {
    this.#what = what;
    this.#pointer = typeof how === "function" ? undefined : how;
    this.#packer = typeof how === "function" ? how : undefined;
    this.#writable = this.#pointer?.readOnly === false;
    this.#address = new BigUint64Array(view.buffer, view.byteOffset, 1);
    this.#lowByte = new Uint8Array(view.buffer, view.byteOffset, 1);
  }

  pack(value: unknown): void {
    const pointer = this.#pointer;
    if (pointer !== undefined) {
      const memory = memoryFor(this.#what, pointer, value);
      this.#address[0] = memory === undefined ? 0n : memory.start;
      if ((this.#lowByte[0] & (pointer.alignment - 1)) !== 0) throw misaligned(this.#what, pointer, memory as Memory);
      this.ref = memory?.ref;
    } else if (typeof value !== "number" || value !== this.#number || value === 0) {
      this.#packOther(value);
    }
  }

  #packOther(value: unknown): void {
    this.#number = Number.NaN;
    this.ref = (this.#packer as Packer)(value);
    if (typeof value === "number") this.#number = value;
  }

  /** Checks the packed resource. Without one, this becomes a second read of `module`. */
  check(kernel: string, module: TrackedHandle): void {
    const { ref } = this;
    // Keeping it would keep its resource from being collected.
    this.ref = undefined;
    const handle =
      ref === undefined ? module : ref.dead ? ref.live(`${kernel}: argument ${this.index + 1}`) : ref.handle;
    if (handle.driver !== module.driver || handle.accessCanChange)
      handle.checkUsable(kernel, module.driver, this.#writable);
    this.handle = handle;
    this.writes = ref !== undefined && (this.#writable || handle.readsCountAsWrites);
  }
}

export class ArgumentBlock {
  /** The `kernelParams` of the arguments that were packed last. */
  readonly table: bigint;
  readonly signature: string;
  readonly #name: string;
  readonly #parameters: Parameter[];
  readonly #module: TrackedHandle;
  /** The parameters that can take a resource. */
  readonly #operands: Parameter[];
  /** Those and the module, kept so that a launch allocates nothing. */
  readonly #accesses: Access[];
  readonly #structs: StructArgument[] = [];
  /** Keeps the table alive when there are no parameters. */
  readonly #storage: BigUint64Array;
  #packs = 0;

  /** `sizes` are the driver's, and `layouts` the compiler's. */
  constructor(
    module: TrackedHandle,
    name: string,
    types: readonly ParameterType[],
    names: readonly string[] | undefined,
    sizes: readonly number[],
    layouts: readonly (StructLayout | undefined)[],
  ) {
    this.#name = name;
    this.signature = `${name}(${types.map(({ text }, i) => `${text} ${names?.[i] ?? ""}`.trim()).join(", ")})`;
    if (types.length !== sizes.length) {
      throw new TypeError(
        `${this.signature} has ${types.length} parameters, but the kernel in the image has ${sizes.length}.`,
      );
    }
    const words = sizes.map((size) => Math.ceil(size / 8));
    this.#storage = new BigUint64Array(new ArrayBuffer(8 * words.reduce((sum, count) => sum + count + 1, 1)));
    this.table = addressOf(this.#storage);
    let offset = 8 * sizes.length;
    this.#parameters = types.map((type, i) => {
      if ((sizeOf(type) ?? sizes[i]) !== sizes[i]) {
        throw new TypeError(
          `${name}: parameter ${i + 1} is declared \`${type.text}\` of ${sizeOf(type)} bytes, but has ${sizes[i]} in the image.`,
        );
      }
      const view = new DataView(this.#storage.buffer, offset, sizes[i]);
      this.#storage[i] = this.table + BigInt(offset);
      offset += 8 * words[i];
      const what = `${name}: argument ${i + 1}${names?.[i] ? ` (${names[i]})` : ""}`;
      return new Parameter(module, i, { view, what }, this.#packer(type, { view, what }, layouts[i]));
    });
    this.#module = module;
    const takesResource = (type: ParameterType) =>
      type.kind === "pointer" || (type.kind === "scalar" && type.type === "u64");
    this.#operands = this.#parameters.filter((_, i) => takesResource(types[i]));
    this.#accesses = [...this.#operands, reading(module)];
  }

  #packer(type: ParameterType, slot: Slot, layout: StructLayout | undefined): Packer | PointerType {
    if (type.kind === "scalar") return scalarPacker(type, slot);
    if (type.kind === "vector") return vectorPacker(type, slot);
    if (type.kind === "pointer") return type;
    const argument = new StructArgument(slot.what, layout?.text ?? type.text, slot.view, layout);
    this.#structs.push(argument);
    return (value) => argument.pack(value);
  }

  /** Packs `values`, and returns what the launch accesses. Both hold until the next call. */
  pack(values: readonly unknown[]): readonly Access[] {
    try {
      return this.#pack(values);
    } catch (error) {
      for (const operand of this.#operands) operand.ref = undefined;
      for (const argument of this.#structs) argument.forget();
      throw error;
    }
  }

  #pack(values: readonly unknown[]): readonly Access[] {
    const parameters = this.#parameters;
    if (values.length !== parameters.length) {
      throw new TypeError(
        `${this.signature} takes ${parameters.length} arguments after the launch's options, but got ${values.length}.`,
      );
    }
    const pack = ++this.#packs;
    const operands = this.#operands;
    for (let i = 0; i < parameters.length; i++) parameters[i].pack(values[i]);
    // Reading an argument can run the caller's getters, so what they could change is checked afterwards.
    if (pack !== this.#packs)
      throw new TypeError(`${this.#name}: it was launched again while its arguments were being read.`);
    for (let i = 0; i < operands.length; i++) operands[i].check(this.#name, this.#module);
    return this.#structs.length === 0 ? this.#accesses : this.#withStructAccesses();
  }

  #withStructAccesses(): Access[] {
    const accesses: Access[] = [...this.#accesses];
    for (const argument of this.#structs) {
      argument.addAccesses(this.#module.driver, accesses);
      argument.forget();
    }
    return accesses;
  }
}
