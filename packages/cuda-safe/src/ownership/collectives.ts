// A collective runs until its peers arrive, and they may be waiting for what this thread does next. So a wait for the
// GPU that the program did not ask for must not depend on one for long.

import { longestCollectiveWait, waitForCollectives } from "cuda-sys/host";
import { now, setTimeout } from "../values/clock.js";

export const LONGEST_WAIT_FOR_PEERS_MS = 2000;
/** A steady flow of collectives may never pause. After this long, it is enough that one has just finished. */
const STEADY_FLOW_MS = 100;
const JUST_FINISHED_MS = 25;

/** Whether all queued work will end by itself. It blocks for a while to see the process's collectives finish. */
export function mayWaitForGpu(): boolean {
  return waitForCollectives(LONGEST_WAIT_FOR_PEERS_MS);
}

/** Resolves when no collective of any thread is waiting for its peers on that device. */
export async function awaitCollectives(device: number): Promise<void> {
  for (const start = now(); ; await new Promise((resolve) => setTimeout(resolve, 1))) {
    const waited = longestCollectiveWait(device);
    if (waited === undefined || (waited < JUST_FINISHED_MS && now() - start > STEADY_FLOW_MS)) return;
  }
}
