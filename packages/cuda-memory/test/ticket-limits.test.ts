// Running out of memory while tickets hold some.
import { Context, DeviceBuffer, revokeTicket } from "cuda-memory";
import { needsSimulator, runScript } from "cuda-testing";
import { expect } from "vitest";
import { test } from "./ticket-fixture.js";

const SMALL_DEVICE = "a device small enough to fill";
const overHalf = () => Math.floor(0.6 * Context.default().device.totalMemory);

test.for(["share", "transfer"])("a ticket from %s that was dropped unposted makes room", async (send, { skip }) => {
  needsSimulator({ skip }, SMALL_DEVICE);
  const source = `
    import { DeviceBuffer } from "cuda-memory";
    async function dropTicket() {
      const buffer = DeviceBuffer.allocUnsafe("u8", ${overHalf()});
      await buffer.${send}();
      buffer.dispose();
    }
    for (let i = 0; i < 3; i++) await dropTicket().then(() => new Promise(setImmediate));`;
  expect(await runScript(source)).toMatchObject({ code: 0, stderr: "" });
});

test.for([true, false])("the error names what tickets hold, with pooled: %s", async (pooled, { skip }) => {
  needsSimulator({ skip }, SMALL_DEVICE);
  const allocate = (bytes) => DeviceBuffer.allocUnsafe("u8", bytes, { pooled });
  const ticket = structuredClone(await allocate(overHalf()).transfer());
  expect(() => allocate(overHalf())).toThrow(new RegExp(`${overHalf()} bytes were shared or .* revokeTicket`));
  revokeTicket(ticket);
  allocate(overHalf()).dispose();
  expect(() => allocate(2 * overHalf())).toThrow(/smaller parts\.$/);
});

test("pinned memory counts once against a container's limit, wherever it has gone", async () => {
  const source = `
    process.constrainedMemory = () => 64 << 20;
    const { PinnedBuffer, revokeTicket } = await import("cuda-memory");
    const allocate = () => PinnedBuffer.allocUnsafe("u8", 25 << 20);
    const shared = allocate();
    const tickets = structuredClone([await shared.share(), await allocate().transfer()]);
    try { allocate(); } catch (error) { console.log(error.code); }
    revokeTicket(tickets[1]);
    console.log(allocate().byteLength >> 20, shared.shared);`;
  expect(await runScript(source)).toMatchObject({ code: 0, stdout: "CUDA_ERROR_OUT_OF_MEMORY\n25 true\n" });
});
