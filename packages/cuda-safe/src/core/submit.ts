// The one way in which work reaches a stream.
import { pauseReleases, resumeReleases } from "cuda-sys/host";
import { capture } from "./capture.js";
import type { StreamHandle } from "./stream-handle.js";
import type { Use } from "./tracked.js";
import type { Line, Ordered } from "./usage.js";

/** Views of managed memory on devices where the host must not touch it while the GPU works. */
export const fragileViews = new Set<{ revoke(): void }>();

export function revokeFragileViews(): void {
  if (fragileViews.size === 0) return;
  for (const views of fragileViews) views.revoke();
  fragileViews.clear();
}

/** Orders `stream` after the work that conflicts with `uses`, and runs `queue` under its context. */
export function submit<T>(stream: StreamHandle, uses: readonly Use[], queue: (stream: bigint) => T): T {
  const line: Line = capture ? capture.branch(stream) : stream.timeline;
  const operands: readonly Ordered[] = capture ? capture.track(uses) : uses;
  for (let i = 0; i < operands.length; i++) operands[i].handle.usage.order(line, operands[i].writes);
  revokeFragileViews();
  stream.driver.enter();
  const paused = pauseReleases();
  try {
    return queue(stream.raw);
  } finally {
    if (paused) resumeReleases();
    // Also after a failure, since part of the work may have been queued.
    line.position++;
    for (let i = 0; i < operands.length; i++) operands[i].handle.usage.note(line, operands[i].writes);
  }
}
