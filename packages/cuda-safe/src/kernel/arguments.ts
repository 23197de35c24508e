// Checks a launch's arguments against the kernel's parameters, and lays them out for the driver.

import { addressOf, hasQueuedReleases, type PreparedLaunch } from "cuda-sys/host";
import { layoutSize, type StructLayout } from "../compiler/layout.js";
import type { ParameterType } from "../compiler/parameter-type.js";
import { type MemoryLike, wrappedMemory } from "../memory/memory-like.js";
import { type Dependencies, merge } from "../ordering/dependencies.js";
import { accessTo, resolveBuffer, type TrackedResource } from "../ordering/operands.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { allowsFastPath } from "../ordering/submit.js";
import { type Access, reading, type TrackedHandle } from "../ordering/tracked-handle.js";
import type { OwnerRef } from "../ownership/resource.js";
import type { ElementType } from "../values/element-type.js";
import { BOUNDS_ENTRY_WORDS, BOUNDS_HEADER_WORDS, BufferBounds } from "./buffer-bounds.js";
import { type Packer, pointerPacker, type Slot, scalarPacker, vectorPacker } from "./packers.js";
import { StructArgument } from "./struct-argument.js";

/** Undefined for a struct whose size only the driver knows. */
const sizeOf = (type: ParameterType) => (type.kind === "opaque" ? type.size : layoutSize(type));

class Parameter {
  /** The resource in its argument, from packing until the launch. */
  ref: OwnerRef<TrackedHandle> | undefined = undefined;
  /** The number that is packed, if it is one. */
  number = Number.NaN;
  readonly isPointer: boolean;
  readonly writes: boolean;
  readonly element: ElementType | null;
  readonly alignmentMask: number;

  /** `word` is the index of its slot in the block's storage. */
  constructor(
    type: ParameterType,
    readonly word: number,
    readonly what: string,
    private readonly packer: Packer,
  ) {
    const pointer = type.kind === "pointer" ? type : undefined;
    this.isPointer = pointer !== undefined;
    this.writes = pointer?.readOnly === false;
    this.element = pointer?.element ?? null;
    this.alignmentMask = (pointer?.alignment ?? 1) - 1;
  }

  pack(value: unknown): void {
    this.number = Number.NaN;
    this.ref = this.packer(value);
    if (typeof value === "number") this.number = value;
  }
}

/**
 * The arguments of one kernel's launch. After `pack` comes `tryFastLaunch` or `accesses`, and then `forget`. The fast
 * path makes few calls and no objects, which is what keeps a launch near C's time. Measure any change to it.
 * It compares flags with `true`, since V8 spends some ten instructions on the truthiness of a field.
 */
export class ArgumentBlock {
  /** The `kernelParams` of the arguments that were packed last. */
  readonly table: bigint;
  readonly signature: string;
  readonly bounds: BufferBounds;
  readonly #name: string;
  readonly #parameters: Parameter[];
  readonly #module: TrackedHandle;
  /** The parameters that can take a resource. */
  readonly #operands: Parameter[];
  readonly #structs: StructArgument[] = [];
  /** The table, the header of `bounds`, the values that the table points to, and the entries of `bounds`. */
  readonly #storage: BigUint64Array;
  readonly #bytes: Uint8Array;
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
    const valuesStart = sizes.length + BOUNDS_HEADER_WORDS;
    const valuesEnd = words.reduce((sum, count) => sum + count, valuesStart);
    const pointers = types.filter(({ kind }) => kind === "pointer").length;
    this.#storage = new BigUint64Array(new ArrayBuffer(8 * (valuesEnd + BOUNDS_ENTRY_WORDS * pointers)));
    this.bounds = new BufferBounds(
      this.#storage.subarray(sizes.length, valuesStart),
      this.#storage.subarray(valuesEnd),
    );
    this.#bytes = new Uint8Array(this.#storage.buffer);
    this.table = addressOf(this.#storage);
    let offset = 8 * valuesStart;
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
        type,
        view.byteOffset / 8,
        `${name}: argument ${i + 1}`,
        this.#packer(type, { view, what }, layouts[i]),
      );
    });
    this.#module = module;
    const takesResource = (type: ParameterType) =>
      type.kind === "pointer" || (type.kind === "scalar" && type.type === "u64");
    this.#operands = this.#parameters.filter((_, i) => takesResource(types[i]));
  }

  #packer(type: ParameterType, slot: Slot, layout: StructLayout | undefined): Packer {
    if (type.kind === "scalar") return scalarPacker(type, slot);
    if (type.kind === "vector") return vectorPacker(type, slot);
    if (type.kind === "pointer") return pointerPacker(type, slot);
    const argument = new StructArgument(slot.what, layout?.text ?? type.text, slot.view, layout);
    this.#structs.push(argument);
    return (value) => argument.pack(value);
  }

  /** This may run the caller's getters, so whatever those could change is checked afterwards. */
  pack(values: readonly unknown[]): void {
    const parameters = this.#parameters;
    if (values.length !== parameters.length) throw this.#wrongCount(values.length);
    const pack = ++this.#packs;
    for (let i = 0, pointers = 0; i < parameters.length; i++) {
      const parameter = parameters[i];
      let value = values[i];
      if (parameter.isPointer === true) {
        // Null, and an aligned buffer of exactly the right type, are stored here. The packer decides about anything else.
        if (value === null) {
          this.#storage[parameter.word] = 0n;
          this.bounds.set(pointers++, 0n, 0);
          parameter.ref = undefined;
          continue;
        }
        let memory = wrappedMemory(value);
        if (memory === undefined) {
          value = resolveBuffer(value);
          memory = wrappedMemory(value);
        }
        if (memory !== undefined) this.bounds.set(pointers++, memory.start, memory.byteLength);
        if (memory !== undefined && ((value as MemoryLike).type ?? parameter.element) === parameter.element) {
          this.#storage[parameter.word] = memory.start;
          parameter.ref = memory.ref;
          if ((this.#bytes[8 * parameter.word] & parameter.alignmentMask) === 0) continue;
        }
      } else if (
        typeof value === "number" &&
        value === parameter.number &&
        (value !== 0 || Object.is(value, parameter.number))
      ) {
        // Only for zero is `===` not enough, since it ignores the sign.
        continue;
      }
      parameter.pack(value);
    }
    if (pack !== this.#packs)
      throw new TypeError(`${this.#name}: it was launched again while its arguments were being read.`);
  }

  #wrongCount(count: number): TypeError {
    const wanted = this.#parameters.length;
    return new TypeError(`${this.signature} takes ${wanted} arguments after the launch's options, but got ${count}.`);
  }

  /** Does what `submit` would, if there is nothing to order or refuse, and returns the status. Otherwise it does nothing. */
  tryFastLaunch(stream: StreamHandle, launch: PreparedLaunch): number | undefined {
    const operands = this.#operands;
    const { history, driver } = this.#module;
    if (this.#structs.length > 0 || !allowsFastPath(stream, stream.openRun) || history.requiresSlowPath(stream, false))
      return undefined;
    let dependencies: Dependencies;
    for (let i = 0; i < operands.length; i++) {
      const { ref, writes } = operands[i];
      if (ref === undefined) continue;
      const { handle } = ref;
      if (ref.dead || handle.driver !== driver || handle.accessCanChange === true) return undefined;
      if (handle.history.needsOrdering(stream, writes === true || handle.readsCountAsWrites === true)) return undefined;
      if (handle.history.dependencies !== undefined) dependencies = merge(dependencies, handle.history.dependencies);
    }
    if (hasQueuedReleases()) return undefined;
    if (stream.openRun !== undefined) stream.endRun();
    const status = launch.launch(stream.raw);
    if (dependencies !== undefined) this.#carry(stream, dependencies);
    stream.takePosition();
    history.record(stream, false);
    for (let i = 0; i < operands.length; i++) {
      const operand = operands[i];
      if (operand.ref === undefined) continue;
      const { handle } = operand.ref;
      handle.history.record(stream, operand.writes === true || handle.readsCountAsWrites === true);
      operand.ref = undefined;
    }
    return status;
  }

  /** As `submit` does, but it leaves asking which of them have finished to the next wait or read. */
  #carry(stream: StreamHandle, dependencies: Dependencies): void {
    stream.dependencies = merge(stream.dependencies, dependencies);
    for (const { ref, writes } of this.#operands) {
      if (ref?.handle.holdsData && (writes || ref.handle.readsCountAsWrites))
        ref.handle.history.dependencies = dependencies;
    }
  }

  /** Checks the packed resources, and gives all that the launch uses. */
  accesses(): Access[] {
    const { driver } = this.#module;
    const accesses = [reading(this.#module)];
    for (const { ref, what, writes } of this.#operands) {
      if (ref) accesses.push(accessTo(what, driver, ref.resource as TrackedResource, writes));
    }
    for (const argument of this.#structs) argument.addAccesses(driver, accesses);
    return accesses;
  }

  /** Returns a function that puts back what is packed now, in case the kernel has been launched again meanwhile. */
  save(): () => void {
    const words = this.#storage.slice();
    return () => {
      this.#storage.set(words);
      for (const parameter of this.#parameters) parameter.number = Number.NaN;
    };
  }

  /** Drops the packed resources, which could not be collected otherwise. */
  forget(): void {
    for (const operand of this.#operands) operand.ref = undefined;
    for (const argument of this.#structs) argument.forget();
  }
}
