import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { compileProgram } from "../dist/compiler/compile.js";
import { readSource, readSourceSync } from "../dist/compiler/source-file.js";
import { signatures, target, useScratchFolders } from "./compile-fixtures.js";

const folderWith = useScratchFolders();
const text =
  '// Größe 行列 🚀\n#include "real.cuh"\n#define TWO \\\n 2\n__global__ void k(real* x) {\n  *x = VALUE;\n}\n';
const utf16 = (content: string) => Buffer.from(`\uFEFF${content}`, "utf16le");
const forms: Record<string, (content: string) => string | Uint8Array> = {
  "UTF-8": (content) => content,
  "UTF-8 with a BOM and CRLF": (content) => `\uFEFF${content.replaceAll("\n", "\r\n")}`,
  CR: (content) => content.replaceAll("\n", "\r"),
  "UTF-16LE": (content) => utf16(content.replaceAll("\n", "\r\n")),
  "UTF-16BE": (content) => utf16(content).swap16(),
};

test.each(Object.keys(forms))("a file saved as %s gives the same source", async (form) => {
  const folder = folderWith({ "my kernel.cu": forms[form](text) });
  const name = join(folder, "my kernel.cu");
  expect(await readSource(name)).toEqual({ source: text, name, folder });
  expect(readSourceSync(pathToFileURL(name))).toEqual({ source: text, name, folder });
});

test.each(Object.keys(forms))(
  "a file and its header saved as %s compile, with errors on the right lines",
  async (form) => {
    const header = "// é\n#ifdef BROKEN\nnot valid;\n#endif\ntypedef double real;\n";
    const files = { "k.cu": forms[form](text), "real.cuh": forms[form](header) };
    const { source, name, folder } = await readSource(join(folderWith(files), "k.cu"));
    const compile = (defines: Record<string, string>) =>
      compileProgram(source, { name, includePaths: [folder], defines }, target);
    expect(signatures(await compile({ VALUE: "TWO" }))).toEqual(["k(double*)"]);
    await expect(compile({})).rejects.toThrow(`${name}:6: error`);
    await expect(compile({ VALUE: "TWO", BROKEN: "" })).rejects.toThrow(`${join(folder, "real.cuh")}:3: error`);
  },
);

test("a header with a byte order mark is one header under any spelling, and finds its neighbours", async () => {
  const folder = folderWith({
    "sub/marked.h": '\uFEFF#pragma once\n#include "plain.h"\nstruct Once { real x; };\n',
    "sub/plain.h": "typedef float real;\n",
    "marked.h": "\uFEFFtypedef int other;\n",
    "sub/other.h": '#include "marked.h"\n',
  });
  const source =
    '#include <sub/marked.h>\n#include "sub/other.h"\n#include "marked.h"\n__global__ void k(real, other) {}';
  expect(signatures(await compileProgram(source, { includePaths: [folder] }, target))).toEqual(["k(float, int)"]);
});

test("what is no source file is refused by name", async () => {
  const folder = folderWith({ "k.cubin": Uint8Array.of(0x7f, 0, 0) });
  await expect(readSource(join(folder, "k.cubin"))).rejects.toThrow(/k.cubin holds NUL bytes/);
  await expect(readSource(join(folder, "none.cu"))).rejects.toMatchObject({
    code: "ENOENT",
    message: expect.stringContaining("none.cu"),
  });
  expect(() => readSourceSync(folder)).toThrow(`cannot read ${folder}`);
  expect(() => readSourceSync(3 as never)).toThrow(TypeError);
});

test("a FIFO or a device is refused, as a file and as a header, and the process then ends", async () => {
  const folder = folderWith();
  const fifo = join(folder, "pipe.cu");
  execFileSync("mkfifo", [fifo]);
  const script = `import { compile, compileFile, compileFileSync, compileSync } from "cuda-memory";
    const include = (path) => \`#include "\${path}"\`;
    for (const path of [${JSON.stringify(fifo)}, "/dev/null"]) {
      for (const [run, source] of [[compileFile, path], [compileFileSync, path], [compile, include(path)], [compileSync, include(path)]]) {
        try { await run(source); } catch (error) { console.log(String(error)); }
      }
    }`;
  const { code, stdout } = await runScript(script, { timeoutMs: 30_000 });
  const refusals = (what: string) => Array(4).fill(expect.stringContaining(`${what}, not a regular file`));
  expect(stdout.trim().split("\n")).toEqual([...refusals(`${fifo} is a FIFO`), ...refusals("/dev/null is a device")]);
  expect(code).toBe(0);
});
