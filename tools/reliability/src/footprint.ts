// What the process holds, for telling whether ended Workers left anything behind.
import { readdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { type Context, trim } from "cuda-memory";
import { isActive, liveObjects } from "cuda-sim";
import { collectGarbage } from "./collect-garbage.js";

export interface Footprint {
  residentMiB: number;
  deviceMiB: number;
  threads: number;
  descriptors: number;
  /** Counted on the simulator alone. */
  nativeObjects: number;
}

const mebibytes = (bytes: number) => Math.round(bytes / 2 ** 20);

function measure(context: Context): Footprint {
  const { free, total } = context.memoryInfo();
  return {
    residentMiB: mebibytes(process.memoryUsage.rss()),
    deviceMiB: mebibytes(total - free),
    threads: readdirSync("/proc/self/task").length,
    descriptors: readdirSync("/proc/self/fd").length,
    nativeObjects: isActive() ? Object.values(liveObjects()).reduce((sum, count) => sum + count) : 0,
  };
}

/** Measures once ended Workers' resources have stopped going, which happens on threads of their own. */
export async function settledFootprint(context: Context): Promise<Footprint> {
  for (let round = 0; round < 3; round++) await collectGarbage();
  trim();
  let last = "";
  for (let calm = 0; calm < 5; await setTimeout(50)) {
    const now = JSON.stringify({ ...measure(context), residentMiB: 0, deviceMiB: 0 });
    calm = now === last ? calm + 1 : 0;
    last = now;
  }
  // The driver may put off giving back a destroyed pool's memory until the next wait.
  trim();
  return measure(context);
}
