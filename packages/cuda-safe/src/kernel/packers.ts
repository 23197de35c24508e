// Checks one argument against its parameter's type, and stores it.

import type { ParameterType } from "../compiler/parameter-type.js";
import type { Memory } from "../memory/memory.js";
import type { TrackedHandle } from "../ordering/tracked-handle.js";
import type { OwnerRef } from "../ownership/resource.js";
import { CudaArray, MipmappedArray } from "../texture/array.js";
import { ArrayAccessor } from "../texture/texture.js";
import { describe } from "../values/describe.js";
import { elementSize } from "../values/element-type.js";
import { valuesOf } from "../values/half.js";
import { scalarError, scalarWriter } from "../values/scalar.js";
import { memoryFor, misaligned, type PointerType } from "./pointer-check.js";

/** Stores one argument, and returns the resource in it, if there is one. */
export type Packer = (value: unknown) => OwnerRef<TrackedHandle> | undefined;

type Of<Kind> = Extract<ParameterType, { kind: Kind }>;

export interface Slot {
  view: DataView;
  /** Such as "saxpy: argument 3 (x)". */
  what: string;
}

export function scalarPacker({ type }: Of<"scalar">, { view, what }: Slot): Packer {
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

export function vectorPacker({ type, lanes, text }: Of<"vector">, { view, what }: Slot): Packer {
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

export function pointerPacker(pointer: PointerType, { view, what }: Slot): Packer {
  return (value) => {
    const memory = memoryFor(what, pointer, value);
    view.setBigUint64(0, memory?.start ?? 0n, true);
    if ((view.getUint8(0) & (pointer.alignment - 1)) === 0) return memory?.ref;
    throw misaligned(what, pointer, memory as Memory);
  };
}
