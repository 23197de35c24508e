import { hasQueuedReleases } from "cuda-sys/host";

export type MemoryKind = "device" | "pinned" | "managed";

export type MemoryStats = Record<MemoryKind, { live: number; peak: number }>;

const stats: MemoryStats = {
  device: { live: 0, peak: 0 },
  pinned: { live: 0, peak: 0 },
  managed: { live: 0, peak: 0 },
};

/** Counts bytes that were allocated, or with a negative number, disposed. */
export function countBytes(kind: MemoryKind, bytes: number): void {
  const counts = stats[kind];
  counts.live += bytes;
  if (counts.live > counts.peak) counts.peak = counts.live;
}

/** The bytes that this thread has allocated and not disposed, and the most there ever were. Caches do not count. */
export function memoryStats(): MemoryStats {
  return { device: { ...stats.device }, pinned: { ...stats.pinned }, managed: { ...stats.managed } };
}

let queuedBytes = 0;

/** Memory that nothing holds any more, but that has not been released yet. */
export const unreleased = {
  /** Waiting for the GPU work or the host transfers that use it. */
  inUse: 0,

  /** Waiting for the release thread. */
  get queued(): number {
    if (queuedBytes > 0 && !hasQueuedReleases()) queuedBytes = 0;
    return queuedBytes;
  },

  queue(bytes: number): void {
    this.inUse -= bytes;
    queuedBytes = this.queued + bytes;
  },
};
