import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { addressOf, arrayBufferAt, ExternalView } from "cuda-sys/host";
import { isAllocated } from "cuda-testing/is-allocated";
import { describe, expect, vi } from "vitest";
import { pause, test } from "./host-threads-fixture.js";

const memory = new Uint8Array(new SharedArrayBuffer(4096));
const address = addressOf(memory);

async function moveAway(buffer: ArrayBuffer): Promise<Uint8Array> {
  const stream = new ReadableStream({ type: "bytes", start: (source) => source.enqueue(new Uint8Array(buffer)) });
  return (await stream.getReader().read()).value;
}

async function collect(): Promise<void> {
  for (let round = 0; round < 3; round++) {
    await pause(5);
    gc();
  }
}

describe("arrayBufferAt", () => {
  test("shares the memory, with no copy", () => {
    const bytes = new Uint8Array(arrayBufferAt(address + 16n, 4));
    bytes[0] = 7;
    memory[17] = 8;
    expect([memory[16], bytes[1], bytes.length]).toEqual([7, 8, 4]);
  });

  test("refuses bad input", () => {
    expect(() => arrayBufferAt(0n, 4)).toThrow("must not be null");
    expect(() => arrayBufferAt(16, 4)).toThrow("must be a bigint");
    for (const length of [-1, 0.5, Number.NaN, 2 ** 53])
      expect(() => arrayBufferAt(address, length)).toThrow(RangeError);
  });
});

describe("an ExternalView", () => {
  test("that is revoked is detached, and says so once", async () => {
    const unreachable = vi.fn();
    const view = new ExternalView(address, 16, undefined, unreachable);
    const bytes = new Uint8Array(view.buffer);
    view.revoke();
    expect([bytes.length, view.buffer, unreachable.mock.calls.length]).toEqual([0, undefined, 1]);
    view.revoke();
    await collect();
    expect(unreachable).toHaveBeenCalledOnce();
  });

  test("says when its buffer was collected", async () => {
    const unreachable = vi.fn();
    const view = new ExternalView(address, 16, undefined, unreachable);
    await vi.waitUntil(() => collect().then(() => unreachable.mock.calls.length > 0), 30_000);
    expect(view.buffer).toBeUndefined();
  });

  test("that was moved away is reachable until the alias is collected", async () => {
    const unreachable = vi.fn();
    const view = new ExternalView(address, 16, undefined, unreachable);
    const aliases = [await moveAway(view.buffer)];
    view.revoke();
    await collect();
    expect([aliases[0].length, view.buffer, unreachable.mock.calls.length]).toEqual([16, undefined, 0]);
    aliases.pop();
    await vi.waitUntil(() => collect().then(() => unreachable.mock.calls.length > 0), 30_000);
    expect(unreachable).toHaveBeenCalledOnce();
  });

  test("keeps its memory past its Worker's end only if it was moved away", async ({ context }) => {
    const source = `
      const { cuCtxSetCurrent, cuMemFreeHost, cuMemHostAlloc } = require("cuda-sys/driver");
      const { ExternalView, PendingRelease } = require("cuda-sys/host");
      const { parentPort, workerData: context } = require("node:worker_threads");
      cuCtxSetCurrent(context);
      globalThis.views = ["kept", "moved"].map(() => {
        const release = new PendingRelease(cuMemFreeHost, { context });
        cuMemHostAlloc(release.slot, 4096, 0);
        return { address: release.handle, buffer: new ExternalView(release.handle, 4096, release, () => {}).buffer };
      });
      (${moveAway})(views[1].buffer).then((alias) => {
        parentPort.postMessage([views[0].address, views[1].address, alias.fill(5)], [alias.buffer]);
      });`;
    const [[kept, moved, alias]] = await once(new Worker(source, { eval: true, workerData: context }), "message");
    // The older entry goes last.
    await vi.waitUntil(() => !isAllocated(kept), 30_000);
    expect(isAllocated(moved)).toBe(true);
    expect(alias).toEqual(new Uint8Array(4096).fill(5));
  });
});
