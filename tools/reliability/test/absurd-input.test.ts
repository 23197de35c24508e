import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  CompileError,
  Context,
  CudaError,
  compile,
  compileFile,
  copy2D,
  DeviceBuffer,
  ManagedBuffer,
  memoryStats,
  PinnedBuffer,
} from "cuda-memory";
import { traceCalls } from "cuda-sim";
import { needsManagedMemory, onSimulator, repositoryRoot } from "cuda-testing";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";

describe("text that a shell would act on", () => {
  const root = mkdtempSync(join(tmpdir(), "shell-"));
  const witness = join(root, "witness");
  // Each would make a file in the witness folder.
  const PAYLOADS = ["$(touch a)", "`touch b`", "; touch c #", "'; touch d; '", '"; touch e; "', "| touch f", "> g"];
  const started = process.cwd();

  beforeAll(() => {
    mkdirSync(witness);
    process.chdir(witness);
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    expect(readdirSync(witness)).toEqual([]);
  });
  afterAll(() => {
    process.chdir(started);
    rmSync(root, { recursive: true });
  });

  test("arrives as it is in defines, folders and file names", async () => {
    const text = PAYLOADS.join(" ");
    // The compilers' own #include and #line syntax cannot hold a double quote.
    const name = text.replaceAll('"', "");
    const folder = join(root, name);
    mkdirSync(folder);
    writeFileSync(join(folder, "seven.h"), "#define SEVEN 7");
    writeFileSync(
      join(folder, `${name}.cu`),
      `#include "seven.h"
       __global__ void echo(unsigned char* out) { out[threadIdx.x] = TEXT[threadIdx.x] + SEVEN - 7; }`,
    );
    vi.stubEnv("CUDA_SAFE_CACHE_DIR", folder);
    vi.stubEnv("CUDA_SIM_CACHE", folder);
    using module = await compileFile(join(folder, `${name}.cu`), { defines: { TEXT: JSON.stringify(text) } });
    using out = DeviceBuffer.alloc("u8", text.length);
    module.kernel("echo").launch({ grid: 1, block: text.length }, out);
    expect(Buffer.from(await out.toArray()).toString()).toBe(text);
    using header = await DeviceBuffer.fromFile("u8", join(folder, "seven.h"));
    expect(header.length).toBe(15);
  });

  test("is only a wrong kernel name, flag or architecture", async () => {
    const source = "template <class T> __global__ void k() {} __global__ void plain() {}";
    const text = PAYLOADS.join(" ");
    await expect(compile(source, { kernels: [`k<int>${text}`], name: text })).rejects.toThrow(CompileError);
    using module = await compile(source);
    for (const payload of PAYLOADS) {
      expect(() => module.kernel(`plain${payload}`)).toThrow(CudaError);
      await expect(compile(source, { flags: [`--std=c++17 ${payload}`] })).rejects.toThrow();
      await expect(compile(source, { architecture: `sm_90${payload}` })).rejects.toThrow();
    }
  });

  test("has no shell to reach in any published package", () => {
    const sources = readdirSync(join(repositoryRoot, "packages")).flatMap((name) =>
      ["src", "native"].flatMap((part) => {
        const folder = join(repositoryRoot, "packages", name);
        if (!readdirSync(folder).includes(part)) return [];
        return readdirSync(join(folder, part), { recursive: true, withFileTypes: true }).filter((file) =>
          file.isFile(),
        );
      }),
    );
    const shell = /(?<![.\w])(_?popen|system|wordexp|exec|execSync)\(|\bshell:|"\/bin\/(ba)?sh"/;
    expect(sources.length).toBeGreaterThan(100);
    const paths = sources.map((file) => join(file.parentPath, file.name));
    expect(paths.filter((path) => shell.test(readFileSync(path, "utf8")))).toEqual([]);
  });
});

describe.for([2 ** 48, Number.MAX_SAFE_INTEGER, 2 ** 64, 1e300, Infinity])("a size of %d", (size) => {
  /** Refused at once means before the driver is asked to allocate, copy or wait. */
  async function refused(attempt: (context: Context) => unknown): Promise<void> {
    const context = Context.default();
    context.alloc(1).dispose();
    const before = [memoryStats().device.live, context.liveResources()];
    using trace = onSimulator ? traceCalls() : undefined;
    const error = await (async () => attempt(context))().then(
      () => "no error",
      (thrown) => thrown,
    );
    expect(error instanceof RangeError || error.code === "CUDA_ERROR_OUT_OF_MEMORY", String(error)).toBe(true);
    expect(trace?.stop().filter((name) => /Alloc(?!ation)|Create|cpy|Launch|Synchronize/.test(name)) ?? []).toEqual([]);
    expect([memoryStats().device.live, context.liveResources()]).toEqual(before);
  }

  test("is refused at once for memory and arrays", async () => {
    await refused(() => DeviceBuffer.alloc("f64", size));
    await refused(() => DeviceBuffer.allocUnsafe("u8", size, { pooled: false }));
    await refused(() => DeviceBuffer.allocPitched("f32", size, size));
    await refused(() => PinnedBuffer.alloc("u8", size));
    await refused(() => DeviceBuffer.from("f32", { length: size }));
    await refused(() => DeviceBuffer.fromFile("u8", process.execPath, { length: size }));
    await refused((context) => context.allocPhysical(size));
    await refused((context) => context.createArray({ width: size, format: "f32" }));
    await refused((context) => context.createMipmappedArray({ width: 4, height: 4, format: "f32", levels: size }));
  });

  test("is refused at once for managed memory", async (context) => {
    needsManagedMemory(context);
    await refused(() => ManagedBuffer.alloc("u8", size));
    await refused(() => ManagedBuffer.alloc("u8", size, { oversubscribe: true }));
  });

  test("is refused at once for copies and launches", async () => {
    using module = await compile("__global__ void nothing() {}");
    const kernel = module.kernel("nothing");
    using buffer = DeviceBuffer.alloc("u8", 16);
    await refused(() => buffer.write(new Uint8Array(1), { offset: size }));
    await refused(() => buffer.subarray(0, size));
    await refused(() => copy2D(buffer, new Uint8Array(16), { width: 1, height: size }));
    await refused(() => kernel.launch({ threads: size }));
    await refused(() => kernel.launch({ grid: size, block: 1 }));
    await refused(() => kernel.launch({ threads: 1, sharedMemoryBytes: size }));
  });
});
