// A copy of all the memory that a call's arguments lead to, in one block that another thread can own.
import { isList, referencesIn } from "../memory/references.js";
import { bytesOfView, type TypedArray } from "../memory/typed-arrays.js";

/** The strictest that any struct needs. The addon aligns the whole block to it. */
const alignment = 128;

interface Block {
  source: Uint8Array;
  start: number;
  end: number;
}

const SMALLEST_MERGE = 256;

/**
 * Applies the call's changes alone, in whole elements of `unit` bytes. `source` may have other changes by now, and its
 * pointers were sent as offsets.
 */
function merge(source: Uint8Array, before: Uint8Array, after: Uint8Array, unit: number): void {
  if (Buffer.compare(source, before) === 0) {
    source.set(after);
  } else if (after.length <= SMALLEST_MERGE) {
    for (let at = 0; at < after.length; at++) {
      if (after[at] === before[at]) continue;
      const start = at - (at % unit);
      for (let byte = start; byte < start + unit; byte++) source[byte] = after[byte];
    }
  } else if (Buffer.compare(before, after) !== 0) {
    const half = Math.floor(after.length / unit / 2) * unit;
    merge(source.subarray(0, half), before.subarray(0, half), after.subarray(0, half), unit);
    merge(source.subarray(half), before.subarray(half), after.subarray(half), unit);
  }
}

export class Arena {
  readonly #blocks = new Map<TypedArray, Block>();
  /** Where the block holds a pointer into itself, and to where. */
  readonly #pointers = new Map<number, number>();
  #size: number;
  #sent = new Uint8Array();

  /** The first `headerSize` bytes are the caller's. */
  constructor(headerSize: number) {
    this.#size = headerSize;
  }

  /** Makes the word at `offset` point to a copy of `view`. */
  point(offset: number, view: TypedArray): void {
    const known = this.#blocks.get(view);
    const source = known?.source ?? bytesOfView(view);
    if (source.length === 0) return;
    const start = known?.start ?? Math.ceil(this.#size / alignment) * alignment;
    this.#pointers.set(offset, start);
    if (known) return;
    const references = referencesIn(isList(view) ? view : source).filter(([, reference]) => reference.view);
    this.#blocks.set(view, { source, start, end: start + source.length });
    this.#size = start + source.length;
    for (const [at, inner] of references) this.point(start + at, inner.view as TypedArray);
  }

  /** The block, and the offsets of the words to which its address must be added. */
  pack(header: Uint8Array): [bytes: Uint8Array, relocations: Float64Array] {
    this.#sent = new Uint8Array(this.#size);
    this.#sent.set(header);
    for (const { source, start } of this.#blocks.values()) this.#sent.set(source, start);
    const data = new DataView(this.#sent.buffer);
    for (const [offset, start] of this.#pointers) data.setBigUint64(offset, BigInt(start), true);
    return [this.#sent, Float64Array.from(this.#pointers.keys())];
  }

  /** Copies back the bytes that the call changed. Returns false if the buffer for some has gone. */
  unpack(returned: Uint8Array): boolean {
    let complete = true;
    for (const [view, { source, start, end }] of this.#blocks) {
      const [before, after] = [this.#sent.subarray(start, end), returned.subarray(start, end)];
      if (Buffer.compare(before, after) === 0) continue;
      if (source.length < after.length) complete = false;
      else merge(source.subarray(0, after.length), before, after, view.BYTES_PER_ELEMENT);
    }
    return complete;
  }
}
