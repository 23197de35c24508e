// A ticket is plain data that names an entry of the process's record. Only the record is trusted.
import {
  dropHold,
  issueTicket,
  isTicketOfThisProcess,
  type PendingRelease,
  readTicket,
  takeTicket,
} from "cuda-sys/host";
import { withRelaxedCaptureMode } from "../ownership/capture-mode.js";
import { RefCounted } from "../ownership/ref-counted.js";
import type { MemoryKind } from "../ownership/statistics.js";
import { describe } from "../values/describe.js";
import type { CarriedMark } from "./carried-mark.js";

/** What a ticket shows. Its other fields are JSON values, such as a type and a length. */
export interface TicketLabel {
  /** The class whose `open` takes it. */
  readonly class: string;
}

/** What `share()` and `transfer()` give. It can be opened once, on any thread of this process. */
export interface Ticket extends TicketLabel {
  readonly id: string;
}

/** @internal What the record says of a ticket, as JSON. Raw values are decimal strings. */
export interface TicketRecord {
  label: TicketLabel;
  details: unknown;
  kind: MemoryKind;
  address: string;
  bytes: number;
  device: number;
  context: string;
  pool: string | undefined;
  shared: boolean;
  mark: CarriedMark | undefined;
}

/** A hold that no allocation has. Like any object, it is not freed inside a capture. */
class UnusedHold extends RefCounted {
  constructor(private readonly hold: PendingRelease) {
    super([]);
  }

  protected free(): boolean {
    withRelaxedCaptureMode("revoke a ticket", () => dropHold(this.hold));
    return true;
  }
}

const unread = new FinalizationRegistry<PendingRelease>((hold) => new UnusedHold(hold).release());

/**
 * @internal The hold stays this thread's until the id is first read, as by posting the ticket. Nobody could revoke a
 * ticket that was dropped before that, or whose Worker was terminated.
 */
export function createTicket(hold: PendingRelease, record: TicketRecord): Ticket {
  const text = JSON.stringify(record);
  let id: string | undefined;
  const ticket = {
    ...record.label,
    get id(): string {
      if (id !== undefined) return id;
      unread.unregister(hold);
      id = issueTicket(hold, text);
      return id;
    },
  };
  unread.register(ticket, hold, hold);
  return ticket;
}

function idOf(doing: string, value: unknown): string {
  const { id, class: name } = (value ?? {}) as Partial<Ticket>;
  if (typeof id !== "string" || typeof name !== "string") {
    const fix =
      value instanceof Promise ? "Await it first." : "Pass what `await x.share()` or `await x.transfer()` gave.";
    throw new TypeError(`${doing}: expected a ticket, but got ${describe(value)}. ${fix}`);
  }
  if (isTicketOfThisProcess(id)) return id;
  throw new TypeError(`${doing}: this ticket was not made by share() or transfer() in this run of this process.`);
}

/** @internal Undefined if the ticket has been opened or revoked. It may run the caller's getters. */
export function findTicket(doing: string, ticket: unknown): { id: string; record: TicketRecord } | undefined {
  const id = idOf(doing, ticket);
  const text = readTicket(id);
  if (text === undefined) return undefined;
  const record: TicketRecord = JSON.parse(text);
  for (const [key, made] of Object.entries(record.label)) {
    const shown = (ticket as Record<string, unknown>)[key];
    if (String(shown) === String(made)) continue;
    throw new TypeError(
      `${doing}: this ticket was edited. Its ${key} is ${describe(shown)}, but it was made with ${describe(made)}.`,
    );
  }
  return { id, record };
}

/** Lets go of the memory of a ticket that will not be opened. Returns false if it was already opened or revoked. */
export function revokeTicket(ticket: Ticket): boolean {
  const found = findTicket("revokeTicket", ticket);
  const hold = found && takeTicket(found.id);
  if (hold) new UnusedHold(hold).release();
  return hold !== undefined;
}
