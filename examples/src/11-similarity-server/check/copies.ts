// Every matrix comes from the main thread's pool, so the driver's figure for that pool says how many there are. The
// device's free memory would not do, since other processes change it.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { Context } from "cuda-memory";
import { DIMENSIONS, ROWS } from "../matrix.js";

export const MATRIX_BYTES = ROWS * DIMENSIONS * 2;

/** Waits until the device holds that many matrices. One that was let go stays until its last search has finished. */
export async function expectCopies(count: number): Promise<void> {
  const { pool } = Context.default();
  for (const deadline = Date.now() + 30_000; ; await setTimeout(10)) {
    pool.trim();
    const copies = Math.round(pool.reservedBytes / MATRIX_BYTES);
    if (copies === count) return;
    assert.ok(Date.now() < deadline, `the device holds ${copies} matrices, not ${count}`);
  }
}
