// Routes what C sends (native/inbox.h) to whoever holds the ticket.
import { addon, type NativeInbox, type Parcel, sharedInThread } from "../addon.js";
import { frame } from "../call/frame.js";

export interface Recipient {
  /** Something that was queued has arrived. `undefined` reports a call for `answer` on the wrong thread. */
  receive(parcel: Parcel | undefined): void;
  /** C is waiting, on this thread, for the result. */
  answer?(parcel: Parcel): bigint;
}

interface Inbox {
  readonly native: NativeInbox;
  readonly recipients: Map<number, Recipient>;
  readonly awaited: Set<number>;
  lastTicket: number;
}

let state: Inbox | undefined;

function receive(ticket: number, serial: number): void {
  const parcel = inbox().take(serial);
  try {
    opened().recipients.get(ticket)?.receive(parcel);
  } catch (error) {
    // Node-API would swallow it.
    process.nextTick(() => {
      throw error;
    });
  }
}

function open(): Inbox {
  const recipients = new Map<number, Recipient>();
  const native = addon().openInbox(receive, (ticket, parcel) => recipients.get(ticket)?.answer?.(parcel) ?? 0n);
  process.on("exit", native.armExitGuard);
  return { native, recipients, awaited: new Set(), lastTicket: 0 };
}

function opened(): Inbox {
  state ??= sharedInThread("cuda-sys inbox", open);
  return state;
}

export function inbox(): NativeInbox {
  return opened().native;
}

function answer(recipient: Recipient, parcel: Parcel): bigint {
  // The call in progress may point into the frame, and the callback may make calls of its own.
  const bytes = new Uint8Array(frame);
  const saved = bytes.slice();
  try {
    return recipient.answer?.(parcel) ?? 0n;
  } finally {
    bytes.set(saved);
  }
}

export function openTicket(recipient: Recipient): number {
  const ticket = ++opened().lastTicket;
  opened().recipients.set(ticket, {
    receive: (parcel) => recipient.receive(parcel),
    answer: (parcel) => answer(recipient, parcel),
  });
  return ticket;
}

/** Sets whether the process stays alive for a ticket. */
export function awaitTicket(ticket: number, wait: boolean): void {
  const { native, awaited } = opened();
  if (wait) awaited.add(ticket);
  else awaited.delete(ticket);
  native.keepProcessAlive(awaited.size > 0);
}

export function closeTicket(ticket: number): void {
  opened().recipients.delete(ticket);
  awaitTicket(ticket, false);
}
