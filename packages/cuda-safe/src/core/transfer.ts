// A copy that the host carries out, in program order with the GPU's work and in steps between which the event
// loop runs. Native threads touch a JavaScript array only inside one step.

import { listenForAbort, stopListening } from "./aborting.js";
import { refuseInCapture } from "./capture.js";
import { now, setImmediate, setTimeout } from "./clock.js";
import type { DriverContext } from "./driver-context.js";
import type { Mark } from "./mark.js";
import { unreleased } from "./statistics.js";
import type { StreamHandle } from "./stream-handle.js";
import { refuseInEnqueue } from "./submit.js";
import type { Use } from "./tracked.js";
import type { PendingTransfer } from "./usage.js";
import { awaitMark, mayFinishInline, nextTurn } from "./waiting.js";

export const STEP_MICROSECONDS = 1500;
const STALLED_MS = 10;

/** The moving of the bytes. With a budget of 0 microseconds, a method takes as long as it needs. */
export interface Mover {
  readonly driver: DriverContext;
  step(microseconds: number): "done" | "more" | "stalled";
  /** After a failure: whether nothing is on the bus any more. It does not throw. */
  drain(microseconds: number): boolean;
}

export interface TransferPlan {
  mover: Mover;
  stream: StreamHandle;
  uses: readonly Use[];
  signal?: AbortSignal | undefined;
}

const runnable = new Set<Transfer>();
let turnQueued = false;

function schedule(transfer: Transfer): void {
  runnable.add(transfer);
  if (!turnQueued) setImmediate(takeTurn);
  turnQueued = true;
}

const stalled = new Set<Transfer>();

function resumeStalled(): void {
  for (const transfer of stalled) schedule(transfer);
  stalled.clear();
}

function stall(transfer: Transfer): void {
  if (stalled.size === 0) setTimeout(resumeStalled, STALLED_MS);
  stalled.add(transfer);
}

/** For a long user of the engine, between its parts: resolves when the waiting transfers have had a turn. */
export async function giveWayToTransfers(): Promise<void> {
  resumeStalled();
  if (runnable.size > 0) await nextTurn();
}

/** Transfers take turns, and together get about one step's time in each turn of the event loop. */
function takeTurn(): void {
  const until = now() + STEP_MICROSECONDS / 2000;
  for (const transfer of runnable) {
    runnable.delete(transfer);
    transfer.advance();
    if (now() > until) break;
  }
  turnQueued = runnable.size > 0;
  if (turnQueued) setImmediate(takeTurn);
}

/** The events that a transfer has to wait for, retained. A transfer follows its stream's earlier work too. */
function blockers({ stream, uses }: TransferPlan): Mark[] {
  for (const { handle } of uses) {
    handle.usage.takeFromHost?.();
    handle.usage.copied = true;
  }
  const marks: Mark[] = [];
  const add = (mark: Mark | undefined) => mark && marks.push(mark.retain());
  try {
    add(stream.timeline.pending(stream.timeline.end()));
    for (const { handle, writes } of uses) {
      for (const [timeline, position] of handle.usage.conflicts(writes)) {
        if (timeline !== stream.timeline) add(timeline.pending(position));
      }
    }
  } catch (error) {
    for (const mark of marks) mark.release();
    throw error;
  }
  return marks;
}

class Transfer implements PendingTransfer {
  readonly over: Promise<void>;
  readonly result: Promise<void>;
  readonly #plan: TransferPlan;
  readonly #number: number;
  readonly #marks: Mark[];
  readonly #queues: PendingTransfer[][];
  /** Ends the waits for `#marks` that are no longer needed. */
  readonly #waits?: AbortController;
  #failure?: { error: unknown };
  #blocked = false;
  #started = false;
  #finished = false;
  #resolve!: () => void;
  #reject!: (error: unknown) => void;
  #end!: () => void;

  constructor(plan: TransferPlan, marks: Mark[], started: boolean) {
    this.#plan = plan;
    this.#marks = marks;
    this.#started = started;
    this.result = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.over = new Promise((resolve) => {
      this.#end = resolve;
    });
    this.#queues = Array.from(new Set(plan.uses.map(({ handle }) => handle.retain().usage)), (usage) => {
      usage.transfers ??= [];
      usage.transfers.push(this);
      return usage.transfers;
    });
    for (const { handle, writes } of plan.uses) if (writes) handle.usage.lastWrite = this;
    this.#number = plan.stream.retain().timeline.transfers.add(this);
    plan.mover.driver.transfers++;
    listenForAbort(plan.signal, this.#abort);
    if (marks.length > 0) {
      this.#blocked = true;
      this.#waits = plan.signal && new AbortController();
      Promise.all(marks.map((mark) => awaitMark(mark, this.#waits?.signal))).then(
        () => this.#unblock(),
        (error) => this.fail(error),
      );
    }
    this.#wake();
  }

  readonly #abort = (): void => this.fail(this.#plan.signal?.reason);

  fail(error: unknown): void {
    this.#failure ??= { error };
    // With nothing on the bus, the caller need not wait for this transfer's place in the queue.
    if (!this.#started) this.#reject(this.#failure.error);
    this.#waits?.abort();
    this.#unblock();
  }

  #unblock(): void {
    this.#blocked = false;
    this.#wake();
  }

  #wake(): void {
    if (!this.#finished && !this.#blocked && this.#queues.every((queue) => queue[0] === this)) schedule(this);
  }

  /** One step, from the event loop. */
  advance(): void {
    if (this.#finished) return;
    const state = this.#step(STEP_MICROSECONDS);
    if (state === "more") schedule(this);
    else if (state === "stalled") stall(this);
  }

  finishNow(): void {
    if (this.#finished) return;
    for (const queue of this.#queues) while (queue[0] !== this) queue[0].finishNow();
    try {
      if (!this.#failure) for (const mark of this.#marks) mark.synchronize();
    } catch (error) {
      this.#failure = { error };
    }
    while (this.#step(0) !== "done");
  }

  #step(microseconds: number): "done" | "more" | "stalled" {
    const { mover } = this.#plan;
    if (!this.#failure) {
      try {
        this.#started = true;
        const state = mover.step(microseconds);
        if (state !== "done") return state;
      } catch (error) {
        this.#failure = { error };
      }
    }
    if (this.#failure && this.#started && !mover.drain(microseconds)) return "stalled";
    this.#finish();
    return "done";
  }

  #finish(): void {
    const { stream, uses, mover, signal } = this.#plan;
    this.#finished = true;
    stopListening(signal, this.#abort);
    stream.timeline.transfers.end(this.#number);
    mover.driver.transfers--;
    for (const queue of this.#queues) queue.shift();
    for (const queue of this.#queues) if (queue.length > 0) (queue[0] as Transfer).#wake();
    for (const { usage, releasedKind } of uses.map((use) => use.handle)) {
      if (usage.lastWrite === this) usage.lastWrite = undefined;
      if (usage.transfers?.length !== 0) continue;
      usage.transfers = undefined;
      unreleased.inUse[releasedKind] -= usage.disposedBytes;
      usage.disposedBytes = 0;
    }
    for (const handle of [...this.#marks, ...uses.map((use) => use.handle), stream]) handle.release();
    if (this.#failure) this.#reject(this.#failure.error);
    else this.#resolve();
    this.#end();
  }
}

export function refuseHostCopy(): void {
  refuseInCapture("A copy with an ordinary array");
  refuseInEnqueue("A copy with an ordinary array");
}

export function startTransfer(plan: TransferPlan): Promise<void> {
  refuseHostCopy();
  plan.signal?.throwIfAborted();
  const marks = blockers(plan);
  const free = marks.length === 0 && plan.uses.every((use) => use.handle.usage.transfers === undefined);
  if (!free || !mayFinishInline(now())) return new Transfer(plan, marks, false).result;
  return continueTransfer(plan);
}

/** For a transfer with nothing to wait for. Many are over after one step, and need no place in any queue. */
export function continueTransfer(plan: TransferPlan): Promise<void> {
  try {
    if (plan.mover.step(STEP_MICROSECONDS) === "done") return Promise.resolve();
  } catch (error) {
    const failed = new Transfer(plan, [], true);
    failed.fail(error);
    return failed.result;
  }
  return new Transfer(plan, [], true).result;
}

/** The blocking twin of `startTransfer`. */
export function runTransfer(plan: TransferPlan): void {
  refuseHostCopy();
  for (const { handle, writes } of plan.uses) handle.usage.finishTransfers(writes);
  const marks = blockers(plan);
  try {
    for (const mark of marks) mark.synchronize();
  } finally {
    for (const mark of marks) mark.release();
  }
  finishTransfer(plan);
}

/** The blocking twin of `continueTransfer`. */
export function finishTransfer(plan: TransferPlan): void {
  try {
    while (plan.mover.step(0) !== "done");
  } catch (error) {
    plan.mover.drain(0);
    throw error;
  }
}
