// Unloading a module waits for running kernels, so it is queued for an idle moment. Unlike the other releases it holds up
// no other call. So each load has the queued ones go ahead, which keeps them from piling up on a GPU that is never idle.
import type { NativeHandle } from "../ownership/native-handle.js";

const queued: NativeHandle[] = [];

export function queueUnload(module: NativeHandle): void {
  module.release.queue();
  queued.push(module);
}

export function hurryUnloads(): void {
  for (const { release } of queued.splice(0)) release.hurry();
}
