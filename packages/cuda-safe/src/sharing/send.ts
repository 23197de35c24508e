// The sender's side of a ticket. The call takes its place in program order, and the ticket exists only once the work
// before it has finished. So no work is ever ordered between threads.

import { copyHold } from "cuda-sys/host";
import { finishDeferredReads } from "../memory/defer-read.js";
import type { Memory } from "../memory/memory.js";
import { checkMemory, type MemoryOperand } from "../memory/memory-like.js";
import { refuseInCapture, rejectInsteadOfThrow } from "../ordering/capture.js";
import { checkRestriction } from "../ordering/restriction.js";
import { refuseInEnqueue } from "../ordering/submit.js";
import { now } from "../values/clock.js";
import { awaitUnlessFailed } from "../waiting/failing-waits.js";
import { awaitAccesses, mayFinishInline, nextTurn, type WaitOptions, waitSignal } from "../waiting/waiting.js";
import { readMark } from "./carried-mark.js";
import { allowOtherHolders } from "./holds.js";
import { createTicket, type Ticket, type TicketLabel } from "./ticket.js";
import { TicketHold } from "./ticket-hold.js";

/** What `openMemory` gives back, as JSON values. The ticket shows only the `label`. */
export interface TicketContents<Label extends TicketLabel> {
  label: Label;
  details?: unknown;
}

type Doing = "share" | "transfer";

function checkSendable(doing: Doing, memory: Memory): void {
  const { history, views } = memory.live(doing);
  refuseInCapture(`${doing}()`);
  refuseInEnqueue(`${doing}()`);
  checkRestriction(doing, history.restriction, false);
  if (doing === "transfer" && history.restriction === "shared")
    throw new TypeError("transfer: shared memory is read-only, and has no sole owner. Use share(), then dispose().");
  if (doing === "transfer" && !memory.ref.record) {
    throw new TypeError(
      "transfer: this only borrows its memory, as a subarray or a view does. Transfer its owner or a copy, or share() it.",
    );
  }
  if (!views?.mayReach) return;
  throw new TypeError(
    `${doing}: this memory has live views, through which this thread could still write to it. Call detachViews() first.`,
  );
}

function send(doing: Doing, operand: MemoryOperand, contents: TicketContents<TicketLabel>, options?: WaitOptions) {
  const signal = waitSignal(doing, options);
  const memory = checkMemory(`${doing}: the argument`, operand);
  const shared = doing === "share";
  signal?.throwIfAborted();
  checkSendable(doing, memory);
  allowOtherHolders(doing, memory.held);
  if (!shared) finishDeferredReads(memory);
  const allocation = memory.live(doing);
  const { history, driver, kind, rawPool } = allocation;
  history.reattachToGpu?.();
  const work = awaitUnlessFailed(history.dependencies, signal, (signal) => awaitAccesses(history, !shared, signal));
  // If the next call throws, nobody awaits this.
  work.catch(() => {});
  const waits = Promise.all([readMark(allocation, signal), work]);

  // The collector is told of the memory once, however many tickets it gets.
  const newBytes = history.restriction ? 0 : allocation.bytes;

  // Nothing has changed so far, and nothing that follows throws.
  allocation.retain();
  history.restriction = shared ? "shared" : "transferred";
  if (!shared) memory.dispose();
  const finish = async (): Promise<Ticket> => {
    const [mark] = await waits;
    if (!mayFinishInline(now())) await nextTurn();
    const hold = copyHold(allocation.bytes > 0 ? allocation.native?.release : undefined);
    return createTicket(new TicketHold(hold, newBytes), {
      label: contents.label,
      details: contents.details,
      kind,
      address: String(memory.start),
      bytes: memory.byteLength,
      device: driver.device.ordinal,
      context: String(driver.raw),
      pool: rawPool?.toString(),
      shared,
      mark,
    });
  };
  return finish().finally(() => allocation.release());
}

/** Makes the allocation read-only, and resolves with a ticket for this range once the earlier writes have finished. */
export function shareMemory<Label extends TicketLabel>(
  memory: MemoryOperand,
  contents: TicketContents<Label>,
  options?: WaitOptions,
): Promise<Ticket & Label> {
  return rejectInsteadOfThrow(() => send("share", memory, contents, options)) as Promise<Ticket & Label>;
}

/** Disposes the owner, and resolves with a ticket for its memory once all the earlier work on that has finished. */
export function transferMemory<Label extends TicketLabel>(
  memory: MemoryOperand,
  contents: TicketContents<Label>,
  options?: WaitOptions,
): Promise<Ticket & Label> {
  return rejectInsteadOfThrow(() => send("transfer", memory, contents, options)) as Promise<Ticket & Label>;
}
