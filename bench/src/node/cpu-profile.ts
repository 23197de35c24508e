import { Session } from "node:inspector/promises";
import { basename } from "node:path";

const FUNCTIONS_KEPT = 14;

/** Runs `body` under V8's sampling profiler. Gives the top functions' shares of the time, without their callees. */
export async function withCpuProfile<T>(body: () => Promise<T>): Promise<[T, Record<string, number>]> {
  const session = new Session();
  session.connect();
  try {
    await session.post("Profiler.enable");
    await session.post("Profiler.setSamplingInterval", { interval: 200 });
    // Starting allocates while it holds a lock that a full collection takes, so Node 20 deadlocks if one is due.
    globalThis.gc?.();
    await session.post("Profiler.start");
    const result = await body();
    const { profile } = await session.post("Profiler.stop");
    const hits = new Map<string, number>();
    let total = 0;
    for (const { callFrame, hitCount = 0 } of profile.nodes) {
      if (callFrame.url.startsWith("node:inspector")) continue;
      const { functionName, url } = callFrame;
      const name = url ? `${functionName || "(anonymous)"} in ${basename(url)}` : functionName || "(addon and driver)";
      hits.set(name, (hits.get(name) ?? 0) + hitCount);
      total += hitCount;
    }
    const top = [...hits].sort((a, b) => b[1] - a[1]).slice(0, FUNCTIONS_KEPT);
    return [result, Object.fromEntries(top.map(([name, count]) => [name, count / (total || 1)]))];
  } finally {
    session.disconnect();
  }
}
