import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compile, DeviceBuffer } from "cuda-memory";
import { needsGpu, needsSimulator, onSimulator, type RunOptions, runNode } from "cuda-testing";
import { afterAll, expect, test } from "vitest";
import { chart } from "../src/histogram/chart.js";
import { BLOCK, SOURCE } from "../src/histogram/kernel.js";
import { Progress } from "../src/histogram/progress.js";

const folder = mkdtempSync(join(tmpdir(), "histogram test "));
afterAll(() => rmSync(folder, { recursive: true }));

const demo = (args: string[], env?: RunOptions["env"]) =>
  runNode(["examples/dist/histogram/start.js", ...args], { env: { INIT_CWD: folder, ...env } });

function save(name: string, contents: Uint8Array | string): string {
  writeFileSync(join(folder, name), contents);
  return name;
}

function countsOf(bytes: Uint8Array): number[] {
  const counts = new Float64Array(256);
  for (let i = 0; i < bytes.length; i++) counts[bytes[i]]++;
  return [...counts];
}

test("counts the Node executable by default", async () => {
  const { code, stdout } = await demo(["--json"]);
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    path: process.execPath,
    counts: countsOf(readFileSync(process.execPath)),
  });
});

test.for([1, 15, 16, 17, 100_003])("counts a file of %i bytes", async (size) => {
  const bytes = randomBytes(size);
  const { stdout } = await demo(["--json", save(`random ${size}`, bytes)]);
  expect(JSON.parse(stdout)).toMatchObject({ bytes: size, parts: 1, counts: countsOf(bytes) });
});

test("names the backend first, then draws and reports", async () => {
  const { code, stdout, stderr } = await demo([save("text.txt", "aaaabbcd")]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(onSimulator ? /^Using the simulator/ : /^Using the GPU: /);
  expect(stdout).toContain(`${join(folder, "text.txt")}, 8 B`);
  expect(stdout).toContain("1.7500 bits per byte");
  expect(stdout).toContain("0x61 'a' 50.0%, 0x62 'b' 25.0%");
  expect(stdout).toMatch(
    /█[\s\S]*Device +\S.*\nUpload +[\d.]+ GB\/s.*\nKernel +[\d.]+ ms.*\nCheck +all 256 counts match/,
  );
});

test("an empty file has no entropy and no chart", async () => {
  const { code, stdout } = await demo([save("empty", "")]);
  expect(code).toBe(0);
  expect(stdout).toContain("empty is empty");
  expect(stdout).not.toMatch(/NaN|█/);
});

test("a file that reports no size is read to its end", async (test) => {
  test.skip(process.platform !== "linux", "needs /proc");
  const { stdout } = await demo(["--json", "/proc/version"]);
  expect(JSON.parse(stdout).counts).toEqual(countsOf(readFileSync("/proc/version")));
});

test.for([
  [["absent"], /^Cannot read .*absent: there is no such file\.\n$/],
  [["."], /^Cannot read .*: it is a folder/],
  [["a", "b"], /^Name one file, not 2\.\s+Usage/],
  [["--fast"], /'--fast'[\s\S]*Usage/],
] as const)("%j is one clear error", async ([args, message]) => {
  const { code, stderr } = await demo([...args]);
  expect(code).toBe(1);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n +at /);
});

test("a file larger than the device goes in parts, with progress", async (test) => {
  needsSimulator(test, "a device with little memory");
  const bytes = randomBytes(20_000_003);
  const { stdout, stderr } = await demo(["--json", save("large", bytes)], { CUDA_SIM: `memory=${16 << 20}` });
  expect(JSON.parse(stdout).counts).toEqual(countsOf(bytes));
  expect(stderr).toMatch(/Counted \d\d% .*\nCounted 100% +20.0 MB of 20.0 MB\n$/);
});

test("a value can occur more than 2^32 times in a file", async (test) => {
  needsGpu(test, "the speed to count 4 GiB");
  truncateSync(join(folder, save("sparse", "x")), 2 ** 32 + 6);
  const { counts } = JSON.parse((await demo(["--json", "sparse"])).stdout);
  expect([counts[0], counts[0x78]]).toEqual([2 ** 32 + 5, 1]);
});

test("the kernel's totals carry past 32 bits", async () => {
  using module = await compile(SOURCE);
  using zeros = DeviceBuffer.alloc("u8", 100);
  using totals = DeviceBuffer.alloc("u64", 256).fill(2n ** 32n - 1n);
  module.kernel("histogram").launch({ grid: 2, block: BLOCK }, zeros, 100, totals);
  expect((await totals.toArray())[0]).toBe(2n ** 32n + 99n);
});

test("with no driver, the first line says that the simulator is used", async () => {
  const { code, stdout } = await demo([save("one", "a")], { CUDA_SYS_DRIVER: join(folder, "no driver") });
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Using the simulator \(cuda-sim\), not a GPU\. No NVIDIA driver.*\n[\s\S]*counts match/);
});

test("with a driver and no device, the simulator is used too", async (test) => {
  needsGpu(test, "a real driver to hide the devices from");
  const { code, stdout } = await demo([save("one", "a")], { CUDA_VISIBLE_DEVICES: "" });
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Using the simulator.*CUDA_ERROR_NO_DEVICE[\s\S]*counts match/);
});

test("with a device and no NVRTC, it says how to get NVRTC", async () => {
  const { code, stderr } = await demo([save("one", "a")], { CUDA_SYS_NVRTC: join(folder, "no nvrtc") });
  expect(code).toBe(1);
  expect(stderr).toMatch(/NVRTC[\s\S]*CUDA_SYS_NVRTC[\s\S]*cuda-doctor/);
  expect(stderr).not.toMatch(/\n +at /);
});

test.for([40, 80, 140, 300])("the chart fits %i columns, and shows the rarest value", (width) => {
  const counts = Array.from({ length: 256 }, (_, value) => (value === 0 ? 1e12 : Number(value === 255)));
  const lines = chart(counts, width, false).split("\n");
  expect(Math.max(...lines.slice(0, -1).map((line) => line.length))).toBeLessThanOrEqual(width);
  expect(lines[0]).toMatch(/^ +1T ┤█$/);
  expect(lines[11]).toMatch(/│█ +[▁-█]$/);
});

test("on a terminal, progress is one line that is cleared at the end", () => {
  let text = "";
  {
    using progress = new Progress(4000, { isTTY: true, write: (more) => (text += more) });
    progress.update(1000, 4);
  }
  expect(text.split("\r\x1b[K")).toEqual(["", expect.stringMatching(/^█+░+ 25% +1.0 kB of 4.0 kB$/), ""]);
});
