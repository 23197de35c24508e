import { sharedInThread } from "../addon.js";
import {
  cuCtxSetCurrent,
  cuEventQuery,
  cuEventRecord,
  cuEventSynchronize,
  cuGraphDestroy,
  cuStreamEndCapture,
  cuStreamIsCapturing,
  cuStreamQuery,
  cuStreamSynchronize,
} from "../driver.js";
import { type BindingFunction, symbolAddress } from "../symbols.js";
import { checkAddress } from "./argument-checks.js";
import { callTable } from "./call-tables.js";
import { awaitWork, nativeHost } from "./completion-queue.js";

const STYLES = ["value", "pointer", "stream", "primaryContext", "event", "capture"] as const;

export interface ReleaseOptions {
  /** The context to make current for the release. Leave it out for NVRTC's objects. */
  context?: bigint;
  /** The handle, where it exists already. Otherwise pass `slot` to the call that makes it. */
  handle?: bigint;
  /** The function's second argument. For `"primaryContext"` it is the device, and the only argument. */
  extra?: bigint;
  /**
   * `"value"` calls `release(handle, extra)` and `"pointer"` calls `release(&handle)`. A `"stream"` is a value whose
   * work other releases wait for, and so is an `"event"`.
   * A `"primaryContext"` stays while an `ExternalView` may reach its memory. A `"capture"` is a stream on which
   * this thread began one: at a Worker's end that capture is abandoned, and nothing is released.
   */
  style?: (typeof STYLES)[number];
}

let bound = false;
/** Whether a release may be waiting. From its first use on, this is shared with the package's other copies. */
let backlog = { maybe: false };
const addresses = new Map<BindingFunction, bigint>();

function functionAddress(release: BindingFunction): bigint {
  let address = addresses.get(release);
  if (address === undefined) {
    address = symbolAddress(release);
    addresses.set(release, address);
  }
  return address;
}

function bind(): void {
  nativeHost().bindReleases(
    callTable(
      cuCtxSetCurrent,
      cuStreamQuery,
      cuStreamIsCapturing,
      cuStreamEndCapture,
      cuGraphDestroy,
      cuEventQuery,
      cuStreamSynchronize,
      cuEventSynchronize,
      cuEventRecord,
    ),
  );
}

export function bindReleaseCalls(): void {
  if (bound) return;
  sharedInThread("cuda-sys release calls", bind);
  const own = backlog;
  backlog = sharedInThread("cuda-sys release backlog", () => own);
  backlog.maybe ||= own.maybe;
  bound = true;
}

export function expectQueuedRelease(): void {
  backlog.maybe = true;
}

/** Returns the number of the job. */
export function queueRelease(id: number): number {
  expectQueuedRelease();
  return nativeHost().queueRelease(id);
}

/**
 * An entry in this thread's release list. If a Worker ends or is terminated before the entry has run or been
 * cancelled, it runs then, after the work on the list's streams, newest first. Nothing runs at process exit.
 */
export class PendingRelease {
  /** @internal */
  id: number;
  #job = 0;

  /** `release` is a binding that takes at most two integers or handles, such as `cuMemFree`. */
  constructor(release: BindingFunction, options: ReleaseOptions = {}) {
    const { context = 0n, handle = 0n, extra = 0n, style = "value" } = options;
    checkAddress("PendingRelease: context", context);
    checkAddress("PendingRelease: handle", handle);
    checkAddress("PendingRelease: extra", extra);
    const styleIndex = STYLES.indexOf(style);
    if (styleIndex < 0) throw new TypeError(`PendingRelease: style must be one of ${STYLES.join(", ")}.`);
    if (context !== 0n) bindReleaseCalls();
    else if (style === "stream" || style === "capture")
      throw new TypeError(`PendingRelease: style "${style}" needs the stream's context.`);
    this.id = nativeHost().addRelease(context, functionAddress(release), styleIndex, extra, handle);
  }

  /** The address to pass as the creating call's out-parameter, so that even a termination cannot lose the handle. */
  get slot(): bigint {
    return nativeHost().releaseSlot(this.id);
  }

  /** The handle that was given, or written to `slot`. */
  get handle(): bigint {
    return nativeHost().releaseHandle(this.id);
  }

  /** Releases now, on this thread, and returns the status. */
  run(): number {
    return nativeHost().runRelease(this.id);
  }

  /** As `run`, but calls `release(handle, extra)` in place of the entry's own function. On failure the entry stays. */
  runAs(release: BindingFunction, extra: bigint): number {
    checkAddress("runAs: extra", extra);
    return nativeHost().runReleaseAs(this.id, functionAddress(release), extra);
  }

  /**
   * For an `"event"` entry, before work is queued on `stream`. If a Worker ends before the matching `endWork`, the
   * event is recorded there all the same, so nothing is released under that work. Pairs may nest on one stream.
   */
  beginWork(stream: bigint): void {
    checkAddress("beginWork: stream", stream);
    nativeHost().beginWork(this.id, stream);
  }

  /** Records the event on that stream, unless it is capturing, and returns the status. Its context stays current. */
  endWork(): number {
    return nativeHost().endWork(this.id);
  }

  /** Releases on a native thread, after the context's earlier releases, at a moment when its streams are idle. */
  queue(): void {
    this.#job ||= queueRelease(this.id);
  }

  /** Whether it was queued and has yet to finish. */
  get queued(): boolean {
    return nativeHost().isReleaseQueued(this.#job);
  }

  /** Undoes `queue`, so that the object can be used again. Returns false if the release has begun or is over. */
  reclaim(): boolean {
    const id = nativeHost().reclaimRelease(this.#job);
    if (id === 0) return false;
    this.id = id;
    this.#job = 0;
    return true;
  }

  /** Has a queued release run next, without waiting for an idle moment. Use it only if the release blocks no other thread. */
  hurry(): void {
    nativeHost().prioritizeRelease(this.#job);
  }

  /** Takes the entry off the list without releasing anything. */
  cancel(): void {
    nativeHost().forgetRelease(this.id);
  }
}

/** Whether any queued release has yet to run. */
export function hasQueuedReleases(): boolean {
  backlog.maybe &&= nativeHost().hasQueuedReleases();
  return backlog.maybe;
}

/** Resolves when the releases queued so far have run. They no longer wait for an idle moment. */
export async function drainReleases(): Promise<void> {
  if (backlog.maybe) await awaitWork((ticket) => nativeHost().drainReleases(ticket));
}

/** The blocking form of `drainReleases`. It also gives other threads' releases, and ended Workers', up to a second. */
export function drainReleasesSync(): void {
  if (bound || backlog.maybe) nativeHost().drainReleasesSync();
  backlog.maybe = false;
}

/**
 * Keeps the queued releases of `context` from starting, and its streams from being queried; without `context`, those of
 * all contexts. Call it around a launch, which a release must not block behind, and with `always` around a capture,
 * which a query would break. If it returns true, call `resumeReleases` afterwards.
 */
export function pauseReleases(always = false, context?: bigint): boolean {
  if (context !== undefined) checkAddress("pauseReleases: context", context);
  if (!always && !hasQueuedReleases()) return false;
  nativeHost().pauseReleases(context ?? 0n);
  return true;
}

/** Ends this thread's latest pause. */
export function resumeReleases(): void {
  nativeHost().resumeReleases();
}
