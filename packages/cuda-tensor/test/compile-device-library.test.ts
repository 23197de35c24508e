// The device library under NVIDIA's own compiler, which needs no GPU.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, type TestContext, test } from "vitest";
import { runWithNvrtc, useScratchFolders } from "../../cuda-safe/test/compile-fixtures.js";
import { DEFINITIONS, withDeviceLibrary } from "../dist/device/library.js";
import { type Entry, entriesOf, isAccepted, mixedEntries } from "./elementwise/matrix.js";
import { formulaOf, kernelFor } from "./elementwise/one-kernel.js";
import { ALL_TYPES } from "./numpy/host-array.js";

const folderWith = useScratchFolders();

function sourceOf(entries: Entry[]): string {
  return kernelFor(entries.filter((entry) => isAccepted(() => formulaOf(entry))).map(formulaOf)).source;
}

/** The PTX of `source`, which must compile with no warning but 177, for an unused variable. */
async function ptxOf(context: TestContext, version: string, architecture: number, source: string): Promise<string> {
  const path = join(folderWith(), "library.cu");
  writeFileSync(path, withDeviceLibrary(source));
  const body = `
    const source = (await import("node:fs")).readFileSync(${JSON.stringify(path)}, "utf8");
    const flags = ["--diag-suppress=177"];
    const { image, log } = await compile(source, { architecture: "compute_${architecture}", flags });
    return [log, Buffer.from(image).toString()];`;
  const [log, ptx] = (await runWithNvrtc(context, version, body)) as string[];
  expect(log).toBe("");
  return ptx;
}

describe("withDeviceLibrary", () => {
  test("adds nothing to a source that mentions no definition", () => {
    const source = "int constructor, my_logistic, c64x;";
    expect(withDeviceLibrary(source)).toBe(source);
  });

  test("adds each definition once, after those that it uses", () => {
    const source = "signed_floor_div(shift_left(a, b), shift_left(b, a))";
    const needed = ["wrapping", "signed_floor_div", "shift_left"].map((name) => DEFINITIONS.get(name));
    expect(withDeviceLibrary(source)).toBe([...needed, source].join("\n"));
  });

  test("no definition needs a header or knows of the simulator", () => {
    expect([...DEFINITIONS.values()].join("\n")).not.toMatch(/#\s*include|CUDA_SIM/);
  });
});

describe.each([
  ["12.9", 75],
  ["13.0", 90],
])("NVRTC %s for compute capability %i", (version, architecture) => {
  test("compiles every definition and every instruction", async (context) => {
    const instructions = sourceOf([...ALL_TYPES.flatMap(entriesOf), ...mixedEntries()]);
    // A function that no kernel calls is checked but not optimized, which saves most of the time.
    const source = `// ${[...DEFINITIONS.keys()]}\n${instructions.replace("__global__", "__device__")}`;
    expect(await ptxOf(context, version, architecture, source)).toContain(`.target sm_${architecture}`);
  });

  test("converts 16-bit floats in one instruction, where the GPU has one", async (context) => {
    const casts = entriesOf("f32").filter(({ name }) => /to b?f16/.test(name));
    const ptx = await ptxOf(context, version, architecture, sourceOf(casts));
    const expected = ["cvt.f32.f16", "cvt.rn.f16.f32", ...(architecture >= 80 ? ["cvt.rn.bf16.f32"] : [])];
    expect(new Set(ptx.match(/cvt\S*f16\S*/g))).toEqual(new Set(expected));
  });

  test("keeps single precision out of the slow double-precision units", async (context) => {
    // CUDA's own sine and cosine use a double to reduce a huge argument.
    const single = [...entriesOf("f32"), ...entriesOf("c64")].filter(
      ({ name }) => !/f64|c128|^(sin|cos|tan)\(|^(sinh|cosh|tanh|exp|expm1|pow)\(c64/.test(name),
    );
    expect((await ptxOf(context, version, architecture, sourceOf(single))).match(/\w+\S*\.f64/g)).toBeNull();
  });
});
