// Checks that what ended Workers held has gone.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { isActive, liveObjects, staleHandleUses } from "cuda-sim";

/** Releases run on threads of their own, so `check` gets time to pass. */
export async function eventually(check: () => void): Promise<void> {
  for (const deadline = Date.now() + 30_000; ; await setTimeout(20)) {
    try {
      return check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Only the simulator can tell that nothing is left but this thread's context, with its stream and pool. */
export async function expectOnlyOwnObjects(): Promise<void> {
  if (!isActive()) return;
  await eventually(() => {
    const live = Object.entries(liveObjects()).filter(([, count]) => count > 0);
    assert.deepEqual(Object.fromEntries(live), { contexts: 1, streams: 1, pools: 1 });
  });
  assert.equal(staleHandleUses(), 0, "destroyed handles were used");
}
