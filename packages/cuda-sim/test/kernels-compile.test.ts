import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { needsSimulator, repositoryRoot, runScript } from "cuda-testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { compile } from "./kernels/program.js";

function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "cuda sim; test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function setVariable(name: string, value: string): void {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

const [success, failure] = ["NVRTC_SUCCESS", "NVRTC_ERROR_COMPILATION"];

describe("lowered names", () => {
  const source = `#include <cuda_bf16.h>
    #include <cuda_fp16.h>
    #include <cuda/std/cstdint>
    __global__ void sized(int8_t, uint32_t, cuda::std::int64_t, uintptr_t) {}
    struct Body { float3 at; };
    enum class Mode : char { fast };
    extern "C" __global__ void plain(size_t, const float* __restrict__, cudaTextureObject_t, dim3) {}
    __global__ void types(float4, half*, const __half2*, nv_bfloat16, nv_bfloat162*, Body, Mode, signed char, bool) {}
    static __global__ void internal(int) {}
    namespace a { namespace b { template <class T, int N = 4> __global__ void step(T*, const T*) {} } __device__ int count; }
    template <class... T> __global__ void pack(T...) {}
    template <class F> __global__ void signature_of() {}
    __constant__ float table[3];
    static __device__ int hidden;`;
  const names = {
    plain: "plain",
    sized: "_Z5sizedajxy",
    types: "_Z5types6float4P6__halfPK7__half213__nv_bfloat16P14__nv_bfloat1624Body4Modeab",
    "&internal": "_Z8internali",
    "a::b::step<uchar4>": "_ZN1a1b4stepI6uchar4Li4EEEvPT_PKS3_",
    "pack<int, double*>": "_Z4packIJiPdEEvDpT_",
    "signature_of<decltype(plain)>": "_Z12signature_ofIFvmPKfy4dim3EEvv",
    "&a::count": "_ZN1a5countE",
    table: "table",
    "&hidden": "hidden",
  };
  const expressions = Object.keys(names);

  test("are NVRTC's", () => {
    expect(compile(source, { expressions })).toMatchObject({ status: success, lowered: Object.values(names) });
  });

  test("are the ones that the real library gives", async (context) => {
    const library = join(repositoryRoot, ".cuda/13.0/lib/libnvrtc.so.13");
    context.skip(!existsSync(library), "needs NVRTC in .cuda/13.0, which .ci/run fetches");
    const script = `import { compile } from "${new URL("kernels/program.js", import.meta.url)}";
      console.log(compile(...${JSON.stringify([source, { expressions }])}).lowered.join());`;
    const { stdout } = await runScript(script, { env: { CUDA_SYS_NVRTC: library } });
    expect(stdout.trim().split(",")).toEqual(Object.values(names));
  });

  test.for(["missing", "helper", "number", "k<"])("the expression %s fails the compilation", (expression) => {
    const program = "__device__ void helper() {} __device__ int number; __global__ void k() {}";
    const { status, log } = compile(program, { expressions: ["k", expression] });
    expect(status).toBe(failure);
    expect(log).toMatch(/^__nv_name_map\(\d\): error: /m);
  });
});

describe("the log", () => {
  test("gives the user's file, line and text, after macros and rewritten declarations", () => {
    const source = [
      "#define TWICE(x) \\",
      "  (2 * (x))",
      "__global__ void __launch_bounds__(",
      "    64) k(int* out,",
      "          int n = 3) {",
      "  __shared__ int",
      "      tile[4];",
      "  out[0] = TWICE(missing);",
      "}",
    ].join("\r\n");
    const { status, log } = compile(source, { name: "/my kernels/grün.cu" });
    expect(status).toBe(failure);
    expect(log).toContain('/my kernels/grün.cu(8): error: identifier "missing" is undefined\n');
    expect(log).toContain("  out[0] = TWICE(missing);");
    expect(log).toContain('1 error detected in the compilation of "/my kernels/grün.cu".');
  });

  test.for([
    ['#include "bad.h"', /^bad\.h\(2\): error: /m],
    ["\n#include <stdio.h>", /^test\.cu\(2\): catastrophic error: (cannot|could not) open source file "stdio.h"/m],
    ["\n\n#error stop here", /^test\.cu\(3\): (catastrophic )?error: .*stop here/m],
    ["\nint twice(int x) { return 2 * x; }", /^test\.cu\(2\): error: .*host functions are not allowed/m],
    ["__global__ int k() { return 1; }", /^test\.cu\(1\): error: a __global__ function must have a void return/m],
    ["__global__ void k() { __shared__ int x = 1; }", /^test\.cu\(1\): error: initializer not allowed/m],
    ["__device__ void f(); __global__ void k() { f(); }", /Unresolved extern function '_Z1fv'/],
    ["__global__ void k(int* p) { volatile __shared__ int a[20000]; a[*p] = 1; }", /too much shared data \(0x13880/],
    ["__global__ void k(int* p) { __shared__ int a[warpSize]; *p = a[0]; }", /^test\.cu\(1\): error: /m],
    ["__global__ void k(int* p) { int a[*p]; a[0] = 1; *p = a[0]; }", /^test\.cu\(1\): error: /m],
    ["__global__ void k(int* p) { __int128 wide = *p; *p = wide; }", /^test\.cu\(1\): error: .*--device-int128/m],
    ["__device__ long long start = clock64();", /dynamic initialization is not supported/],
  ] as const)("explains %j", ([source, message]) => {
    const { status, log } = compile(source, { headers: { "bad.h": "\nint = 3;" }, options: ["-arch=sm_90"] });
    expect(status).toBe(failure);
    expect(log).toMatch(message);
  });

  test.for([
    ['__global__ void k() {\n  asm volatile("exit;");\n}', /^test\.cu\(2\): error: .*inline assembly/m],
    ...[
      '"cvt.rz.f16.f32 %0, %1;" : "=h"(*h) : "f"(x)',
      '"cvt.rn.f16.f32 %0, %1; exit;" : "=h"(*h) : "f"(x)',
      '"cvt.rn.f16.f32 %0, %1;" : "=r"(*h) : "f"(x)',
      '"cvt.rn.f16.f32 %0, %1;" : "=h"(*h) : "f"(x), "f"(x)',
    ].map((text) => [`__global__ void k(short* h, float x) { asm(${text}); }`, /inline assembly/] as const),
    [
      '__global__ void k(short* h, float x) { asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(*h) : "f"(x)); }',
      /^test\.cu\(1\): error: .*requires sm_80/m,
    ],
    ["__global__ void k() {\n  k<<<1, 1>>>();\n}", /^test\.cu\(2\): error: .*launches from device code/m],
    ["__global__ void k() {\n  tex2D<double>(0, 0, 0);\n}", /^test\.cu\(2\): error: .*1, 2 or 4 channels/m],
    ["__global__ void k() { __vadd4(1, 2); }", /"__vadd4" is undefined.*the simulator does not model it/],
  ] as const)("refuses %j by name", ([source, message], context) => {
    needsSimulator(context, "what it does not model");
    expect(compile(source).log).toMatch(message);
  });

  test("keeps warnings, the second time too, unless they are turned off", () => {
    const source = "#warning look\n__global__ void k() {}";
    for (const { log } of [compile(source), compile(source)]) expect(log).toMatch(/^test\.cu\(1\): warning.*look/);
    expect(compile(source, { options: ["-w"] })).toMatchObject({ status: success, log: "" });
  });
});

describe("options and headers", () => {
  test("macros, the standard and the architecture reach the source", () => {
    const source = `static_assert(A == 1 && B == 5 && __cplusplus == 202002 && __CUDA_ARCH__ == 860, "");
      #if defined(C) || !defined(__CUDACC_RTC__)
      #error
      #endif
      int unmarked() { return FIRST; }`;
    const options = [
      "-DA",
      "--define-macro=B=2 + 3",
      "-DC",
      "-UC",
      "-DValue=7",
      "--std=c++20",
      "--gpu-architecture=sm_86",
    ];
    const more = ["-default-device", "--pre-include=first.h", "--use_fast_math", "--fmad=false", "-lineinfo"];
    const program = compile(source, { options: [...options, ...more], headers: { "first.h": "#define FIRST 1" } });
    expect(program).toMatchObject({ status: success });
  });

  test("less common forms that NVRTC takes compile", () => {
    const source = `#include <cuda_bf16.h>
      #include <cuda_runtime_api.h>
      #include <cuda/std/cstdint>
      template <bool kFirst, class A, class B> struct Either { using type = A; };
      __global__ void k(half* out, __nv_bfloat16 in, int n) {
        constexpr int N = 32;
        __shared__ typename Either<N < 64, half, float>::type cells[N], more[N];
        more[n] = cuda::std::int_least8_t(n);
        cells[n] = static_cast<half>(in);
        out[(__int128)n * n >> 64] = cells[0] + more[0];
      }`;
    expect(compile(source, { options: ["--device-int128"] })).toMatchObject({ status: success, log: "" });
    const guarded = `typedef __int128 Unused;
      static_assert(sizeof(__int128) == 16, "");
      #if defined(__SIZEOF_INT128__) || defined(__CUDACC_RTC_INT128__)
      __device__ __int128 wide;
      #endif`;
    expect(compile(guarded).status).toBe(success);
  });

  test("NDEBUG turns assertions off", () => {
    const source = "__global__ void k() { assert(undeclared); }";
    expect([compile(source).status, compile(source, { options: ["-DNDEBUG"] }).status]).toEqual([failure, success]);
  });

  test.for([
    ["-O3", "unrecognized option -O3 found"],
    ["-arch=sm_10", "invalid value for --gpu-architecture (-arch)"],
    ["--std=c++23", "invalid value for --std"],
    ["--fmad=maybe", "--fmad (-fmad) expects true or false"],
  ] as const)("%s is refused", ([option, message]) => {
    const { status, log } = compile("", { options: [option] });
    expect(status).toBe("NVRTC_ERROR_INVALID_OPTION");
    expect(log).toContain(`nvrtc: error: ${message}`);
  });

  test("a virtual architecture gives PTX and no cubin", () => {
    const { ptx, cubin } = compile("__global__ void k() {}", { options: ["-arch=compute_80"] });
    expect(ptx.toString()).toMatch(/\.entry _Z1kv\(/);
    expect([ptx.at(-1), cubin.length]).toEqual([0, 0]);
  });

  test("headers in memory may have any path, and none is written there", () => {
    const outside = join(temporaryFolder(), "c.h");
    const headers = { "deep/a.h": '#include "../up.h"', "../up.h": "#define B 2", [outside]: "#define C 3" };
    const source = `#include <deep/a.h>\n#include "${outside}"\nstatic_assert(B + C == 5, "");`;
    expect(compile(source, { headers })).toMatchObject({ status: success, log: "" });
    expect(existsSync(outside)).toBe(false);
  });

  test("a header on disk is read again when it changes", () => {
    const folder = temporaryFolder();
    const source = "#include <size.h>\ntemplate <int N> __global__ void k() {}";
    for (const size of [1, 2]) {
      writeFileSync(join(folder, "size.h"), `constexpr int size = ${size};`);
      const { lowered } = compile(source, { options: [`-I${folder}`], expressions: ["k<size>"] });
      expect(lowered).toEqual([`_Z1kILi${size}EEvv`]);
    }
  });
});

describe("the host compiler and its cache", () => {
  test.beforeEach((context) => needsSimulator(context, "its compiler"));
  const source = "__global__ void k() {}";

  test("a missing compiler is named, with the fix", () => {
    setVariable("CXX", "/nowhere/c++");
    expect(compile(source).log).toMatch(/cannot find "\/nowhere\/c\+\+".*set CXX/);
  });

  test("Clang compiles the same headers", (context) => {
    const clang = join(repositoryRoot, ".cuda/clang/bin/clang");
    context.skip(!existsSync(clang), "needs Clang in .cuda/clang, which .ci/run fetches");
    setVariable("CXX", `${clang} --driver-mode=g++`);
    const program = `#include <cooperative_groups/scan.h>\n#include <cuda_bf16.h>
      template <class T> __global__ void k(T* out) { __shared__ T cell; *out = atomicAdd(&cell, *out); }`;
    const compiled = compile(program, { expressions: ["k<half>"] });
    expect(compiled).toMatchObject({ status: success, log: "", lowered: ["_Z1kI6__halfEvPT_"] });
  });

  test("an entry is used again, and replaced if it is damaged", () => {
    const folder = temporaryFolder();
    setVariable("CUDA_SIM_CACHE", folder);
    const { ptx } = compile(source);
    const entry = join(folder, readdirSync(folder).join());
    const [bytes, { ino }] = [readFileSync(entry), statSync(entry)];
    expect(compile(source).ptx).toEqual(ptx);
    expect(statSync(entry).ino).toBe(ino);
    for (const damaged of [bytes.subarray(0, 9), bytes.subarray(0, 900), Buffer.from(bytes).fill(65, 500, 600)]) {
      writeFileSync(entry, damaged);
      expect(compile(source).status).toBe(success);
      expect(readFileSync(entry).length).toBe(bytes.length);
      expect(readFileSync(entry).equals(damaged)).toBe(false);
    }
  });

  test("the oldest entries make room, and other files stay", () => {
    const folder = temporaryFolder();
    setVariable("CUDA_SIM_CACHE", folder);
    const names = [`${"1".repeat(32)}.cuda-sim`, `${"0".repeat(32)}.cuda-sim`, "notes.txt"];
    for (const [age, name] of names.entries()) {
      writeFileSync(join(folder, name), "");
      truncateSync(join(folder, name), 40 << 20);
      utimesSync(join(folder, name), 1000 - age, 1000 - age);
    }
    compile(source);
    expect(names.map((name) => existsSync(join(folder, name)))).toEqual([true, false, true]);
  });

  test("a cache that cannot be written is ignored, and no temporary file is left", () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "file"), "");
    setVariable("CUDA_SIM_CACHE", join(folder, "file", "cache"));
    setVariable("TMPDIR", folder);
    expect([compile(source).status, compile("broken").status]).toEqual([success, failure]);
    expect(readdirSync(folder)).toEqual(["file"]);
  });

  test("the folder of a compile that was cut off is removed a day later, and nothing else is", async (context) => {
    needsSimulator(context, "its compiler");
    const folder = temporaryFolder();
    const hoursOld = {
      "cuda-sim-compile-stale1": 25,
      "cuda-sim-compile-recent": 23,
      "cuda-sim-compile-my-notes": 25,
      linked: 25,
    };
    for (const [name, hours] of Object.entries(hoursOld)) {
      mkdirSync(join(folder, name));
      writeFileSync(join(folder, name, "program.ii"), "");
      const time = Date.now() / 1000 - 3600 * hours;
      utimesSync(join(folder, name), time, time);
    }
    symlinkSync("linked", join(folder, "cuda-sim-compile-alink1"));
    const program = `import { compile } from "cuda-memory"; (await compile("__global__ void k() {}", { cache: false })).dispose();`;
    expect(await runScript(program, { env: { TMPDIR: folder } })).toMatchObject({ code: 0, stderr: "" });
    expect(readdirSync(folder).sort()).toEqual([
      "cuda-sim-compile-alink1",
      "cuda-sim-compile-my-notes",
      "cuda-sim-compile-recent",
      "linked",
    ]);
    expect(readdirSync(join(folder, "linked"))).toEqual(["program.ii"]);
  });
});
