export interface CodeBlock {
  /** What follows the opening fence, such as `ts fragment`. */
  info: string;
  /** The line of its first line of code, counted from 1. */
  line: number;
  code: string;
}

export interface Page {
  blocks: CodeBlock[];
  links: { target: string; line: number }[];
  /** The anchors of its headings, as GitHub makes them. */
  anchors: Set<string>;
}

export function parseMarkdown(text: string): Page {
  const page: Page = { blocks: [], links: [], anchors: new Set() };
  let open: { fence: string; block: CodeBlock } | undefined;
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const [, fence, info] = /^\s*(`{3,}|~{3,})([^`]*)$/.exec(line) ?? [];
    if (open) {
      if (fence?.startsWith(open.fence) && info.trim() === "") open = undefined;
      else open.block.code += `${line}\n`;
    } else if (fence) {
      open = { fence, block: { info: info.trim(), line: index + 2, code: "" } };
      page.blocks.push(open.block);
    } else {
      const heading = /^#+\s+(.*)/.exec(line)?.[1];
      if (heading) page.anchors.add(anchorFor(heading, page.anchors));
      const prose = line.replace(/(`+).*?\1/g, "");
      for (const match of prose.matchAll(/\]\(([^)\s]+)|^\[[^\]]+\]:\s+(\S+)|\b(?:src|href)="([^"]+)"/g)) {
        page.links.push({ target: match[1] ?? match[2] ?? match[3], line: index + 1 });
      }
    }
  }
  return page;
}

function anchorFor(heading: string, taken: Set<string>): string {
  const words = heading.trim().toLowerCase();
  const base = words.replace(/\]\([^)]*\)|[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-");
  let anchor = base;
  for (let repeat = 1; taken.has(anchor); repeat++) anchor = `${base}-${repeat}`;
  return anchor;
}
