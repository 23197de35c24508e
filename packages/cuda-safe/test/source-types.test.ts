import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type TypeScript from "typescript";
import { type TestContext, test } from "vitest";

function loadTypeScript(context: TestContext): typeof TypeScript {
  try {
    return createRequire(import.meta.url)("typescript");
  } catch {
    return context.skip("needs the typescript package");
  }
}

const prelude = `
import type { DeclaredType } from "../dist/kernel/declared-type.js";
import type * as Types from "../dist/kernel/source-types.js";
import { struct } from "../dist/kernel/struct.js";
type Pointer<T extends "f16" | "f32" | "f64" | "i8" | "u8" | "i32" | "u32" | "u64"> = Types.PointerArgument<T>;
type AnyPointer = Types.PointerArgument;
type Wide = number | bigint | Types.HandleArgument;
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : { got: A };
declare const f32: { address: bigint; byteLength: number; type: "f32" };
declare const f64: { address: bigint; byteLength: number; type: "f64" };
declare const memory: { address: bigint; byteLength: number };
declare function kernel<S extends string, N extends string>(s: S, n: N): (...args: Types.KernelArguments<S, N>) => void;
declare function declared<const T extends readonly DeclaredType[]>(t: T): (...args: Types.DeclaredArguments<T>) => void;`;

function expectToCheck(context: TestContext, lines: string[]): void {
  const ts = loadTypeScript(context);
  const path = fileURLToPath(new URL("in-memory.ts", import.meta.url)).replaceAll("\\", "/");
  const options = {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    lib: ["lib.es2022.d.ts"],
    types: [],
    skipLibCheck: true,
  };
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (name) => (name === path ? [prelude, ...lines].join("\n") : readFile(name));
  const errors = ts
    .getPreEmitDiagnostics(ts.createProgram([path], options, host))
    .map(({ file, start, messageText }) => {
      const line = file?.text.slice(file.text.lastIndexOf("\n", start) + 1).split("\n")[0];
      return `${line?.slice(0, 200)} => ${ts.flattenDiagnosticMessageText(messageText, " ").slice(0, 200)}`;
    });
  context.expect(errors).toEqual([]);
}

const infers = ([source, expected, name = "k"]: string[]) =>
  `{ const same: Same<Types.KernelArguments<${JSON.stringify(source)}, "${name}">, ${expected}> = true; }`;

test("plain parameters are inferred however they are written", (context) => {
  const cases = [
    [
      "__global__ void k(int n, float a, const float* x, float* y) {}",
      '[number, number, Pointer<"f32">, Pointer<"f32">]',
    ],
    ["__global__ void k() {}", "[]"],
    ["__global__ void k( void ) {}", "[]"],
    [
      'extern "C" __global__\r\nvoid k (\r\n\tdouble const * __restrict__ x ,\r\n\tconst bool b\r\n) {}',
      '[Pointer<"f64">, boolean]',
    ],
    [
      "__global__ void __launch_bounds__(256, 2) k(unsigned n, unsigned *p, unsigned char*q) {}",
      '[number, Pointer<"u32">, Pointer<"u8">]',
    ],
    [
      "__global__ void k(size_t n, long long m, cudaTextureObject_t t, int, float*) {}",
      '[Wide, number | bigint, Wide, number, Pointer<"f32">]',
    ],
    [
      "__global__ void k(void* v, char* c, float4* f, __half* h, uint32_t* u) {}",
      '[AnyPointer, Pointer<"i8" | "u8">, Pointer<"f32">, Pointer<"f16">, Pointer<"u32">]',
    ],
    ["__global__ void k(int n, // rows (not, columns)\n /* out (x), y */ float* y) {}", '[number, Pointer<"f32">]'],
    ["// __global__ void k(int a)\n/* __global__ void k(int a, int b)\n*/ __global__ void k(bool c) {}", "[boolean]"],
    ["__global__ void kk(int a) {} __global__ void k(bool b) {} __global__ void ak(int c) {}", "[boolean]"],
    [
      "#ifndef N\n#define N 4\n#endif\ntemplate <class T> __device__ T f(T x) { return x; }\n__global__ void k(bool b) {}",
      "[boolean]",
    ],
    [
      "namespace cg = cooperative_groups;\nusing namespace cg;\n__device__ void f() {}\n__global__ void k(int N, float* A) {}",
      '[number, Pointer<"f32">]',
    ],
    [
      "typedef float real;\n__device__ float f() { return (float) 1; }\n__global__ void k(real* r, float* x) {}",
      '[unknown, Pointer<"f32">]',
    ],
    [
      "__global__ void k(Params p, float4 v, float** pp, float a[], long unsigned x, Body* b) {}",
      "[unknown, unknown, unknown, unknown, unknown, unknown]",
    ],
  ];
  expectToCheck(context, cases.map(infers));
});

test("whatever the text cannot settle accepts anything", (context) => {
  const sources = [
    "__global__ void other(int a) {}",
    "__global__ void k(int a) {} __global__ void k(float* a) {}",
    "template <class... T> __global__ void k(int n, T... rest) {}",
    "#if A\n__global__ void k(int a) {}\n#else\nMAKE(k)\n#endif",
    "#if A\n#if B\n#endif\n__global__ void k(int a) {}\n#endif\nMAKE(k)",
    "__global__ void k(int a\n#ifdef B\n, int b\n#endif\n) {}",
    "__global__ void k(PARAMETERS) {}",
    "__global__ void k(int a MORE) {}",
    "__global__ void k(float* a MORE) {}",
    "#define MORE a, int b\n__global__ void k(int MORE) {}",
    "__global__ void k(Pair<int, float> p) {}",
    "__global__ void k(void (*f)(int, int)) {}",
    "#define MAKE(k) \\\n__global__ void k(int a) {}\n",
    "namespace n { __global__ void k(int a) {} }\n#include <more.h>",
  ];
  expectToCheck(context, [
    ...sources.map((source) => infers([source, "unknown[]"])),
    infers(["#define float double\n__global__ void k(float* x, bool b) {}", "[unknown, boolean]"]),
    infers(["typedef unsigned short half;\n__global__ void k(half* x) {}", "[unknown]"]),
    infers(["template <class T> __global__ void k(T* x) {}", "unknown[]", "k<float>"]),
    'kernel("" as string, "k")(1, "anything");',
    'kernel("__global__ void k(int a) {}", "" as string)(1, "anything");',
    `kernel("" as \`\${string}__global__ void k(int a) {}\`, "k")(1, "anything");`,
  ]);
});

test("long sources stay within the type checker's limits", (context) => {
  const body = "  // a / b (c)\n  if (i < n) { y[i] += a * x[i] / 2; } /* note */\n".repeat(15);
  const kernels = (count: number) =>
    Array.from({ length: count }, (_, i) => `__global__ void k${i}(bool b, float* y) {\n${body}}\n`).join("");
  const parameters = (count: number) => Array.from({ length: count }, (_, i) => `\n${" ".repeat(40)}int p${i}`).join();
  expectToCheck(context, [
    infers([kernels(40), '[boolean, Pointer<"f32">]', "k39"]),
    infers([`__device__ void f() {${body.repeat(30)}}\n__global__ void k(bool b) {}`, "[boolean]"]),
    infers([`__global__ void k(${parameters(40)}) {}`, `[${Array(40).fill("number")}]`]),
    infers([`__global__ void k(${parameters(300)}) {}`, "unknown[]"]),
    infers([`${"__global__ void j() {}\n".repeat(1200)}__global__ void k(bool b) {}`, "unknown[]"]),
    infers([`__device__ void f() {${"{}\n".repeat(20_000)}}\n__global__ void k(bool b) {}`, "unknown[]"]),
    infers([`__global__ ${"// / \n".repeat(1500)} void k(${"// / \n".repeat(1500)}bool b) {}`, "unknown[]"]),
  ]);
});

test("launches and packs are accepted or refused", (context) => {
  const refused = (line: string) => `// @ts-expect-error\n${line}`;
  expectToCheck(context, [
    'const saxpy = kernel("__global__ void saxpy(int n, const float* x) {}", "saxpy");',
    "saxpy(1, f32); saxpy(1, memory); saxpy(1, null);",
    ...["saxpy(1, f64);", "saxpy(1);", "saxpy(1n, f32);", "saxpy(1, new Float32Array(1));"].map(refused),
    'const Params = struct({ dt: "f32", g: "f32x2", ids: ["u64", 2], inner: struct({ on: "bool" }) });',
    "const fields = { dt: 1, g: [1, 2], ids: [1, 2n], inner: { on: true } } as const;",
    'const Pointers = struct({ x: "const f32*", all: ["f64*", 2], any: "void*", texture: "u64" });',
    "const pointers = { x: f32, all: [f64, null], any: f64, texture: { handle: 1n } };",
    "Pointers.pack(pointers); Pointers.pack({ ...pointers, x: 1n }); Pointers.pack({ ...pointers, x: memory });",
    ...["x: f64", "all: [f32, f64]", "x: 1", "x: new Float32Array(1)", "texture: f32"].map((field) =>
      refused(`Pointers.pack({ ...pointers, ${field} });`),
    ),
    "const packed = Params.pack(fields); const id: bigint = Params.unpack(packed).ids[0];",
    ...["Params.pack({ dt: 1 });", "Params.pack({ ...fields, g: [1] });", 'Params.offsetof("x");'].map(refused),
    'const ready = declared(["const f32x4*", "void*", "i32x2", "u64", Params]);',
    "ready(f32, f64, [1, 2], { handle: 1n }, packed); ready(null, memory, [1, 2] as number[], 1, packed);",
    ...[
      "f64, f64, [1, 2], 1, packed",
      "f32, f64, [1], 1, packed",
      "f32, f64, [1, 2, 3], 1, packed",
      "f32, f64, [1, 2], 1, {}",
    ].map((list) => refused(`ready(${list});`)),
    'declared([] as DeclaredType[])(1, "anything");',
  ]);
});
