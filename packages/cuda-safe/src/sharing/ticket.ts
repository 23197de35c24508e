// A ticket is plain data that names an entry of the process's record. Only the record is trusted.
import { issueTicket, type PendingRelease, readTicket, takeTicket, ticketPrefix } from "cuda-sys/host";
import type { MemoryKind } from "../ownership/statistics.js";
import { describe } from "../values/describe.js";
import type { CarriedMark } from "./carried-mark.js";
import { TicketHold } from "./ticket-hold.js";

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

/** @internal A ticket that can still be used. */
export interface FoundTicket {
  readonly record: TicketRecord;
  /** Uses it up, unless another call has done so meanwhile. */
  take(): PendingRelease | undefined;
}

/** Ends the id of a ticket that was used before its id was read. */
const USED_UP = "0".repeat(16);
/** Each ticket whose id was never read and which was not used, as `findTicket` gives it. */
const unread = new WeakMap<object, FoundTicket>();

/**
 * @internal The hold stays this thread's until the id is first read, as by posting the ticket. Nobody could revoke a
 * ticket that was dropped before that, or whose Worker was terminated.
 */
export function createTicket(held: TicketHold, record: TicketRecord): Ticket {
  const text = JSON.stringify(record);
  let id: string | undefined;
  const ticket = {
    ...record.label,
    get id(): string {
      const hold = unread.delete(ticket) && held.take();
      id ??= hold ? issueTicket(hold, text) : `${ticketPrefix()}${USED_UP}`;
      return id;
    },
    set id(edited: string) {
      unread.delete(ticket);
      held.dispose();
      id = edited;
    },
  };
  unread.set(ticket, { record: JSON.parse(text), take: () => (unread.delete(ticket) ? held.take() : undefined) });
  return ticket;
}

function idOf(doing: string, value: unknown): string {
  const { id, class: name } = (value ?? {}) as Partial<Ticket>;
  if (typeof id !== "string" || typeof name !== "string") {
    const fix =
      value instanceof Promise ? "Await it first." : "Pass what `await x.share()` or `await x.transfer()` gave.";
    throw new TypeError(`${doing}: expected a ticket, but got ${describe(value)}. ${fix}`);
  }
  if (id.startsWith(ticketPrefix())) return id;
  throw new TypeError(`${doing}: this ticket was not made by share() or transfer() in this run of this process.`);
}

function findIssued(id: string): FoundTicket | undefined {
  const text = readTicket(id);
  return text === undefined ? undefined : { record: JSON.parse(text), take: () => takeTicket(id) };
}

/** @internal Undefined if the ticket has been opened or revoked. It may run the caller's getters. */
export function findTicket(doing: string, ticket: unknown): FoundTicket | undefined {
  const found = unread.get(ticket as object) ?? findIssued(idOf(doing, ticket));
  for (const [key, made] of Object.entries(found?.record.label ?? {})) {
    const shown = (ticket as Record<string, unknown>)[key];
    if (String(shown) === String(made)) continue;
    throw new TypeError(
      `${doing}: this ticket was edited. Its ${key} is ${describe(shown)}, but it was made with ${describe(made)}.`,
    );
  }
  return found;
}

/** Lets go of the memory of a ticket that will not be opened. Returns false if it was already opened or revoked. */
export function revokeTicket(ticket: Ticket): boolean {
  const hold = findTicket("revokeTicket", ticket)?.take();
  if (hold) new TicketHold(hold).dispose();
  return hold !== undefined;
}
