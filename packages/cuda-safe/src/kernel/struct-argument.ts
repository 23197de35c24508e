// A struct that a kernel takes by value, and the resources that it points to.

import type { StructLayout } from "../compiler/layout.js";
import { memoryAt } from "../memory/address-index.js";
import type { Memory } from "../memory/memory.js";
import { accessTo } from "../ordering/operands.js";
import type { Access } from "../ordering/tracked-handle.js";
import type { DriverContext } from "../ownership/driver-context.js";
import { describe } from "../values/describe.js";
import { checkLayout, type FlatLayout, flatten, type Leaf } from "./layout-check.js";
import { checkElements, misaligned } from "./pointer-check.js";
import { contentsOf, PackedStruct, type Reference } from "./struct.js";

export class StructArgument {
  readonly #bytes: Uint8Array;
  readonly #real: FlatLayout | undefined;
  /** The compiler's pointers and 64-bit numbers, by their offsets. */
  readonly #words = new Map<number, Leaf["element"]>();
  /** The descriptions that were found to be right. */
  readonly #checked = new WeakSet<StructLayout>();
  #references: readonly Reference[] = [];

  /** `what` is such as "step: argument 1 (params)", and `real` is the compiler's layout where that is known. */
  constructor(
    private readonly what: string,
    private readonly text: string,
    private readonly view: DataView,
    real: StructLayout | undefined,
  ) {
    this.#bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    this.#real = real?.size === view.byteLength ? flatten(real) : undefined;
    for (const { offset, end, element } of this.#real?.leaves ?? []) {
      if (element.kind !== "pointer" && !element.type.endsWith("64")) continue;
      for (let at = offset; at < end; at += 8) this.#words.set(at, element);
    }
  }

  pack(value: unknown): undefined {
    const { what, text } = this;
    if (!(value instanceof PackedStruct)) {
      // A ready image has only the name of a type, which does not tell an enum from a struct.
      const ifEnum =
        typeof value === "number" ? ' If it is an enum, declare the types, as in kernel(name, ["i32"]).' : "";
      throw new TypeError(
        `${what} is \`${text}\`, but got ${describe(value)}. Describe it with struct(), and pass what pack() returns.${ifEnum}`,
      );
    }
    const packed = value.bytes;
    if (packed.length !== this.#bytes.length) {
      throw new RangeError(
        `${what} is \`${text}\` of ${this.#bytes.length} bytes, but the packed struct has ${packed.length}.`,
      );
    }
    const contents = contentsOf(value);
    if (this.#real && contents && !this.#checked.has(contents.layout)) {
      checkLayout(`${what} is \`${text}\``, contents.layout, this.#real);
      this.#checked.add(contents.layout);
    }
    this.#bytes.set(packed);
    this.#references = contents?.references ?? [];
  }

  /** Adds an access for each resource that the last struct points to. It runs none of the caller's code. */
  addAccesses(driver: DriverContext, accesses: Access[]): void {
    for (const reference of this.#references) {
      const access = this.#access(driver, reference);
      if (access) accesses.push(access);
    }
  }

  /** Forgets the last struct's resources, which could not be collected otherwise. */
  forget(): void {
    this.#references = [];
  }

  #access(driver: DriverContext, reference: Reference): Access | undefined {
    const { offset, path, field, buffer } = reference;
    const what = `${this.what}, field ${path}`;
    if (field === "handle") return accessTo(what, driver, reference.resource, false);
    const real = this.#words.get(offset);
    if (field === "integer" && real && real.kind !== "pointer") return undefined;
    // The caller may have changed the bytes since they were packed.
    const address = this.view.getBigUint64(offset, true);
    const unchanged = address === reference.address;
    const packed = reference.resource as Memory;
    // A bare address stays valid while its allocation has any owner.
    const hasOtherOwner = packed.disposed && packed.held.generation === reference.generation;
    const memory = unchanged ? (hasOtherOwner && memoryAt(address)) || packed : memoryAt(address);
    if (!memory) return undefined;
    if (real?.kind !== "pointer") return accessTo(what, driver, memory, field !== "constPointer");
    if (buffer && unchanged) {
      checkElements(what, real, buffer.value, buffer.type);
      if ((this.view.getUint8(offset) & (real.alignment - 1)) !== 0) throw misaligned(what, real, memory);
    }
    return accessTo(what, driver, memory, !real.readOnly);
  }
}
