import { CUstreamCaptureMode, cuThreadExchangeStreamCaptureMode } from "cuda-sys/driver";
import { check } from "../errors.js";

const slot = new Int32Array(1);

function exchange(mode: number): number {
  slot[0] = mode;
  return cuThreadExchangeStreamCaptureMode(slot);
}

/**
 * Runs queries, waits and frees that come at a moment which the caller did not choose. Other code may have a capture
 * open, and the driver lets such calls ruin it, whichever stream they are about, unless this thread's mode is relaxed.
 */
export function besideCaptures<T>(doing: string, run: () => T): T {
  check(exchange(CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED), cuThreadExchangeStreamCaptureMode, doing);
  const before = slot[0];
  try {
    return run();
  } finally {
    if (exchange(before) !== 0) exchange(before);
  }
}
