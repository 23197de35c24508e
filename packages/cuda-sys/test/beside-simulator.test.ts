// A real library must never be given the simulator's addresses.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isAvailable, type LibraryName, libraryInfo, libraryNames } from "cuda-sys";
import { cufftPlan1d } from "cuda-sys/cufft";
import { needsSimulator, runScript } from "cuda-testing";
import { beforeEach, expect, test } from "vitest";
import { buildLibrary, temporaryFolder } from "./fixtures/compiler.js";

const folder = temporaryFolder();
const build = (file: string, source: string) => buildLibrary(`extern "C" ${source}`, join(folder, file));
const FFT = "int cufftGetProperty(int which, int* value) { *value = which ? 0 : 12; return 0; }";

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
  expect(libraryNames.filter(isAvailable)).toEqual(["driver", "runtime", "nvrtc"]);
  for (const name of libraryNames.slice(3)) {
    expect(() => libraryInfo(name)).toThrow(/^The simulator does not model \w+\. Run this program on a GPU\.$/);
  }
  expect(() => cufftPlan1d(null, 8, 41, 1)).toThrow(
    expect.objectContaining({
      name: "MissingLibraryError",
      library: "cufft",
      message: expect.stringContaining("cuFFT"),
    }),
  );
});

test("an installed library is not even opened, and one that is named is refused", async () => {
  const trace = join(folder, "opened");
  const file = await buildLibrary(
    `#include <cstdio>\nstatic FILE* trace = std::fopen(${JSON.stringify(trace)}, "w");\nextern "C" ${FFT}`,
    join(folder, "toolkit/lib/libcufft.so.12"),
  );
  expect(await outcome("cufft", { CUDA_HOME: join(folder, "toolkit") })).toContain("does not model cuFFT");
  expect(existsSync(trace)).toBe(false);
  expect(await outcome("cufft", { CUDA_SYS_CUFFT: file })).toContain("does not model cuFFT");
  expect(existsSync(trace)).toBe(true);
});

test("a real runtime is refused beside the simulated driver", async () => {
  const file = await build("runtime.so", "int cudaRuntimeGetVersion(int* version) { *version = 13000; return 0; }");
  expect(await outcome("runtime", { CUDA_SYS_RUNTIME: file })).toContain("cannot be used with the simulator's driver");
});

test("a library that is named is used if it needs no device, or is a simulation itself", async () => {
  const linker = await build("linker.so", "int nvJitLinkVersion(int* a, int* b) { *a = 13; *b = 0; return 0; }");
  expect(await outcome("nvjitlink", { CUDA_SYS_NVJITLINK: linker })).toBe(linker);
  const fft = await build("mock.so", `${FFT}\nextern "C" const char cudaSysSimulates[] = "cufft";`);
  expect(await outcome("cufft", { CUDA_SYS_CUFFT: fft })).toBe(fft);
});
