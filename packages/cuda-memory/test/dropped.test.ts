import { needsSimulator, runScript } from "cuda-testing";
import { expect, test } from "vitest";

const loop = (make: string, rounds: number) => `
  import { setImmediate } from "node:timers/promises";
  import { Context, DeviceBuffer, memoryStats, PinnedBuffer } from "cuda-memory";
  const request = async () => void (await ${make});
  for (let i = 0; i < ${rounds}; i++) await setImmediate(await request());
  console.log(Math.max(memoryStats().device.peak, memoryStats().pinned.peak));`;

test.for([
  'DeviceBuffer.allocUnsafe("u8", 16 << 20).subarray(0, 4).fill(1).toArray()',
  'PinnedBuffer.allocUnsafe("u8", 16 << 20).subarray(0, 4).fill(1).toArray()',
  'Context.default().createArray({ width: 2048, height: 2048, format: "f32" })',
])("a loop that yields and drops %s stays small, with one warning", async (make) => {
  const { code, stdout, stderr } = await runScript(loop(make, 200));
  expect([code, stderr.match(/CUDA_SAFE_UNDISPOSED/g)?.length], stderr).toEqual([0, 1]);
  expect(Number(stdout)).toBeLessThan(100 * (16 << 20));
});

test("dropped buffers are collected at once when the device is full", async (context) => {
  needsSimulator(context, "a small device of its own");
  const source = loop('DeviceBuffer.allocUnsafe("u8", 12 << 20)', 30);
  const { code, stderr } = await runScript(source, { env: { CUDA_SIM: `memory=${32 << 20}` } });
  expect([code, stderr.match(/CUDA_SAFE_UNDISPOSED/g)?.length], stderr).toEqual([0, 1]);
});

test("requests that dispose their buffers cause no collections", async () => {
  const { stdout, stderr } = await runScript(`
    import { constants } from "node:perf_hooks";
    import { setImmediate, setTimeout } from "node:timers/promises";
    import { DeviceBuffer } from "cuda-memory";
    let collections = 0;
    const isMajor = ({ detail }) => detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR;
    new PerformanceObserver((list) => (collections += list.getEntries().filter(isMajor).length)).observe({ type: "gc" });
    for (let i = 0; i < 200; i++) (await setImmediate(DeviceBuffer.allocUnsafe("u8", 100 << 20))).dispose();
    await setTimeout(20);
    console.log(collections);`);
  expect(Number.parseInt(stdout, 10), stderr).toBeLessThan(4);
});

test.for([
  'const held = DeviceBuffer.allocUnsafe("u8", 12 << 20); held.stream.capture(() => void held.fill(1))',
  'const held = context.createArray({ width: 1024, height: 3072, format: "f32" }); context.createTexture(held)',
])("what is dropped and holds disposed memory is collected when the device is full: %s", async (make, context) => {
  needsSimulator(context, "a small device of its own");
  const source = loop(`((context) => { ${make}; held.dispose(); })(Context.default())`, 30);
  const { code, stderr } = await runScript(source, { env: { CUDA_SIM: `memory=${32 << 20}` } });
  expect(code, stderr).toBe(0);
});
