import { expect, test } from "vitest";
import {
  type CompileOptions,
  compileProgram,
  compileProgramSync,
  resolveGlobal,
  resolveKernel,
} from "../dist/compiler/compile.js";
import { CompileError } from "../dist/compiler/compile-error.js";
import { STANDARD_HEADER_CHECKS, signatures, target, useScratchFolders } from "./compile-fixtures.js";

const folderWith = useScratchFolders();
const compile = (source: string, options?: CompileOptions) => compileProgram(source, options, target);

function failure(source: string, options?: CompileOptions): Promise<CompileError> {
  return compile(source, options).then(
    () => expect.unreachable("it compiled"),
    (error) => (error instanceof CompileError ? error : Promise.reject(error)),
  );
}

test("a kernel has its types and parameter names, from either API", async () => {
  const source = "__global__ void saxpy(int n, float a, const float* __restrict__ x, float y[], unsigned int) {}";
  for (const program of [await compile(source), compileProgramSync(source, { cache: false }, target)]) {
    expect(program).toMatchObject({ format: "cubin", log: "", fromCache: false });
    expect(signatures(program)).toEqual(["saxpy(int, float, const float*, float*, unsigned int)"]);
    expect(resolveKernel(program, "saxpy")?.parameterNames).toEqual(["n", "a", "x", "y", ""]);
    expect(resolveKernel(program, "daxpy")).toBeUndefined();
  }
});

test("kernels are found unlisted, wherever they are and however they are spelled", async () => {
  const program = await compile(
    `#include "memory.cuh"
    #include <disk.cuh>
    typedef REAL real;
    extern "C" __global__ void __launch_bounds__(128) plain(const real* x);
    extern "C" __global__ void __launch_bounds__(128) plain(const real* x) {}
    extern "C" { __global__ void block() {} }
    namespace a { namespace b { __global__ void deep(float4 v) {} extern "C" __global__ void flat(short* p) {} } }
    static __global__ void local(bool on) {}
    namespace { __global__ void unnamed(char c) {} }
    // extern "C" __global__ void commented(int) {}
    #if 0
    namespace gone { extern "C" __global__ void absent(int) {} }
    extern "C" __global__ void either(int) {}
    #else
    extern "C" __global__ void either(float) {}
    #endif`,
    {
      defines: { REAL: "double" },
      headers: { "memory.cuh": 'extern "C" __global__ void fromMemory(int* p) {}' },
      includePaths: [folderWith({ "disk.cuh": 'extern "C" __global__ void fromDisk(long long n) {}' })],
    },
  );
  expect(signatures(program)).toEqual([
    "a::b::deep(float4)",
    "block()",
    "either(float)",
    "flat(short*)",
    "fromDisk(long long)",
    "fromMemory(int*)",
    "local(bool)",
    "plain(const double*)",
    "unnamed(char)",
  ]);
  expect(program.log).not.toMatch(/probe/);
});

test("kernels that macros make, or that share a function's name, have their types too", async () => {
  const program = await compile(`
    #define MAKE(T) extern "C" __global__ void fill_##T(T* out, T value) {}
    MAKE(float) MAKE(int)
    namespace inner { MAKE(short) }
    __device__ void twice() {}
    __device__ void twice(float& x) { x *= 2; }
    extern "C" __global__ void twice(float* x, int n = 1) { twice(*x); }`);
  expect(signatures(program)).toEqual([
    "fill_float(float*, float)",
    "fill_int(int*, int)",
    "fill_short(short*, short)",
    "twice(float*, int)",
  ]);
});

test("template instances are resolved down to dependent types", async () => {
  const program = await compile(
    `template <class T> struct Wide { typedef double type; };
    namespace ns { template <class T, int N> __global__ void step(T* x, typename Wide<T>::type sum) {} }
    template __global__ void ns::step<char, 1>(char*, double);
    template <class T> __global__ void unused(T) {}`,
    { kernels: ["ns::step<unsigned, 2 + 2>"] },
  );
  expect(signatures(program)).toEqual([
    "ns::step<char, 1>(char*, double)",
    "ns::step<unsigned, 2 + 2>(unsigned int*, double)",
  ]);
  for (const name of ["ns::step< unsigned,2+2 >", "::ns::step<unsigned int, 4>"]) {
    expect(resolveKernel(program, name)).toMatchObject({
      symbol: program.kernels[0].symbol,
      parameterNames: ["x", "sum"],
    });
  }
});

test("an enum is its integer type, and a struct is opaque", async () => {
  const program = await compile(`
    enum class Mode : unsigned char { fast }; struct Params { int n; };
    __global__ void k(Mode mode, Params params) {}
    #define MAKE(name) __global__ void name(Mode mode) {}
    MAKE(made)`);
  const mode = { text: "Mode", kind: "scalar", type: "u8" };
  expect(resolveKernel(program, "k")?.parameters).toEqual([mode, { text: "Params", kind: "opaque" }]);
  expect(resolveKernel(program, "made")?.parameters).toEqual([mode]);
});

test("overloads are told apart by their parameters", async () => {
  const program = await compile("__global__ void fill(int* p) {} __global__ void fill(float* p) {}");
  expect(() => resolveKernel(program, "fill")).toThrow(/overloaded. Ask for one of .*"fill\(float\*\)"/);
  expect(resolveKernel(program, "fill(float *)")?.symbol).toBe("_Z4fillPf");
  expect(resolveKernel(program, "_Z4fillPi")?.parameters).toMatchObject([{ element: "i32" }]);
});

test("globals are found by their C++ names", async () => {
  const program = await compile(`
    __constant__ float table[4]; namespace ns { __device__ int count = 3; }
    extern "C" __global__ void k(float* out) { *out = table[ns::count]; }`);
  expect(program.globals.map(({ name }) => name).sort()).toEqual(["ns::count", "table"]);
  expect(["table", "ns :: count", "other"].map((name) => resolveGlobal(program, name))).toEqual([
    "table",
    "_ZN2ns5countE",
    "other",
  ]);
});

test("the toolkit's headers and the small standard ones are found", async () => {
  const program = await compile(`
    #include <cuda_fp16.h>
    #include <cuda_bf16.h>
    #include <stdint.h>
    #include <cfloat>
    #include <cmath>
    __global__ void k(__half2* h, __nv_bfloat16 b, uint64_t* u, size_t n, float* f) { *f = FLT_MAX + INFINITY + std::sqrt(M_PI); }`);
  expect(program.kernels[0].parameters?.slice(0, 3)).toMatchObject([
    { element: "f16", alignment: 4 },
    { type: "bf16" },
    { element: "u64" },
  ]);
});

test("defines keep their values, and nothing passes through a shell", async () => {
  const defines = {
    N: -3,
    BIG: 2n ** 40n,
    ON: true,
    OFF: false,
    UNSET: undefined,
    "ADD(a, b)": "((a) + (b))",
    TEXT: '"$(x); `y`"',
  };
  const source = `static_assert(N == -3 && BIG == 1LL << 40 && ON && !OFF && ADD(1, 2) == 3 && sizeof(TEXT) == 10, "");
    #ifndef UNSET
    __global__ void k() {}
    #endif`;
  expect(signatures(await compile(source, { defines }))).toEqual(["k()"]);
});

test("defines that no integer literal holds keep their values", async () => {
  const defines = { FAR: 1e20, BELOW: -1e19, MOST: 2n ** 64n - 1n, LEAST: -(2n ** 63n), EMPTY: "" };
  const source =
    'static_assert(FAR == 1e20 && BELOW == -1e19 && MOST == ~0ULL && LEAST < 0 && ~LEAST == MOST / 2 EMPTY, "");';
  expect((await compile(source, { defines })).log).toBe("");
});

test("a define beyond 64 bits is refused", async () => {
  await expect(compile("", { defines: { A: 2n ** 64n } })).rejects.toThrow(/defines.A .* does not fit in 64 bits/);
});

test("the stand-ins for standard headers have the right values", async () => {
  expect((await compile(STANDARD_HEADER_CHECKS)).log).toBe("");
});

test("an error has its file, line and excerpt, and shows nothing but the user's code", async () => {
  const error = await failure('\nextern "C" __global__ void k(int* p) {\n  *p = missing;\n}', { name: "mine.cu" });
  expect(error.diagnostics.find(({ severity }) => severity === "error")).toMatchObject({
    file: "mine.cu",
    line: 3,
    excerpt: expect.stringContaining("*p = missing;"),
  });
  expect(error.message).toMatch(/mine.cu:3: error: .*missing/);
  for (const ending of ["{", "{} /* open", "{} struct S {}"]) {
    expect((await failure(`extern "C" __global__ void k() ${ending}`)).log).not.toMatch(/probe/);
  }
});

test("errors in headers, options and listed kernels name their cause", async () => {
  const inHeader = await failure('#include "a.cuh"', { headers: { "a.cuh": "\n\nnot valid;" } });
  expect(inHeader.diagnostics[0]).toMatchObject({ file: "a.cuh", line: 3 });
  expect((await failure('#include "nope.h"')).message).toMatch(/If nope.h is yours, pass its folder in `includePaths`/);
  expect((await failure("", { flags: ["--no-such-flag"] })).message).toMatch(/--no-such-flag/);
  const unlisted = await failure("__global__ void k() {}", { kernels: ["nope<int>"] });
  expect(unlisted.message).toMatch(/nope/);
  expect(unlisted.log).not.toMatch(/probe/);
});

test("a source with no kernels compiles", async () => {
  expect((await compile("")).kernels).toEqual([]);
});

test("the architecture is the device's, or PTX for a device that NVRTC does not know", async () => {
  const source = "__global__ void k() {}";
  const future = await compileProgram(source, {}, { computeCapability: 990, driverVersion: 20000 });
  expect([future.format, future.image.at(-1), signatures(future)]).toEqual(["ptx", 0, ["k()"]]);
  expect((await compile(source, { flags: ["-arch=compute_80"] })).format).toBe("ptx");
  await expect(compileProgram(source, {}, { ...target, computeCapability: 20 })).rejects.toThrow(/is sm_20, but NVRTC/);
  await expect(compileProgram(source, {}, { ...target, driverVersion: 11080 })).rejects.toThrow(
    /NVRTC 1[23]\.\d.*CUDA 11\.8/,
  );
});

test.each([
  [4, {}, /the source must be a string/],
  ["a\nb\0", {}, /NUL character on line 2/],
  ["", null, /the options must be a plain object/],
  ["", { define: {} }, /no option "define". Use kernels, defines/],
  ["", { kernels: "k" }, /kernels must be an array/],
  ["", { kernels: ["a\nb"] }, /kernels\[0\] must be one line/],
  ["", { defines: { "a b": 1 } }, /a macro's name/],
  ["", { defines: { A: {} } }, /defines.A must be a string, number/],
  ["", { defines: { A: Number.NaN } }, /defines.A is NaN/],
  ["", { defines: { A: "1\n2" } }, /defines.A must be one line/],
  ["", { headers: new Map() }, /headers must be a plain object/],
  ["", { headers: { "a.h": "\0" } }, /headers\["a.h"\] has a NUL/],
  ["", { flags: ["-D\0"] }, /flags\[0\] has a NUL/],
  ["", { architecture: "hopper" }, /such as "sm_90"/],
  ["", { architecture: "sm_90", flags: ["-arch=sm_80"] }, /both sm_90 and sm_80/],
  ["", { cache: "no" }, /cache must be true or false/],
])("bad input is refused: %j, %o", async (source, options, message) => {
  await expect(compile(source as never, options as never)).rejects.toThrow(message);
});
