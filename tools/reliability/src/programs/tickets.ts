// The tickets that a random program holds. None is awaited until it is used, so the program goes on meanwhile.
import assert from "node:assert/strict";
import { HostBuffer, type OpenOptions, revokeTicket } from "cuda-memory";
import { type Operand, sharedModels, takeFrom, transferredModels } from "./operand.js";
import { type Mail, makeParcel, openParcel, type Parcel } from "./parcel.js";

/** The message with which `share()` or `transfer()` must refuse an operand, if it must. */
export function sendingRefusal({ model, owns, isVariable }: Operand, shared: boolean): RegExp | undefined {
  if (shared) return isVariable ? /a module's variable/ : undefined;
  if (sharedModels.has(model.buffer)) return /has no sole owner/;
  return owns ? undefined : /only borrows its memory/;
}

export class Tickets {
  readonly #held: Promise<Parcel>[] = [];

  constructor(private readonly mail: Mail) {}

  /** If the call was refused, this gives its rejection, so that the program stops at the cause. */
  make({ buffer, model }: Operand, shared: boolean): Promise<unknown> | undefined {
    if (buffer instanceof HostBuffer) buffer.detachViews();
    (shared ? sharedModels : transferredModels).add(model.buffer);
    const parcel = makeParcel(buffer, model, shared);
    parcel.catch(() => {});
    this.#held.push(parcel);
    return (shared ? buffer.shared : buffer.disposed) ? undefined : parcel;
  }

  /** Undefined if the program holds no ticket. */
  async open(pick: number, options: OpenOptions): Promise<Operand | undefined> {
    return this.#open(await takeFrom(this.#held, pick), options);
  }

  /** Opens a ticket from another thread, if there is one. */
  async receive(options: OpenOptions): Promise<Operand | undefined> {
    return this.#open(await this.mail.receive(), options);
  }

  async post(pick: number): Promise<void> {
    const parcel = await takeFrom(this.#held, pick);
    if (parcel) this.mail.send(parcel);
  }

  /** A ticket that was never read may be left to the collector instead. */
  async revoke(pick: number, drops: boolean): Promise<void> {
    const parcel = await takeFrom(this.#held, pick);
    if (parcel && !drops) assert.deepEqual([revokeTicket(parcel.ticket), revokeTicket(parcel.ticket)], [true, false]);
  }

  #open(parcel: Parcel | undefined, options: OpenOptions): Operand | undefined {
    if (!parcel) return undefined;
    const { model, shared } = parcel;
    const buffer = openParcel(parcel, options);
    assert.equal(buffer.shared, shared);
    assert.throws(() => openParcel(parcel, options), /already opened/);
    if (shared) sharedModels.add(model.buffer);
    return { buffer, model, owns: true };
  }
}
