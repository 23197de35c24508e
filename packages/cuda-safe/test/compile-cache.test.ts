import { readdirSync, readFileSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { runScript } from "../../../tools/testing/src/index.js";
import { decodeEntry, encodeEntry } from "../dist/compiler/cache.js";
import { type CompileOptions, compileProgram, compileProgramSync } from "../dist/compiler/compile.js";
import { signatures, target, useScratchFolders } from "./compile-fixtures.js";

const folderWith = useScratchFolders();
const source = 'extern "C" __global__ void k(int* p) {}';
const compile = (text = source, options?: CompileOptions) => compileProgram(text, options, target);
const cacheFolder = () => process.env.CUDA_SAFE_CACHE_DIR as string;
const entries = () => readdirSync(cacheFolder()).map((name) => join(cacheFolder(), name));

test("a second compile gives the same program from the cache", async () => {
  const cold = await compile();
  expect(cold.fromCache).toBe(false);
  expect(await compile()).toEqual({ ...cold, fromCache: true });
  expect(compileProgramSync(source, {}, target)).toEqual({ ...cold, fromCache: true });
  expect((await compile(source, { cache: false })).fromCache).toBe(false);
  expect(entries()).toHaveLength(1);
});

test("every option and the device are part of the key", async () => {
  const options = [
    {},
    { defines: { A: 1 } },
    { flags: ["--use_fast_math"] },
    { headers: { "a.h": "" } },
    { kernels: ["k"] },
    { name: "b.cu" },
  ];
  for (const each of options) expect((await compile(source, each)).fromCache).toBe(false);
  expect((await compileProgram(source, {}, { ...target, computeCapability: 80 })).fromCache).toBe(false);
});

test("an edited header is noticed at any depth, and so is a new one that shadows it", async () => {
  const first = folderWith();
  const second = folderWith({
    "sub/outer.h": '#pragma once\n# include /* c */ "middle.h"',
    "sub/middle.h": '#include <inner.h>\n#include "outer.h"',
    "inner.h": "typedef int T;",
  });
  const run = async () => {
    const program = await compile('#include "sub/outer.h"\n__global__ void k(T) {}', {
      includePaths: [first],
      flags: [`-I${second}`],
    });
    return [program.fromCache, ...signatures(program)];
  };
  expect([await run(), await run()]).toEqual([
    [false, "k(int)"],
    [true, "k(int)"],
  ]);
  writeFileSync(join(second, "inner.h"), "typedef char T;");
  expect(await run()).toEqual([false, "k(char)"]);
  writeFileSync(join(first, "inner.h"), "typedef bool T;");
  expect(await run()).toEqual([false, "k(bool)"]);
});

test("a header that appears under __has_include is noticed", async () => {
  const includePaths = [folderWith()];
  const text = "#if __has_include(<maybe.h>)\n__global__ void k() {}\n#endif";
  expect(signatures(await compile(text, { includePaths }))).toEqual([]);
  writeFileSync(join(includePaths[0], "maybe.h"), "");
  expect(signatures(await compile(text, { includePaths }))).toEqual(["k()"]);
});

test.for([
  ["the source's folder", (link) => ({ name: join(link, "k.cu") })],
  ["includePaths", (link) => ({ includePaths: [link] })],
  ["a flag with spaces around it", (link) => ({ flags: [` -I${link} `] })],
])("an edit is noticed in the parent of a linked folder, given as %s", async ([, options], context) => {
  context.skip(process.platform === "win32", "needs symbolic links");
  const folder = folderWith({ "real/kernels/k.cu": "", "real/common.h": "typedef int T;" });
  symlinkSync("real/kernels", join(folder, "link"));
  const text = '#include "../common.h"\n__global__ void k(T) {}';
  const run = async () => signatures(await compile(text, options(join(folder, "link"))));
  expect(await run()).toEqual(["k(int)"]);
  writeFileSync(join(folder, "real/common.h"), "typedef char T;");
  expect(await run()).toEqual(["k(char)"]);
});

test("headers that include themselves through a link are read once", async (context) => {
  context.skip(process.platform === "win32", "needs symbolic links");
  const folder = folderWith({ "a.h": '#if 0\n#include "x/a.h"\n#include "y/a.h"\n#endif' });
  for (const name of ["x", "y"]) symlinkSync(".", join(folder, name));
  const run = async () => (await compile('#include "a.h"', { includePaths: [folder] })).fromCache;
  expect([await run(), await run()]).toEqual([false, true]);
});

test("a source whose inputs cannot be listed is not cached", async () => {
  await compile("#include NAME", { defines: { NAME: '"a.h"' }, includePaths: [folderWith({ "a.h": "" })] });
  await compile("__device__ char built[] = __TIME__;");
  expect(entries()).toEqual([]);
});

test("a corrupt entry is replaced, and an unusable folder is ignored", async () => {
  await compile();
  const [path] = entries();
  writeFileSync(path, readFileSync(path).subarray(0, -1));
  expect([(await compile()).fromCache, (await compile()).fromCache]).toEqual([false, true]);
  vi.stubEnv("CUDA_SAFE_CACHE_DIR", join(path, "below a file"));
  expect(signatures(await compile())).toEqual(["k(int*)"]);
});

test("no damaged entry is taken for a program", () => {
  const program = {
    image: Uint8Array.of(1, 2, 3),
    format: "cubin",
    log: "é",
    fromCache: true,
    kernels: [],
    globals: [],
  } as const;
  const entry = encodeEntry("key", program);
  expect(decodeEntry("key", entry)).toEqual(program);
  expect(decodeEntry("other key", entry)).toBeUndefined();
  const refused = fc.property(
    fc.nat(entry.length),
    fc.nat(entry.length),
    fc.uint8Array({ maxLength: 4 }),
    (at, cut, put) => {
      const damaged = Buffer.concat([entry.subarray(0, at), put, entry.subarray(at + cut)]);
      return damaged.equals(entry) || decodeEntry("key", damaged) === undefined;
    },
  );
  fc.assert(refused, { seed: 1, numRuns: 5000 });
});

test("the least recently used entries go when the cache is full, and others' files stay", async () => {
  const numbered = (n: number) => compile(`${source} // ${n}`);
  await numbered(0);
  await numbered(1);
  for (const path of entries()) utimesSync(path, 1, 1);
  vi.stubEnv("CUDA_SAFE_CACHE_BYTES", String(Math.floor(statSync(entries()[0]).size * 2.5)));
  writeFileSync(join(cacheFolder(), "notes.txt"), Buffer.alloc(1 << 20));
  await numbered(0);
  await numbered(2);
  expect(entries()).toHaveLength(3);
  expect([(await numbered(0)).fromCache, (await numbered(1)).fromCache]).toEqual([true, false]);
  vi.stubEnv("CUDA_SAFE_CACHE_BYTES", "1 GB");
  await expect(compile()).rejects.toThrow(/CUDA_SAFE_CACHE_BYTES is "1 GB"/);
});

test("processes that fill one cache at once leave one whole entry", async () => {
  const script = `import { compileProgram } from "./packages/cuda-safe/dist/compiler/compile.js";
    console.log((await compileProgram(${JSON.stringify(source)}, {}, ${JSON.stringify(target)})).kernels[0].name);`;
  for (const outcome of await Promise.all([1, 2, 3].map(() => runScript(script)))) {
    expect(outcome).toMatchObject({ code: 0, stdout: "k\n", stderr: "" });
  }
  expect(entries()).toHaveLength(1);
  expect((await compile()).fromCache).toBe(true);
});
