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

type Placed = [offset: number, reference: Reference];

const byBuffer = new WeakMap<ArrayBufferLike, { data: DataView; references: Map<number, Reference> }>();
const fixed = Symbol();

/** Records all the pointers of a list that nothing else can see or change. */
export function withReferences(list: Uint8Array, references: Placed[]): Uint8Array {
  (list as Uint8Array & { [fixed]: Placed[] })[fixed] = references;
  return list;
}

export const isList = (view: TypedArray): view is Uint8Array => Object.hasOwn(view, fixed);

/** Records what the pointer at `offset` points to, or forgets it. */
export function setReference({ buffer, byteOffset }: Uint8Array, offset: number, reference?: Reference): void {
  let record = byBuffer.get(buffer);
  if (!reference) {
    record?.references.delete(byteOffset + offset);
    return;
  }
  if (!record) {
    record = { data: new DataView(buffer), references: new Map() };
    byBuffer.set(buffer, record);
  }
  record.references.set(byteOffset + offset, reference);
}

/** The pointers in `holder`, by offset. One that was overwritten some other way, as in a union, is dropped. */
export function referencesIn(holder: Uint8Array & { [fixed]?: Placed[] }): Placed[] {
  if (holder[fixed]) return holder[fixed];
  const record = byBuffer.get(holder.buffer);
  const found: Placed[] = [];
  if (!record) return found;
  const { data, references } = record;
  const start = holder.byteOffset;
  const last = start + holder.length - 8;
  const visit = (reference: Reference | undefined, at: number) => {
    if (!reference || at < start || at > last) return;
    if (data.getBigUint64(at, true) === reference.address) found.push([at - start, reference]);
    else references.delete(at);
  };
  // For one element of a long array, looking up its own offsets is faster.
  if (8 * references.size <= holder.length) references.forEach(visit);
  else for (let at = start; at <= last; at += 8) visit(references.get(at), at);
  return found;
}

/** Copies a struct, with what its pointers keep alive. */
export function copyStruct(target: Uint8Array, source: Uint8Array): void {
  const references = referencesIn(source);
  for (const [offset] of referencesIn(target)) setReference(target, offset);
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
