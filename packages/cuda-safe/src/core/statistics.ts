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

/** The bytes that were disposed, but cannot be released yet. */
export const unreleased = {
  /** Waiting for the GPU work or the host transfers that use them. */
  inUse: { device: 0, pinned: 0, managed: 0 } satisfies Record<MemoryKind, number>,
  /** Waiting for their views to be collected. */
  viewed: 0,
};
