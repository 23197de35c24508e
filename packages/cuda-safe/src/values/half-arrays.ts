// A Uint16Array may hold integers or the bits of either 16-bit float. For the arrays that we make, this knows which.
import { isUint16Array } from "node:util/types";
import type { ElementType } from "./element-type.js";
import { RangeSet } from "./range-set.js";

const TYPES = ["f16", "bf16", "u16"] as const;
type HeldType = (typeof TYPES)[number];

/** The ranges of one `ArrayBuffer` that were handed out as each type. */
interface Contents extends Partial<Record<HeldType, RangeSet>> {
  /** Whether a copy has put elements of another type into one of them. */
  overwritten?: true;
}

const buffers = new WeakMap<ArrayBufferLike, Contents>();
/** A view keeps its own type when the same memory is viewed as another. Its subarrays cannot be told apart. */
const views = new WeakMap<Uint16Array, HeldType>();

/** Notes that a new `array` holds `type`, and returns it. A `"view"` shares its `ArrayBuffer` with other views. */
export function recordType<A extends ArrayBufferView>(array: A, type: ElementType, origin?: "view"): A {
  if (type !== "f16" && type !== "bf16" && (type !== "u16" || origin !== "view")) return array;
  const { buffer, byteOffset, byteLength } = array;
  const contents = buffers.get(buffer) ?? {};
  contents[type] ??= new RangeSet();
  contents[type].add(byteOffset, byteOffset + byteLength);
  buffers.set(buffer, contents);
  if (origin === "view") views.set(array as ArrayBufferView as Uint16Array, type);
  return array;
}

/** The 16-bit float whose bits `array` is known to hold, or `"mixed"` if its memory has held several types. */
export function recordedHalfType(array: unknown): "f16" | "bf16" | "mixed" | undefined {
  if (!isUint16Array(array)) return undefined;
  const { buffer, byteOffset, byteLength } = array;
  const contents = buffers.get(buffer);
  if (!contents) return undefined;
  const own = views.get(array);
  const types = own ? [own] : TYPES.filter((type) => contents[type]?.contains(byteOffset, byteOffset + byteLength));
  if (types[0] === undefined || types[0] === "u16") return undefined;
  return types.length > 1 || contents.overwritten ? "mixed" : types[0];
}

/** Notes that elements of `type` are copied into `target`, after which what it was made for may no longer hold. */
export function recordCopy(target: unknown, type: ElementType | "mixed"): void {
  const recorded = recordedHalfType(target);
  if (recorded === undefined || recorded === type) return;
  (buffers.get((target as Uint16Array).buffer) as Contents).overwritten = true;
}
