// A capture in progress. It has an ordering of its own: what happened before it is ordered at each replay.
import { CUstreamCaptureMode, cuGraphDestroy, cuStreamBeginCapture, cuStreamEndCapture } from "cuda-sys/driver";
import { PendingRelease, pauseReleases, resumeReleases } from "cuda-sys/host";
import { check } from "../errors.js";
import { freezeReleases, type Handle } from "./handle.js";
import { Mark } from "./mark.js";
import type { Native } from "./native.js";
import type { StreamHandle } from "./stream-handle.js";
import type { Timeline } from "./timeline.js";
import type { TrackedHandle, Use } from "./tracked.js";
import { type Line, type Ordered, Usage } from "./usage.js";

/** The capture that this thread is in. Its callback is synchronous, so there is at most one. */
export let capture: Capture | undefined;

/** Throws inside a capture, where the driver would refuse `doing` and ruin the capture as well. */
export function refuseInCapture(doing: string): void {
  if (!capture) return;
  throw new TypeError(
    `${doing} cannot be done inside a capture, which takes only launches, fills and copies between buffers. ` +
      "Do it before or after.",
  );
}

/** How a function that returns a promise fails. In a capture it throws, since that callback cannot await. */
export function rejection(error: unknown): Promise<never> {
  if (capture) throw error;
  return Promise.reject(error);
}

/** Runs `start`. What it throws becomes a `rejection`. */
export function promised<T>(start: () => Promise<T>): Promise<T> {
  try {
    return start();
  } catch (error) {
    return rejection(error);
  }
}

class Branch implements Line {
  position = 0;
  readonly completed = 0;
  readonly #followed = new Map<Branch, number>();

  constructor(readonly stream: StreamHandle) {}

  follow(other: Branch, position: number): void {
    if ((this.#followed.get(other) ?? -1) >= position) return;
    const mark = Mark.record(other.stream.driver, other.stream.raw, false);
    mark.release();
    // Releases are frozen, so the event is still ours.
    mark.block(this.stream.driver, this.stream.raw);
    this.#followed.set(other, other.position);
  }
}

export interface Recording {
  graph: Native;
  /** Each is retained. */
  uses: Use[];
}

export class Capture {
  readonly #branches = new Map<StreamHandle, Branch>();
  readonly #usages = new Map<Usage<Timeline>, Usage<Branch>>();
  readonly #writes = new Map<TrackedHandle, boolean>();
  readonly #held: Handle[] = [];
  #start?: Mark;

  private constructor(readonly origin: StreamHandle) {}

  /** Records what `body` queues. If anything fails, the streams are left usable and nothing is kept. */
  static record(origin: StreamHandle, body: () => void): Recording {
    refuseInCapture("Another capture");
    const current = new Capture(origin);
    const unfinished = new PendingRelease(cuStreamEndCapture, {
      context: origin.driver.raw,
      handle: origin.raw,
      style: "capture",
    });
    pauseReleases(true);
    const thaw = freezeReleases();
    try {
      const graph = current.#run(body);
      return { graph, uses: Array.from(current.#writes, ([handle, writes]) => ({ handle: handle.retain(), writes })) };
    } finally {
      unfinished.cancel();
      resumeReleases();
      thaw();
      for (const handle of current.#held) handle.release();
    }
  }

  #run(body: () => void): Native {
    const { driver, raw } = this.origin;
    driver.enter();
    const mode = CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
    check(cuStreamBeginCapture(raw, mode), cuStreamBeginCapture, "begin a capture");
    const trunk = this.#add(this.origin);
    const failures: unknown[] = [];
    const attempt = <T>(step: () => T): T | undefined => {
      try {
        return step();
      } catch (error) {
        failures.push(error);
        return undefined;
      }
    };
    attempt(() => {
      this.#start = Mark.record(driver, raw, false);
      this.#held.push(this.#start);
      capture = this;
      body();
    });
    capture = undefined;
    for (const branch of this.#branches.values()) {
      if (branch !== trunk) attempt(() => trunk.follow(branch, Infinity));
    }
    const end = () =>
      driver.acquire({
        call: cuStreamEndCapture,
        create: (slot) => cuStreamEndCapture(raw, slot),
        destroy: cuGraphDestroy,
        doing: "end a capture",
      });
    // A stream that is left capturing is lost for good, which is worth a second try.
    const graph = attempt(end) ?? attempt(end);
    if (graph && failures.length === 0) return graph;
    graph?.release.run();
    throw failures[0];
  }

  #add(stream: StreamHandle): Branch {
    const branch = new Branch(stream);
    this.#branches.set(stream, branch);
    this.#held.push(stream.retain());
    return branch;
  }

  /** A stream joins the capture when it is first used in it, and depends on nothing but what it uses. */
  branch(stream: StreamHandle): Branch {
    const known = this.#branches.get(stream);
    if (known) return known;
    this.#start?.block(stream.driver, stream.raw);
    return this.#add(stream);
  }

  /** Records `uses`, and returns them with their allocations' usages within the capture. */
  track(uses: readonly Use[]): Ordered[] {
    return uses.map((use) => ({ handle: { usage: this.#usage(use) }, writes: use.writes }));
  }

  #usage({ handle, writes }: Use): Usage<Branch> {
    if (!this.#writes.has(handle)) this.#held.push(handle.retain());
    this.#writes.set(handle, writes || this.#writes.get(handle) === true);
    let usage = this.#usages.get(handle.usage);
    if (!usage) {
      usage = new Usage();
      this.#usages.set(handle.usage, usage);
    }
    return usage;
  }
}

/** What a promise-returning copy gives inside a capture, where it has only been recorded. */
export const RECORDED: Promise<void> = Promise.resolve();
