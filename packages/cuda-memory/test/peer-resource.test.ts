import { Context, DeviceBuffer } from "cuda-memory";
import { enqueue, PeerResource } from "cuda-safe/extension";
import { expect, test, vi } from "vitest";

test.for(["toArray", "toArraySync"] as const)("%s stops asking about an operation that has succeeded", async (read) => {
  const finished = vi.fn(() => 1);
  const link = { queued: 1, onFailure: new Set(), throwIfFailed() {}, endRun() {}, close() {} };
  using peers = new PeerResource(
    "peers",
    Context.default(),
    Object.defineProperty(link, "finished", { get: finished }),
  );
  using buffer = DeviceBuffer.fromSync("f32", [1]);
  enqueue({ writes: [peers, buffer] }, () => {});
  await buffer[read]();
  expect(finished).toHaveBeenCalled();
  finished.mockClear();
  await buffer[read]();
  expect(finished).not.toHaveBeenCalled();
});
