// A collective runs until its peers arrive, and they may be waiting for what this thread does next. So a wait for the
// GPU that the program did not ask for must not depend on one for long.

import { waitForCollectives } from "cuda-sys/host";

export const LONGEST_WAIT_FOR_PEERS_MS = 2000;

/** Whether all queued work will end by itself. It blocks for a while to see the process's collectives finish. */
export function mayWaitForGpu(): boolean {
  return waitForCollectives(LONGEST_WAIT_FOR_PEERS_MS);
}
