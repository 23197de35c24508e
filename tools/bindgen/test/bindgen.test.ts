import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { describe } from "../src/describe/describe.js";
import { readDescription, repositoryRoot } from "../src/description.js";
import { generate } from "../src/generate.js";
import { type Library, libraries } from "../src/libraries.js";
import { findToolchain } from "../src/toolchain.js";

const read = (path: string) => readFileSync(join(repositoryRoot, path), "utf8");
const toolchainFor = ({ skip }: TestContext) => findToolchain() ?? skip("needs clang and CUDA 13.0's headers");

test("the committed code is what the descriptions generate", () => {
  const descriptions = libraries.map(({ name }) => readDescription(name));
  const stale = [...generate(libraries, descriptions)].filter(([path, text]) => read(path) !== text);
  expect(stale.map(([path]) => path)).toEqual([]);
});

test.for(libraries)("$name: the committed description is what the headers give", (library, context) => {
  expect(readDescription(library.name)).toMatchObject(describe(library, toolchainFor(context)));
});

test("cuda-sys exports every library", () => {
  const { exports } = JSON.parse(read("packages/cuda-sys/package.json"));
  for (const { name } of libraries) expect(exports[`./${name}`].default).toBe(`./dist/generated/${name}.js`);
});

test("each driver symbol has the version that introduced it, not its name's first", () => {
  const since = new Map(readDescription("driver").functions.map((entry) => [entry.symbol, entry.since]));
  const symbols = [
    "cuCtxCreate_v4",
    "cuCtxRecordEvent",
    "cuStreamGetDevice",
    "cuCtxSynchronize",
    "cuCtxSynchronize_v2",
  ];
  expect(symbols.map((symbol) => since.get(symbol))).toEqual([12050, 12050, 12080, 2000, 13000]);
});

function bind(header: string, context: TestContext): string | undefined {
  const { clang } = toolchainFor(context);
  const include = mkdtempSync(join(tmpdir(), "bindgen-"));
  onTestFinished(() => rmSync(include, { recursive: true }));
  writeFileSync(join(include, "toy.h"), header);
  const loading = { majors: [1], version: { symbol: "toyVersion", style: "packed" } };
  const toy: Library = { name: "toy", headers: ["toy.h"], loading };
  return generate([toy], [describe(toy, { clang, include })]).get("packages/cuda-sys/src/generated/toy.ts");
}

test("a new library takes only its configuration", (context) => {
  const code = bind(
    `typedef struct plan* toyPlan;
    typedef enum { TOY_OK, TOY_BAD = 1 << 4 } toyResult;
    typedef struct { char flag; double scale[2]; } toyOptions;
    #define TOY_LIMIT (3 * 5)
    #define toyRun toyRun_v2
    toyResult toyRun(toyPlan plan, toyOptions options, const char* label);`,
    context,
  );
  expect(code).toContain(
    "function toyRun(plan: toyPlan | null, options: toyOptions, label: string | Pointer): toyResult",
  );
  for (const part of ["TOY_BAD: 16", "TOY_LIMIT: number = 15", '"toyOptions", 24, 8', '"toyRun_v2"']) {
    expect(code).toContain(part);
  }
});

test.for([
  "int print(const char* format, ...);",
  "void resize(long size);",
  "void scale(long double factor);",
  "struct flags { int on : 1; };",
  "struct grid { int cells[2][2]; };",
  "typedef void (*report)(double progress);",
  "extern int counter;",
  "#define RATIO 1.5",
])("what cannot be mapped is an error: %s", (header, context) => {
  toolchainFor(context);
  expect(() => bind(header, context)).toThrow(/Cannot map/);
});
