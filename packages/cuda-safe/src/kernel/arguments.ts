// Checks a launch's arguments against the kernel's parameters, and lays them out for the driver.
import { addressOf } from "cuda-sys/host";
import { CudaArray, MipmappedArray } from "../array.js";
import { layoutSize, type StructLayout } from "../compiler/layout.js";
import type { ParameterType } from "../compiler/parameter-type.js";
import type { Claim } from "../core/resource.js";
import type { TrackedHandle, Use } from "../core/tracked.js";
import { Memory, serialOf } from "../memory/memory.js";
import { type MemoryLike, memoryOf } from "../memory/memory-like.js";
import { ArrayAccessor } from "../texture.js";
import { describe } from "../values/describe.js";
import { elementSize } from "../values/element-type.js";
import { valuesOf } from "../values/half.js";
import { scalarError, scalarWriter } from "../values/scalar.js";
import { memoryFor, misaligned } from "./pointer-check.js";
import { StructArgument } from "./struct-argument.js";

/** Stores one argument, and returns the claim of the resource in it, if there is one. */
type Packer = (value: unknown) => Claim<TrackedHandle> | undefined;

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
    return value.claim;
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

function pointerPacker(pointer: Of<"pointer">, { view, what }: Slot): Packer {
  const address = new BigUint64Array(view.buffer, view.byteOffset, 1);
  const { alignment } = pointer;
  return (value) => {
    const memory = memoryFor(what, pointer, value);
    if (memory === undefined) {
      address[0] = 0n;
      return undefined;
    }
    address[0] = memory.start;
    if ((view.getUint8(0) & (alignment - 1)) === 0) return memory.claim;
    throw misaligned(what, pointer, memory);
  };
}

/** Undefined for a struct whose size only the driver knows. */
const sizeOf = (type: ParameterType) => (type.kind === "opaque" ? type.size : layoutSize(type));

/** One parameter, and the use of the resource in its argument. A loop repeats most arguments, which are then in place. */
class Parameter implements Use {
  writes = false;
  claim: Claim<TrackedHandle> | undefined = undefined;
  /** Whether `handle` goes with the memory that is packed, and needs no other check while that is live. */
  settled = false;
  /** The number that was packed last, if it was one. */
  #number = Number.NaN;
  /** The serial and element type of the memory that was packed last, if it was memory. */
  #serial = 0;
  #type: unknown = undefined;

  constructor(
    public handle: TrackedHandle,
    readonly index: number,
    readonly writable: boolean,
    private readonly packer: Packer,
  ) {}

  take(value: unknown): void {
    if (typeof value === "number" && this.#isPacked(value)) return;
    const claim = this.#packedClaim(value);
    if (claim) this.claim = claim;
    else this.#packAnew(value);
  }

  /** Takes `value` if it is a number after a number, or the same memory, still live. Returns whether it did. */
  repeat(value: unknown): boolean {
    if (typeof value !== "number") return this.settled && this.#packedClaim(value)?.dead === false;
    if (this.#isPacked(value)) return true;
    if (Number.isNaN(this.#number)) return false;
    this.#packAnew(value);
    return true;
  }

  #isPacked(value: number): boolean {
    return value === this.#number && (value !== 0 || Object.is(value, this.#number));
  }

  /** The claim of `value`, if it is the memory that was packed last. */
  #packedClaim(value: unknown): Claim<TrackedHandle> | undefined {
    if (this.#serial === 0 || typeof value !== "object" || value === null) return undefined;
    const memory = (value as MemoryLike)[memoryOf];
    return memory?.[serialOf] === this.#serial && (value as MemoryLike).type === this.#type ? memory.claim : undefined;
  }

  #packAnew(value: unknown): void {
    this.#number = Number.NaN;
    this.#serial = 0;
    this.settled = false;
    this.claim = this.packer(value);
    if (typeof value === "number") this.#number = value;
    if (!(this.claim?.resource instanceof Memory)) return;
    this.#type = (value as MemoryLike).type;
    this.#serial = this.claim.resource[serialOf];
  }
}

export class ArgumentBlock {
  /** The `kernelParams` of the arguments that were packed last. */
  readonly table: bigint;
  readonly signature: string;
  readonly #name: string;
  readonly #parameters: Parameter[];
  readonly #module: TrackedHandle;
  /** One for each parameter that can take a resource, and then the module. A launch allocates nothing. */
  readonly #uses: Parameter[];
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
      return new Parameter(
        module,
        i,
        type.kind === "pointer" && !type.readOnly,
        this.#packer(type, { view, what }, layouts[i]),
      );
    });
    this.#module = module;
    const takesResource = (type: ParameterType) =>
      type.kind === "pointer" || (type.kind === "scalar" && type.type === "u64");
    this.#uses = [
      ...this.#parameters.filter((_, i) => takesResource(types[i])),
      new Parameter(module, -1, false, () => undefined),
    ];
  }

  #packer(type: ParameterType, slot: Slot, layout: StructLayout | undefined): Packer {
    if (type.kind === "scalar") return scalarPacker(type, slot);
    if (type.kind === "vector") return vectorPacker(type, slot);
    if (type.kind === "pointer") return pointerPacker(type, slot);
    const argument = new StructArgument(slot.what, layout?.text ?? type.text, slot.view, layout);
    this.#structs.push(argument);
    return (value) => argument.pack(value);
  }

  /** Packs `values`, and returns what the launch uses. Both hold until the next call. */
  pack(values: readonly unknown[]): readonly Use[] {
    try {
      return this.#pack(values);
    } catch (error) {
      for (const use of this.#uses) use.claim = undefined;
      for (const argument of this.#structs) argument.forget();
      throw error;
    }
  }

  #pack(values: readonly unknown[]): readonly Use[] {
    const parameters = this.#parameters;
    if (values.length !== parameters.length) {
      throw new TypeError(
        `${this.signature} takes ${parameters.length} arguments after the launch's options, but got ${values.length}.`,
      );
    }
    const pack = ++this.#packs;
    const uses = this.#uses;
    for (let i = 0; i < parameters.length; i++) parameters[i].take(values[i]);
    // Reading an argument can run the caller's getters, so what they could change is checked afterwards.
    if (pack !== this.#packs)
      throw new TypeError(`${this.#name}: it was launched again while its arguments were being read.`);
    for (let i = 0; i < uses.length - 1; i++) this.#settle(uses[i]);
    return this.#structs.length === 0 ? uses : this.#withStructUses();
  }

  #withStructUses(): Use[] {
    const uses: Use[] = [...this.#uses];
    for (const argument of this.#structs) {
      argument.addUses(this.#module.driver, uses);
      argument.forget();
    }
    return uses;
  }

  /**
   * The short way to pack, for a launch with the same memory as the last: `beginRepeat`, `repeat` for each argument,
   * then `endRepeat`. If any of them declines, `pack` has to do it. This one declines with 0, and
   * `repeat` declines every struct, whose resources are checked at each launch.
   */
  beginRepeat(count: number): number {
    return count === this.#parameters.length ? ++this.#packs : 0;
  }

  repeat(index: number, value: unknown): boolean {
    return this.#parameters[index].repeat(value);
  }

  /** What the launch uses, unless a getter of the caller's has launched this kernel since it was `begun`. */
  endRepeat(begun: number): readonly Use[] | undefined {
    return begun === this.#packs ? this.#uses : undefined;
  }

  #settle(use: Parameter): void {
    const { claim } = use;
    // A claim would keep its resource from being collected.
    use.claim = undefined;
    if (claim === undefined) {
      use.handle = this.#module;
      use.writes = false;
      return;
    }
    const handle = claim.dead ? claim.live(`${this.#name}: argument ${use.index + 1}`) : claim.handle;
    if (handle !== use.handle || handle.accessCanChange) {
      handle.checkUsable(this.#name, this.#module.driver, use.writable);
      use.handle = handle;
      use.writes = use.writable || handle.exclusive;
    }
    use.settled = !handle.accessCanChange;
  }
}
