import { DeferredReads } from "../ordering/deferred-reads.js";
import { finishReadsBefore } from "../ordering/submit.js";
import { writing } from "../ordering/tracked-handle.js";
import { checkFunction } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { checkMemory, type MemoryOperand } from "./memory-like.js";

/**
 * Gives a read its place in program order before its work can be queued. The first write to one of these allocations
 * first calls `finish`, which queues that work and must not throw. The result cancels this.
 */
export function deferRead(memories: readonly MemoryOperand[], finish: () => void): () => void {
  if (!Array.isArray(memories))
    throw new TypeError(`deferRead: expected an array of memory, but got ${describe(memories)}.`);
  checkFunction("deferRead: the second argument", finish);
  const found = Array.from(memories, (memory) => checkMemory("deferRead: each operand", memory));
  const allocations = found.map((memory) => memory.live("deferRead"));
  const lists = allocations.map(({ history, readsCountAsWrites }) => {
    history.count(false);
    history.deferredReads ??= new DeferredReads(history);
    history.deferredReads.readsCountAsWrites ||= readsCountAsWrites;
    return history.deferredReads;
  });
  return register(lists, finish);
}

function register(lists: DeferredReads[], finish: () => void): () => void {
  const cancel = () => {
    for (const list of lists.splice(0)) list.delete(finishOnce);
  };
  const finishOnce = () => {
    cancel();
    finish();
  };
  for (const list of lists) list.add(finishOnce);
  return cancel;
}

/** Finishes the deferred reads of this allocation now, as a write would. It does nothing in a capture. */
export function finishDeferredReads(memory: MemoryOperand): void {
  const { held } = checkMemory("finishDeferredReads: the argument", memory);
  if (held.history.deferredReads !== undefined) finishReadsBefore([writing(held)], () => {});
}
