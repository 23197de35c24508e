// A copy of all the memory that a call's arguments lead to, in one block that another thread can own.
import { isList, referencesIn } from "../memory/references.js";
import { bytesOfView, type TypedArray } from "../memory/typed-arrays.js";

/** The strictest that any struct needs. The addon aligns the whole block to it. */
const alignment = 128;

interface Block {
  source: Uint8Array;
  start: number;
  end: number;
  holdsPointers: boolean;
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
    this.#blocks.set(view, { source, start, end: start + source.length, holdsPointers: references.length > 0 });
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

  /** Copies back the buffers that the call changed. Returns false if one of them has gone. */
  unpack(returned: Uint8Array): boolean {
    let complete = true;
    for (const { source, start, end, holdsPointers } of this.#blocks.values()) {
      const [before, after] = [this.#sent.subarray(start, end), returned.subarray(start, end)];
      if (Buffer.compare(before, after) === 0) continue;
      if (source.length < after.length) complete = false;
      else if (!holdsPointers) source.set(after);
      // Its pointers were replaced by offsets, which must not come back.
      else for (let at = 0; at < after.length; at++) if (after[at] !== before[at]) source[at] = after[at];
    }
    return complete;
  }
}
