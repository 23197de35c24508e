import type { ElementType, MemoryKind, Ticket } from "cuda-safe";
import type { CLASS_NAMES } from "./buffer-kind.js";

export interface BufferLabel<K extends MemoryKind, T extends ElementType> {
  readonly class: (typeof CLASS_NAMES)[K];
  readonly type: T;
  readonly length: number;
}

/** What a buffer's `share()` and `transfer()` give: plain data, which `open` of the same class takes on any thread. */
export interface BufferTicket<K extends MemoryKind = MemoryKind, T extends ElementType = ElementType>
  extends BufferLabel<K, T>,
    Pick<Ticket, "id"> {}
