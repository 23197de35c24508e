// Routes what C sends (native/inbox.h) to whoever holds the ticket.
import { addon, type NativeInbox, type Parcel } from "../addon.js";
import { frame } from "../call/frame.js";

export interface Recipient {
  /** Something that was queued has arrived. `undefined` reports a call for `answer` on the wrong thread. */
  receive(parcel: Parcel | undefined): void;
  /** C is waiting, on this thread, for the result. */
  answer?(parcel: Parcel): bigint;
}

const recipients = new Map<number, Recipient>();
const awaited = new Set<number>();
let lastTicket = 0;
let native: NativeInbox | undefined;

function receive(ticket: number, serial: number): void {
  const parcel = inbox().take(serial);
  try {
    recipients.get(ticket)?.receive(parcel);
  } catch (error) {
    // Node-API would swallow it.
    process.nextTick(() => {
      throw error;
    });
  }
}

function answer(ticket: number, parcel: Parcel): bigint {
  // The call in progress may point into the frame, and the callback may make calls of its own.
  const bytes = new Uint8Array(frame);
  const saved = bytes.slice();
  try {
    return recipients.get(ticket)?.answer?.(parcel) ?? 0n;
  } finally {
    bytes.set(saved);
  }
}

export function inbox(): NativeInbox {
  if (!native) {
    native = addon().openInbox(receive, answer);
    process.on("exit", native.armExitGuard);
  }
  return native;
}

export function openTicket(recipient: Recipient): number {
  recipients.set(++lastTicket, recipient);
  return lastTicket;
}

/** Sets whether the process stays alive for a ticket. */
export function awaitTicket(ticket: number, wait: boolean): void {
  if (wait) awaited.add(ticket);
  else awaited.delete(ticket);
  inbox().keepProcessAlive(awaited.size > 0);
}

export function closeTicket(ticket: number): void {
  recipients.delete(ticket);
  awaitTicket(ticket, false);
}
