// Counts what tensor operations ask of cuda-memory.
import { Context, Kernel, memoryStats } from "cuda-memory";
import { vi } from "vitest";

export interface Work {
  launches: number;
  /** The size of each. */
  allocations: number[];
  /** The most device memory in use at a launch, beyond what was in use before. */
  peakBytes: number;
  /** The source of each blocking compile. */
  compiles: string[];
}

/** What `run` does. Its result is disposed, if it can be. */
export function workOf(run: () => unknown): Work {
  const before = memoryStats().device.live;
  const { launch } = Kernel.prototype;
  let [launches, peakBytes] = [0, 0];
  using alloc = vi.spyOn(Context.prototype, "alloc");
  using compile = vi.spyOn(Context.prototype, "compileSync");
  // A spy would keep every argument of every launch.
  Kernel.prototype.launch = function (...args) {
    launches++;
    peakBytes = Math.max(peakBytes, memoryStats().device.live - before);
    return launch.apply(this, args);
  };
  try {
    (run() as Partial<Disposable> | undefined)?.[Symbol.dispose]?.();
  } finally {
    Kernel.prototype.launch = launch;
  }
  const [allocations, compiles] = [alloc.mock.calls.map(([bytes]) => bytes), compile.mock.calls.map(([text]) => text)];
  return { launches, allocations, peakBytes, compiles };
}
