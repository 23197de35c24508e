// A communicator's native threads, as cuda-safe sees them. It does not refer to its owner, which can then be collected.

import { listenForAbort, type PeerLink, stopListening } from "cuda-safe/extension";
import { type CommunicatorFailure, type CommunicatorOptions, WatchedCommunicator } from "cuda-sys/host";
import * as nccl from "cuda-sys/nccl";
import { failureError, type Stage } from "./errors.js";

/** Timing a call adds a quarter to its cost. So several all-reduces in a row share a limit that is long enough. */
const MOST_IN_RUN = 16;
const LEAST_MS_EACH = 10_000;
const REPLAY = 0;

export interface LinkOptions extends Pick<CommunicatorOptions, "device" | "timeout" | "origin"> {
  /** For the errors of joining. */
  stage: Stage;
  signal: AbortSignal | undefined;
  started?: (() => void) | undefined;
}

export class Link implements PeerLink {
  readonly native: WatchedCommunicator;
  /** Rejects if it fails, or the signal aborts, before that. */
  readonly joined: Promise<void>;
  readonly timeout: number;
  /** The raw communicator. It is 0 for a rank that a split left out. */
  handle = 0n;
  rank = 0;
  size = 0;
  queued = 0;
  readonly onFailure = new Set<() => void>();
  /** The ranks of one group on this thread share it. */
  #report = { made: false };
  #pendingSplits = 0;
  #lastSplit: Promise<unknown> | undefined;
  #stage: Stage;
  #failure: CommunicatorFailure | undefined;
  readonly #mostInRun: number;

  constructor({ stage, signal, started, ...options }: LinkOptions) {
    this.timeout = options.timeout;
    this.#stage = stage;
    this.#mostInRun = Math.min(Math.max(Math.floor(this.timeout / LEAST_MS_EACH), 1), MOST_IN_RUN);
    let settle: () => void;
    const notify: CommunicatorOptions["notify"] = (event) => {
      if (event === "started") started?.();
      else settle();
      if (event === "failed") this.#noteFailure();
    };
    this.native = new WatchedCommunicator({ ...options, nccl, notify });
    const giveUp = () => this.native.abort();
    if (signal?.aborted) giveUp();
    listenForAbort(signal, giveUp);
    this.joined = new Promise<void>((resolve) => {
      settle = resolve;
    }).then(() => {
      stopListening(signal, giveUp);
      this.#finishJoining(signal);
    });
  }

  #finishJoining(signal: AbortSignal | undefined): void {
    signal?.throwIfAborted();
    this.throwIfFailed();
    Object.assign(this, this.native.describe());
    this.#stage = {
      subject: `The communicator of rank ${this.rank} of ${this.size}`,
      call: "NCCL",
      doing: "finish a collective",
      late:
        `was aborted, because a collective waited over ${this.timeout} ms for the other ranks. Check that every rank ` +
        "is running and makes the same calls, or pass a longer { timeout }. Loading a module waits for collectives " +
        "too, so compile kernels, and run each formula once, before a call whose peer waits for this rank.",
      outcome:
        " Dispose it and join a new group. What its unfinished calls wrote, and all that was computed from that, " +
        "cannot be read until it is filled or copied over.",
    };
  }

  get finished(): number {
    return this.native.finished;
  }

  get reported(): boolean {
    return this.#report.made;
  }

  set reported(made: boolean) {
    this.#report.made = made;
  }

  #noteFailure(): void {
    this.#failure ??= this.native.failure;
    const listeners = [...this.onFailure];
    this.onFailure.clear();
    for (const listener of listeners) listener();
  }

  /** `status` is that of the call of NCCL's that is the cause, if one is. */
  abort(status?: number): void {
    this.native.abort(status);
    this.#noteFailure();
  }

  /** Has each of the two fail when the other does, for the same reason. */
  failWith(other: Link): void {
    this.native.dependOn(other.native, Number.MAX_SAFE_INTEGER);
    other.native.dependOn(this.native, Number.MAX_SAFE_INTEGER);
    this.#report = other.#report;
  }

  dependOn(other: PeerLink, number: number): void {
    if (!(other instanceof Link) || this.size === 1) return;
    this.native.dependOn(other.native, number);
    // An earlier failure ends nothing more. The call is refused instead, if it would send spoilt data.
    other.reported ||= other.native.failure !== undefined;
  }

  abandon(): void {
    this.native.abandon();
  }

  /** Runs `split` after the earlier ones. NCCL allows no other call meanwhile. */
  alone<T>(split: () => Promise<T>): Promise<T> {
    const result = this.#pendingSplits++ === 0 ? split() : (this.#lastSplit as Promise<unknown>).then(split);
    this.#lastSplit = Promise.allSettled([result]).then(() => {});
    return result.finally(() => this.#pendingSplits--);
  }

  throwIfFailed(): void {
    this.#failure ??= this.native.failure;
    if (!this.#failure) return;
    this.reported = true;
    throw failureError(this.#failure, this.#stage);
  }

  enter(stream: bigint, sharesLimit: boolean): void {
    this.#enter(stream, sharesLimit ? this.#mostInRun : 1);
  }

  #enter(stream: bigint, mostInRun: number): void {
    if (this.#failure) this.throwIfFailed();
    if (this.#pendingSplits > 0)
      throw new TypeError("A communicator cannot be used while it is being split. Await split() first.");
    // A group of one waits for nobody.
    if (this.size === 1) return;
    const number = this.native.enter(stream, mostInRun);
    if (number < 0) this.throwIfFailed();
    this.queued = number;
  }

  leave(): void {
    if (this.size > 1) this.native.leave();
  }

  replay(stream: bigint, launch: () => void): void {
    this.#enter(stream, REPLAY);
    try {
      launch();
    } finally {
      this.leave();
    }
  }

  endRun(): void {
    if (this.size > 1) this.native.endRun();
  }

  close(): void {
    if (this.#pendingSplits === 0) this.native.close();
    else this.#lastSplit?.then(() => this.native.close());
  }
}
