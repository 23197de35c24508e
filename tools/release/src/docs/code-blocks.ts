import { readFileSync } from "node:fs";
import { join } from "node:path";
import { remark } from "remark";
import ts from "typescript";
import { visit } from "unist-util-visit";
import { repositoryRoot } from "../repository.js";

/** A page's blocks of TypeScript, without the fragments. `line` is that of the first line of code. */
function blocksOf(page: string) {
  const blocks: { page: string; line: number; code: string }[] = [];
  visit(remark.parse(readFileSync(page)), "code", ({ lang, meta, position, value }) => {
    if ((lang !== "ts" && lang !== "typescript") || meta?.split(" ").includes("fragment")) return;
    blocks.push({ page, line: (position?.start.line ?? 0) + 1, code: value });
  });
  return blocks;
}

/** Type-checks each `ts` block of the pages as a module of its own, against the built packages. */
export function checkCodeBlocks(pages: string[]): { checked: number; errors: string[] } {
  const blocks = pages.flatMap(blocksOf);
  // They are read as if they lay among the examples, which depend on every package.
  const modules = new Map(blocks.map((block, index) => [join(repositoryRoot, `examples/block-${index}.mts`), block]));
  const { compilerOptions } = JSON.parse(readFileSync(join(repositoryRoot, "tsconfig.base.json"), "utf8"));
  const { options } = ts.convertCompilerOptionsFromJson(
    { ...compilerOptions, rootDir: undefined, outDir: undefined, declaration: false, noEmit: true },
    repositoryRoot,
  );
  const host = ts.createCompilerHost(options);
  host.getCurrentDirectory = () => repositoryRoot;
  host.readFile = (path) => modules.get(path)?.code ?? ts.sys.readFile(path);

  const errors = ts.getPreEmitDiagnostics(ts.createProgram([...modules.keys()], options, host)).map((diagnostic) => {
    const { file, start = 0, messageText } = diagnostic;
    const message = ts.flattenDiagnosticMessageText(messageText, "\n");
    const block = file && modules.get(file.fileName);
    if (!block) return message;
    return `${block.page}:${block.line + file.getLineAndCharacterOfPosition(start).line}: ${message}`;
  });
  return { checked: blocks.length, errors };
}
