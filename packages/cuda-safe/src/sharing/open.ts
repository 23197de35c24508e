// The receiver's side of a ticket.
import { Context } from "../context/context.js";
import { checkPlacement, ownerOf, type Placement } from "../memory/allocate.js";
import type { Memory } from "../memory/memory.js";
import { refuseInCapture } from "../ordering/capture.js";
import { refuseInEnqueue } from "../ordering/submit.js";
import { RefCounted } from "../ownership/ref-counted.js";
import type { Stream } from "../stream/stream.js";
import { checkOptions } from "../values/checks.js";
import { createMark, standInKind } from "./carried-mark.js";
import { OpenedAllocation } from "./opened-allocation.js";
import { findTicket, type Ticket, type TicketLabel, type TicketRecord } from "./ticket.js";

export interface OpenOptions {
  /** The default is the context of `stream`, or else one on the memory's device that lasts as long as the thread. */
  context?: Context | undefined;
  /** The default stream of the memory's copies and fills. */
  stream?: Stream | undefined;
}

/** A new owner, with the `label` and `details` that its ticket was made with. */
export interface OpenedMemory<Label extends TicketLabel, Details> {
  memory: Memory;
  label: Label;
  details: Details;
}

const usedUp = (doing: string): Error =>
  new Error(
    `${doing}: this ticket was already opened or revoked, or its id was edited. A ticket opens once, so call ` +
      "share() for each receiver.",
  );

function place(doing: string, record: TicketRecord, { context, stream }: OpenOptions): Placement {
  const isNamed = context !== undefined || stream !== undefined;
  const placement = checkPlacement(
    doing,
    record.kind,
    isNamed ? { context, stream } : { context: Context.permanent(record.device) },
  );
  const { raw, device } = placement.on.driver;
  // An empty ticket does not keep its context, which may have another handle by now.
  const reaches = record.bytes === 0 ? device.ordinal === record.device : raw === BigInt(record.context);
  if (reaches || record.kind !== "device") return placement;
  const other = device.ordinal === record.device ? "is not its primary context" : `is on device ${device.ordinal}`;
  throw new TypeError(
    `${doing}: the memory is on device ${record.device}, but the context ${other}. Open it there, and copy it over.`,
  );
}

/** Opens a ticket whose label names the class `name`. If this throws, the ticket is as it was. */
export function openMemory<Label extends TicketLabel, Details = undefined>(
  name: string,
  ticket: Ticket,
  options?: OpenOptions,
): OpenedMemory<Label, Details> {
  const doing = `${name}.open`;
  const { context, stream } = checkOptions(doing, options, ["context", "stream"]);
  const found = findTicket(doing, ticket);
  if (!found) throw usedUp(doing);
  const { record } = found;
  const { label, details, mark: carried } = record;
  if (label.class !== name)
    throw new TypeError(`${doing}: this ticket is for a ${label.class}. Open it with ${label.class}.open().`);
  refuseInCapture("Opening a ticket");
  refuseInEnqueue("Opening a ticket");
  const placement = place(doing, record, { context, stream });
  // What was opened earlier goes when its work ends, which a synchronous loop would otherwise never notice.
  RefCounted.sweepIfDue();
  const mark = carried && createMark(placement.context, placement.on, carried);
  const hold = found.take();
  if (!hold) {
    mark?.dispose();
    throw usedUp(doing);
  }
  const allocation = new OpenedAllocation(record, hold, placement);
  allocation.errorMark = mark;
  allocation.errorMarkKind = carried && standInKind(carried);
  return { memory: ownerOf(placement, allocation, record.bytes), label: label as Label, details: details as Details };
}
