// The JavaScript end of native/host/tickets.h: holds on their way from one thread to another.
import { nativeHost } from "./completion-queue.js";
import type { PendingRelease } from "./releases.js";
import { filledEntry } from "./shared-memory.js";

/** Moves a hold from this thread's list to the process's record, with a text that says what it is. Returns its id there. */
export function issueTicket(hold: PendingRelease, text: string): string {
  return nativeHost().issueTicket(hold.id, text);
}

/** Its text, unless there is no such ticket or it has been taken. */
export function readTicket(id: string): string | undefined {
  return nativeHost().readTicket(id);
}

/** Moves the hold to this thread's list. Only the first call in the process gets it. */
export function takeTicket(id: string): PendingRelease | undefined {
  return filledEntry((into) => nativeHost().takeTicket(into, id));
}

/** What every id of this process starts with, which tells one that was taken from one that never existed here. */
export function ticketPrefix(): string {
  return nativeHost().ticketPrefix();
}
