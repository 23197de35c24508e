import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { isMainThread } from "node:worker_threads";

if (isMainThread) setFlagsFromString("--expose-gc");
const gc: () => void = globalThis.gc ?? runInNewContext("gc");

/** Collects, and lets the finalizers run. */
export async function collectGarbage(): Promise<void> {
  gc();
  await setImmediate();
  await setImmediate();
}

/** For programs that drop resources on purpose. Other warnings still print. */
export function ignoreLeakWarnings(): void {
  process.removeAllListeners("warning").on("warning", (warning) => {
    if (warning.name !== "CudaLeakWarning") console.error(warning);
  });
}
