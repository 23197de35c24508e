import { CUstreamCaptureMode, cuThreadExchangeStreamCaptureMode } from "cuda-sys/driver";
import { check } from "../device/errors.js";

const slot = new Int32Array(1);

function exchange(mode: number): number {
  slot[0] = mode;
  return cuThreadExchangeStreamCaptureMode(slot);
}

/**
 * Runs driver calls that may come while a capture is open, ours or other code's. Unless this thread's mode is relaxed,
 * a query, wait, allocation or free invalidates that capture, even if it concerns another stream.
 */
export function withRelaxedCaptureMode<T>(doing: string, run: () => T): T {
  check(exchange(CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED), cuThreadExchangeStreamCaptureMode, doing);
  const before = slot[0];
  try {
    return run();
  } finally {
    if (exchange(before) !== 0) exchange(before);
  }
}
