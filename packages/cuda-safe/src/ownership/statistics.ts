export type MemoryKind = "device" | "pinned" | "managed";

export type MemoryStats = Record<MemoryKind, { live: number; peak: number }>;

/** This thread's bytes of one kind of memory. */
class ByteCounts {
  /** Allocated and not disposed. */
  live = 0;
  peak = 0;
  /** Disposed and not freed, for any reason. */
  disposed = 0;
  /** The disposed bytes that wait only for GPU work or host transfers to finish. */
  inUse = 0;
  /** The disposed bytes that wait for their views to be collected. */
  viewed = 0;

  addLive(bytes: number): void {
    this.live += bytes;
    if (this.live > this.peak) this.peak = this.live;
  }
}

export const byteCounts: Readonly<Record<MemoryKind, ByteCounts>> = {
  device: new ByteCounts(),
  pinned: new ByteCounts(),
  managed: new ByteCounts(),
};

export const viewedBytes = (): number => byteCounts.pinned.viewed + byteCounts.managed.viewed;

/** The bytes that this thread has allocated and not disposed, and the most there ever were. Caches do not count. */
export function memoryStats(): MemoryStats {
  const of = (kind: MemoryKind) => ({ live: byteCounts[kind].live, peak: byteCounts[kind].peak });
  return { device: of("device"), pinned: of("pinned"), managed: of("managed") };
}
