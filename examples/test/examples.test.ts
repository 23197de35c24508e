import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isAvailable } from "cuda-sys";
import { needsManagedMemory, needsSimulator, type RunOptions, runNode } from "cuda-testing";
import { PNG } from "pngjs";
import { afterAll, expect, test } from "vitest";
import { LOOPBACK } from "../../packages/cuda-nccl/test/fixtures/processes.js";

const folder = mkdtempSync(join(tmpdir(), "examples-"));
afterAll(() => rmSync(folder, { recursive: true }));

const numbered = readdirSync(new URL("../src", import.meta.url)).filter((name) => /^\d\d-/.test(name));
const programs = numbered.filter((name) => name.endsWith(".ts")).map((name) => name.slice(0, -3));

/** An example checks its own result. Anything on stderr, such as a warning of a leak, is a failure too. */
async function run(name: string, args: string[] = [], env?: RunOptions["env"]): Promise<string> {
  const { code, stdout, stderr } = await runNode([`examples/dist/${name}.js`, ...args], {
    env: { TMPDIR: folder, ...LOOPBACK, ...env },
  });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout;
}

test.for(programs)("%s", async (name, test) => {
  if (name.includes("managed")) needsManagedMemory(test);
  if (name.includes("cublas")) test.skip(!isAvailable("cublas"), "cuBLAS is not installed");
  if (name.includes("k-means")) test.skip(!isAvailable("nccl"), "NCCL is not installed");
  expect(await run(name)).toMatch(/^OK: .*\n$/m);
});

test("05-managed-memory on a device that takes no hints", async (test) => {
  needsManagedMemory(test);
  needsSimulator(test, "a device without concurrent managed access");
  expect(await run("05-managed-memory", [], { CUDA_SIM: "concurrentManagedAccess=0" })).toContain("without hints");
});

test("06-image-filter spreads one pixel of a given file over its neighbours", async () => {
  const [input, output] = [join(folder, "dot.png"), join(folder, "blurred dot.png")];
  const image = new PNG({ width: 5, height: 3 });
  image.data.fill(0)[4 * 7] = 160;
  writeFileSync(input, PNG.sync.write(image));
  await run("06-image-filter", [input, output]);
  const reds = [...PNG.sync.read(readFileSync(output)).data].filter((_, i) => i % 4 === 0);
  expect(reds).toEqual([0, 10, 20, 10, 0, 0, 20, 40, 20, 0, 0, 10, 20, 10, 0]);
});

test("12-kernel-tests passes under its own configuration", async () => {
  const vitest = ["node_modules/vitest/vitest.mjs", "run", "--root", "examples/src/12-kernel-tests", "--no-cache"];
  // Without the suite's choice of libraries, so that the example has to make its own.
  const env = { CUDA_SYS_DRIVER: undefined, CUDA_SYS_NVRTC: undefined, NO_COLOR: "1", FORCE_COLOR: undefined };
  const { code, stdout, stderr } = await runNode(vitest, { env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/Tests +14 passed \(14\)/);
});

test("the README lists every example", () => {
  const readme = readFileSync(new URL("../README.md", import.meta.url), "utf8");
  expect(numbered.filter((name) => !readme.includes(`(src/${name})`))).toEqual([]);
});
