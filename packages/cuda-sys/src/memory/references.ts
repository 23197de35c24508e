// What pointer fields and pointer lists point to. It is recorded by the buffer that holds the pointer, so that every
// view of those bytes keeps it alive, and is checked again before C can follow the pointer.
import { byteLengthOf, type TypedArray } from "./typed-arrays.js";

export interface Reference {
  address: bigint;
  /** The field or element, for messages. */
  label: string;
  /** The memory pointed to, and its size when the pointer was set. */
  view?: TypedArray;
  size?: number;
  /** The same as `view`, if that memory is a struct or a list and so may hold pointers itself. */
  holder?: Uint8Array;
  callback?: { readonly disposed: boolean };
}

const byBuffer = new WeakMap<ArrayBufferLike, Map<number, Reference>>();

/** Records what the pointer at `offset` points to, or forgets it. */
export function setReference(holder: Uint8Array, offset: number, reference: Reference | undefined): void {
  let references = byBuffer.get(holder.buffer);
  if (!reference) {
    references?.delete(holder.byteOffset + offset);
    return;
  }
  if (!references) {
    references = new Map();
    byBuffer.set(holder.buffer, references);
  }
  references.set(holder.byteOffset + offset, reference);
}

/** The pointers in `holder`, by offset. One that was overwritten some other way, as in a union, is dropped. */
export function referencesIn(holder: Uint8Array): [offset: number, reference: Reference][] {
  const { buffer, byteOffset, length } = holder;
  const references = byBuffer.get(buffer);
  if (!references) return [];
  const data = new DataView(buffer);
  const found: [number, Reference][] = [];
  for (let offset = 0; offset + 8 <= length; offset += 8) {
    const reference = references.get(byteOffset + offset);
    if (!reference) continue;
    if (data.getBigUint64(byteOffset + offset, true) === reference.address) found.push([offset, reference]);
    else references.delete(byteOffset + offset);
  }
  return found;
}

/** Copies a struct, with what its pointers keep alive. */
export function copyStruct(target: Uint8Array, source: Uint8Array): void {
  const references = referencesIn(source);
  for (const [offset] of referencesIn(target)) setReference(target, offset, undefined);
  target.set(source);
  for (const [offset, reference] of references) setReference(target, offset, reference);
}

/** Throws if anything that `holder` leads to has gone. */
export function checkReferences(holder: Uint8Array, owner: string, name: string, seen?: Set<Uint8Array>): void {
  for (const [, { label, view, size = 0, holder: inner, callback }] of referencesIn(holder)) {
    if (callback?.disposed || (view && byteLengthOf(view) < size)) {
      const what = callback ? "a callback that was disposed" : "a buffer that was detached or shrunk";
      throw new TypeError(`${owner}: in \`${name}\`, ${label} points to ${what}. Set it again.`);
    }
    if (!inner || seen?.has(inner)) continue;
    seen ??= new Set();
    checkReferences(inner, owner, name, seen.add(inner));
  }
}
