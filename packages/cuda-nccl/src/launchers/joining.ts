import { setTimeout } from "node:timers/promises";
import type { Own } from "cuda-safe";
import type { Job } from "./job.js";

/** One call of `fromEnvironment` in progress. */
export interface Joining {
  readonly job: Job;
  /** A hash of what tells this job from others. */
  readonly digest: Buffer;
  /** The caller's signal, and the time limit. */
  readonly signal: AbortSignal;
  /** What to say if the time limit passes now. */
  waitingFor: string | undefined;
  /** Keeps something until the call has succeeded or failed. */
  readonly own: Own;
}

export async function pause(milliseconds: number, { signal }: Joining): Promise<void> {
  await setTimeout(milliseconds, undefined, { signal }).catch(() => signal.throwIfAborted());
}
