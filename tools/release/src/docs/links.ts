import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parseMarkdown } from "./markdown.js";

const read = (path: string) => parseMarkdown(readFileSync(path, "utf8"));

/** The page's relative links that lead to no file or no heading. */
export function findBrokenLinks(page: string): string[] {
  return read(page).links.flatMap(({ target, line }) => {
    if (/^[a-z]+:/.test(target)) return [];
    const [path, anchor] = target.split("#").map(decodeURIComponent);
    const file = path ? resolve(dirname(page), path) : page;
    if (!existsSync(file)) return `${page}:${line}: ${target} leads to no file`;
    if (anchor && file.endsWith(".md") && !read(file).anchors.has(anchor)) {
      return `${page}:${line}: ${target} leads to no heading`;
    }
    return [];
  });
}
