// A real library must never be given the simulator's addresses.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isAvailable, type LibraryName, libraryInfo, libraryNames } from "cuda-sys";
import { curandCreateGenerator } from "cuda-sys/curand";
import { needsSimulator, runScript } from "cuda-testing";
import { beforeEach, expect, test } from "vitest";
import { buildLibrary, temporaryFolder } from "./fixtures/compiler.js";

const folder = temporaryFolder();
const build = (file: string, source: string) => buildLibrary(`extern "C" ${source}`, join(folder, file));
const RAND = "int curandGetProperty(int which, int* value) { *value = which ? 4 : 10; return 0; }";
const MODELLED = ["driver", "runtime", "nvrtc", "cublas", "cufft", "cusolver", "nccl", "cupti"];

beforeEach((context) => needsSimulator(context, "what it does not model"));

async function outcome(library: LibraryName, env: Record<string, string | undefined>): Promise<string> {
  const { stdout } = await runScript(
    `import { libraryInfo } from "cuda-sys";
    try { console.log(libraryInfo("${library}").path); } catch (error) { console.log(error.message); }`,
    { env },
  );
  return stdout.trim();
}

test("every library that is not modelled says just that", () => {
  expect(libraryNames.filter(isAvailable)).toEqual(MODELLED);
  for (const name of libraryNames.filter((name) => !MODELLED.includes(name))) {
    expect(() => libraryInfo(name)).toThrow(/^The simulator does not model \w+\. Run this program on a GPU\.$/);
  }
  expect(() => curandCreateGenerator(null, 100)).toThrow(
    expect.objectContaining({
      name: "MissingLibraryError",
      library: "curand",
      message: expect.stringContaining("cuRAND"),
    }),
  );
});

test("an installed library is not even opened, and one that is named is refused", async () => {
  const trace = join(folder, "opened");
  const file = await buildLibrary(
    `#include <cstdio>\nstatic FILE* trace = std::fopen(${JSON.stringify(trace)}, "w");\nextern "C" ${RAND}`,
    join(folder, "toolkit/lib/libcurand.so.10"),
  );
  expect(await outcome("curand", { CUDA_HOME: join(folder, "toolkit") })).toContain("does not model cuRAND");
  expect(existsSync(trace)).toBe(false);
  expect(await outcome("curand", { CUDA_SYS_CURAND: file })).toContain("does not model cuRAND");
  expect(existsSync(trace)).toBe(true);
});

test.for([
  ["runtime", "int cudaRuntimeGetVersion(int* version) { *version = 13000; return 0; }"],
  ["cufft", "int cufftGetProperty(int which, int* value) { *value = which ? 0 : 12; return 0; }"],
] as const)("a real %s is refused beside the simulated driver", async ([name, source]) => {
  const env = { [`CUDA_SYS_${name.toUpperCase()}`]: await build(`${name}.so`, source) };
  expect(await outcome(name, env)).toContain("cannot be used with the simulator's driver");
});

test("a library that is named is used if it needs no device, or is a simulation itself", async () => {
  const linker = await build("linker.so", "int nvJitLinkVersion(int* a, int* b) { *a = 13; *b = 0; return 0; }");
  expect(await outcome("nvjitlink", { CUDA_SYS_NVJITLINK: linker })).toBe(linker);
  const mock = await build("mock.so", `${RAND}\nextern "C" const char cudaSysSimulates[] = "curand";`);
  expect(await outcome("curand", { CUDA_SYS_CURAND: mock })).toBe(mock);
});
