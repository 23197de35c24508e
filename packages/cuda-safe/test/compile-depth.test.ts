import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { compileProgram } from "../dist/compiler/compile.js";
import { memberNames, scanDefinitions } from "../dist/compiler/member-scan.js";
import { isTooDeep, MAX_DEPTH } from "../dist/compiler/nesting.js";
import { scanSources } from "../dist/compiler/source-scan.js";
import { COMPILER_PRELUDE, chooseNvrtc, compilerScript, runWithNvrtc, target } from "./compile-fixtures.js";

const kernel = (body: string) => `__global__ void k(int* x) { int v = *x; ${body} }`;
const nested: Record<string, (levels: number) => string> = {
  "else if": (n) => kernel(`${"if (v == 1) { x[1] = 1; x[2] = 2; } else ".repeat(n)};`),
  "else if without braces": (n) => kernel(`${"if (v == 1) x[1] = 1; else ".repeat(n)};`),
  parentheses: (n) => kernel(`*x = ${"(".repeat(n)}v${")".repeat(n)};`),
  blocks: (n) => kernel(`${"{".repeat(n)}*x = 1;${"}".repeat(n)}`),
  loops: (n) => kernel(`${"for (;;) ".repeat(n)};`),
  negations: (n) => kernel(`*x = ${"!".repeat(n)}v;`),
  casts: (n) => kernel(`*x = ${"(int)".repeat(n)}v;`),
  assignments: (n) => kernel(`${"v = ".repeat(n)}1;`),
  conditionals: (n) => kernel(`*x = ${"v ? 1 : ".repeat(n)}0;`),
  sums: (n) => kernel(`*x = v${" + v".repeat(10 * n)};`),
  namespaces: (n) => `${"namespace a {".repeat(n)}${kernel("")}${"}".repeat(n)}`,
  structs: (n) => `${"struct a { int b; ".repeat(n)}${"};".repeat(n)}`,
  "a directive": (n) => `#if ${"(".repeat(n)}1${")".repeat(n)}\n#endif\n`,
};

test.each(Object.keys(nested))("too many levels of %s are refused, in a source or a header", async (kind) => {
  const text = nested[kind](MAX_DEPTH + 10);
  const refusal = { name: "CompileError", message: expect.stringMatching(/nested more than 100000 levels deep/) };
  await expect(compileProgram(text, {}, target)).rejects.toMatchObject(refusal);
  await expect(compileProgram("", { headers: { "a.h": text } }, target)).rejects.toMatchObject(refusal);
});

test.each(Object.keys(nested))("fewer levels of %s are let through and scanned", (kind) => {
  const text = nested[kind](0.9 * MAX_DEPTH);
  expect(isTooDeep(text)).toBe(false);
  expect(scanSources([text]).scopes.length).toBeLessThanOrEqual(256);
  expect(memberNames("a", scanDefinitions([text]))).toEqual([]);
});

test.each([
  "if (v) { x[0] = -1; } ",
  "if (v) x[0] = 1; else x[1] = 2; ",
  "-1.5e-3f, ",
  "{1, (2)}, ",
  "#define BIT (1 << 3)\n",
  "ENTRY(a) ",
  '"(" ',
  "// (\n",
  "-a[i][j] * (float)(b) + ",
  "template <class T> __device__ T* f(T* a) { return a; } ",
])("long but flat text is not deep: %j", (piece) => {
  expect(isTooDeep(piece.repeat(2 * MAX_DEPTH))).toBe(false);
});

describe.each(["13.0", "12.9"])("NVRTC %s", (version) => {
  // It takes about 240 MiB of stack.
  const deep = `const n = 95_000, deep = "__global__ void k(int* x) { *x = " + "(".repeat(n) + 1 + ")".repeat(n) + "; }";
    const both = async () => [await compile(deep, { cache: false }), compileSync(deep, { cache: false })].map((p) => p.kernels[0].name);`;

  test.for(["1024", "$(ulimit -H -s)"])("compiles deep source under ulimit -s %s", (limit, context) => {
    const script = compilerScript(`${deep} return both();`);
    const shell = ["-c", `ulimit -s ${limit} && exec "$0" --input-type=module -e "$1"`, process.execPath, script];
    const env = { ...process.env, ...chooseNvrtc(context, version) };
    expect(JSON.parse(execFileSync("bash", shell, { env, encoding: "utf8" }))).toEqual(["k", "k"]);
  });

  test("compiles deep source in a Worker", async (context) => {
    const worker = `(async () => { ${COMPILER_PRELUDE} ${deep}
      require("node:worker_threads").parentPort.postMessage(await both()); })()`;
    const body = `const { Worker } = await import("node:worker_threads");
      const worker = new Worker(${JSON.stringify(worker)}, { eval: true, execArgv: [] });
      return new Promise((resolve, reject) => worker.on("message", resolve).on("error", reject));`;
    expect(await runWithNvrtc(context, version, body)).toEqual(["k", "k"]);
  });

  test.for(["compile", "compileSync"])(
    "%s refuses a depth that macros hide, and nothing hangs",
    async (form, context) => {
      const macros = Array.from({ length: 30 }, (_, i) => `#define NOT${i + 1} NOT${i} NOT${i}\n`).join("");
      const source = `#define NOT0 !\n${macros}${kernel("*x = NOT30 v;")}`;
      const body = `const outcome = async (run) => { try { await run(); } catch (error) { return String(error); } };
      return [await outcome(() => ${form}(${JSON.stringify(source)})), await outcome(() => compile("", { cache: false }))];`;
      const refusal = expect.stringMatching(/^CompileError: .*\n.*NVRTC ran out of stack.*macros/);
      expect(await runWithNvrtc(context, version, body)).toEqual([refusal, refusal]);
    },
  );
});
