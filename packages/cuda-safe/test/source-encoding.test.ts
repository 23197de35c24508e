import { join } from "node:path";
import { CompileError, Context, download, type Module } from "cuda-safe";
import { runScript } from "cuda-testing";
import { describe, expect, test } from "vitest";
import { COMPILERS, runWithNvrtc, useScratchFolders } from "./compile-fixtures.js";

const folderWith = useScratchFolders();
const context = Context.default();

const latin1 = (text: string) => Buffer.from(text, "latin1");
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");
const ENCODINGS = {
  "UTF-8": (text: string) => Buffer.from(text),
  "UTF-8 with a mark and CRLF": (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`),
  "UTF-16LE": utf16,
  "UTF-16BE": (text: string) => utf16(text).swap16(),
};

const kernel = (literal: string) =>
  `__global__ void text(char* out) { const char s[32] = ${literal}; out[threadIdx.x] = s[threadIdx.x]; }\n`;

/** The text of the literal in `kernel`, as the device has it. */
function literalOf(module: Module): string {
  using out = context.alloc(32);
  module.kernel("text").launch({ grid: 1, block: 32 }, out);
  return Buffer.from(download(out, "u8")).toString().replace(/\0+$/, "");
}

describe.for([
  { role: "a source file", file: "text.cuh", form: "compileFile" },
  { role: "a source file", file: "text.cuh", form: "compileFileSync" },
  { role: "a header", file: "main.cu", form: "compileFile" },
] as const)("$role, by $form", ({ file, form }) => {
  const compile = async (bytes: Uint8Array) =>
    context[form](join(folderWith({ "main.cu": '#include "text.cuh"\n', "text.cuh": bytes }), file));

  test.for(Object.entries(ENCODINGS))("saved as %s keeps its literals, U+FFFD included", async ([, encode]) => {
    using module = await compile(encode(`// Größe\n${kernel('"Größe 行列 🚀 \uFFFD"')}`));
    expect(literalOf(module)).toBe("Größe 行列 🚀 \uFFFD");
  });

  test("may have undecodable bytes in comments", async () => {
    const comments = `// Größe "é"\n/* l'été\n "à" */\n// continued \\\n"é"\n`;
    using module = await compile(latin1(comments + kernel(`/* ß */ "plain" // é\n`)));
    expect(literalOf(module)).toBe("plain");
  });

  test.for([
    ["a string", latin1(`// é\r\n\r\n${kernel('"Größe"')}`)],
    ["a character", latin1(`/* é\n*/\n${kernel("{'é'}")}`)],
    ["a string that looks like a comment", latin1(`\n\n${kernel('"http://é"')}`)],
    ["a continued string", latin1(`\n${kernel('"a\\\n// é"')}`)],
    ["a raw string", latin1(`\n__device__ auto s = u8R"(\n// é\n)";`)],
    ["a macro's string", latin1(`#define A \\\n  1\n#define UNIT "µs"\n`)],
    ["a name", latin1("\n\n__device__ int größe;")],
    ["a Shift JIS comment that would hide the next line", latin1("\n\n// \x95\\\n#define A\n")],
    ["a string in UTF-16", utf16(`\n\n${kernel('"\uD800"')}`)],
  ] as const)("is refused at the line of undecodable bytes in %s", async ([, bytes]) => {
    const error = await compile(bytes).catch((error) => error);
    expect(error).toBeInstanceOf(CompileError);
    expect(error.message).toMatch(/text\.cuh:3: error: .*cannot be decoded\. Save the file as UTF-8/);
  });

  test("is refused as UTF-16 with no byte order mark", async () => {
    const bytes = Buffer.from("// text\r\n", "utf16le");
    await expect(compile(bytes)).rejects.toThrow(/text\.cuh.*NUL bytes.*Save (it|the file) as UTF-8/);
  });
});

test("an undecodable header does no harm unless it is included", async () => {
  const folder = folderWith({ "unit.h": latin1('#define UNIT "µs"\n'), "outer.h": '#include "unit.h"\n' });
  const source = `#ifdef WANTED\n#include "outer.h"\n#endif\n${kernel('"plain"')}`;
  using module = await context.compile(source, { includePaths: [folder] });
  expect(literalOf(module)).toBe("plain");
  expect(() => context.compileSync(source, { includePaths: [folder], defines: { WANTED: true } })).toThrow(
    `${join(folder, "unit.h")}:1: error`,
  );
});

test.for(COMPILERS.slice(1))("NVRTC %s accepts such a comment and names such a literal", async (version, test) => {
  const folder = folderWith({ "comment.h": latin1("// é\n"), "literal.h": latin1('// é\n#define UNIT "µs"\n') });
  const body = `const include = (name) => compile(\`#include "\${name}"\\n__global__ void k() {}\`, { includePaths: [${JSON.stringify(folder)}] });
    return [(await include("comment.h")).log, await include("literal.h").catch((error) => error.diagnostics[0])];`;
  expect(await runWithNvrtc(test, version, body)).toMatchObject([
    "",
    { file: join(folder, "literal.h"), line: 2, message: expect.stringContaining("Save the file as UTF-8") },
  ]);
});

test("the decoder is loaded only when a file is first read", async () => {
  const file = join(folderWith({ "k.cu": "__global__ void k() {}" }), "k.cu");
  const outcome = await runScript(`
    import { Session } from "node:inspector";
    import { compile, compileFileSync } from "cuda-memory";
    const session = new Session();
    let loaded = false;
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => { loaded ||= params.url.includes("@exodus"); });
    session.post("Debugger.enable");
    (await compile("__global__ void k() {}")).dispose();
    console.log(loaded);
    compileFileSync(${JSON.stringify(file)}).dispose();
    console.log(loaded);`);
  expect(outcome).toMatchObject({ code: 0, stdout: "false\ntrue\n", stderr: "" });
});
