import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { needsTypeScript } from "./needs-typescript.js";

function writePage(...lines: string[]): string {
  const folder = mkdtempSync(join(tmpdir(), "docs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "other.md"), "# Other\n## `view()` and fences\n");
  writeFileSync(join(folder, "page.md"), lines.join("\n"));
  return join(folder, "page.md");
}

test("a link must lead to a file and a heading, unless it is code or a web address", async (context) => {
  needsTypeScript(context);
  const { findBrokenLinks } = await import("../dist/docs/links.js");
  const page = writePage(
    "# Top",
    "[a](other.md#view-and-fences) [b](#top) [c](https://example.com/x) [line](other.md#L2) `calls[0](gone)`",
    "```js",
    "calls[0](gone);",
    "```",
    "![d](gone.md) [e](other.md#gone)",
    "",
    "| Table |",
    "| ----- |",
    "| [f](#nowhere) [g][reference] |",
    "",
    "[reference]: lost.md",
  );
  expect((await findBrokenLinks([page])).toSorted()).toEqual([
    expect.stringMatching(/page.md:10: Cannot find heading for `#nowhere`/),
    expect.stringMatching(/page.md:12: Cannot find file `lost.md`/),
    expect.stringMatching(/page.md:6: Cannot find file `gone.md`/),
    expect.stringMatching(/page.md:6: Cannot find heading for `#gone` in `other.md`/),
  ]);
});

test("each block is checked alone against the packages, and a fragment is not", async (context) => {
  needsTypeScript(context);
  const { checkCodeBlocks } = await import("../dist/docs/code-blocks.js");
  const page = writePage(
    ...["```ts", 'import { environment } from "cuda-sim";', 'environment({ devices: "two" });', "```"],
    ...["```ts", "const shared = await 1;", "```"],
    ...["```ts", "shared;", "```"],
    ...["```ts fragment", "missing;", "```"],
  );
  const { checked, errors } = checkCodeBlocks([page]);
  expect(checked).toBe(3);
  expect(errors).toEqual([
    `${page}:3: Type 'string' is not assignable to type 'number'.`,
    `${page}:9: Cannot find name 'shared'.`,
  ]);
});
