import { type BufferTicket, DeviceBuffer, ManagedBuffer, type OpenOptions, PinnedBuffer } from "cuda-memory";
import type { Buffer32 } from "./operand.js";

/** A ticket, with what its memory must hold. */
export interface Parcel {
  ticket: BufferTicket<Buffer32["kind"], "u32">;
  model: Uint32Array;
  shared: boolean;
}

/** A program's link to other threads. */
export interface Mail {
  send(parcel: Parcel): void;
  /** Undefined if nothing is on its way. */
  receive(): Promise<Parcel> | Parcel | undefined;
}

export function openParcel({ ticket }: Parcel, options: OpenOptions): Buffer32 {
  const Class = { DeviceBuffer, PinnedBuffer, ManagedBuffer }[ticket.class] as typeof DeviceBuffer;
  return Class.open(ticket as BufferTicket<"device", "u32">, options);
}

/** Shares or transfers a buffer. Its model is copied at the call, which is when the library fixes the contents. */
export async function makeParcel(buffer: Buffer32, contents: Uint32Array, shared: boolean): Promise<Parcel> {
  const model = contents.slice();
  // The ticket comes last. A Worker that is terminated while it serializes what follows a ticket would lose it.
  return { model, shared, ticket: await (shared ? buffer.share() : buffer.transfer()) };
}
