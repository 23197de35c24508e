import { median, PEER_NAMES, type Results } from "../results.js";
import { type Comparison, comparisons } from "./comparisons.js";
import { COLUMNS } from "./tables.js";

const PANEL = { width: 320, height: 168, label: 96, bar: 140, line: 20 };
const PANELS_ACROSS = 3;
const TOP = 44;
const COLOURS: Record<string, string> = { ours: "#1a7f37", c: "#57606a" };

function text(x: number, y: number, content: string, attributes = ""): string {
  const escaped = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text x="${x}" y="${y}"${attributes && ` ${attributes}`}>${escaped}</text>`;
}

function panel({ title, row, isCopy, text: figure }: Comparison, index: number): string {
  const bars = COLUMNS.filter((name) => median(row, name) > 0).map((name) => ({
    name,
    value: isCopy ? 1 / median(row, name) : median(row, name),
  }));
  const most = Math.max(...bars.map(({ value }) => value));
  const shapes = bars.flatMap(({ name, value }, i) => {
    const [y, width] = [38 + i * PANEL.line, Math.max(1, Math.round((PANEL.bar * value) / most))];
    return [
      text(PANEL.label - 6, y + 11, PEER_NAMES[name], 'text-anchor="end"'),
      `<rect x="${PANEL.label}" y="${y}" width="${width}" height="14" fill="${COLOURS[name] ?? "#afb8c1"}"/>`,
      text(PANEL.label + width + 5, y + 11, figure(name)),
    ];
  });
  const [x, y] = [16 + (index % PANELS_ACROSS) * PANEL.width, TOP + Math.floor(index / PANELS_ACROSS) * PANEL.height];
  return [
    `<g transform="translate(${x} ${y})">`,
    text(0, 14, title, 'font-weight="bold"'),
    text(0, 29, isCopy ? "longer is better" : "shorter is better", 'fill="#57606a" font-size="11"'),
    ...shapes,
    "</g>",
  ].join("\n");
}

/** One panel of bars for each row that the peers share, each on its own linear scale from 0. */
export function chart(results: Results): string {
  const panels = comparisons(results).map(panel);
  const [width, height] = [
    16 + PANELS_ACROSS * PANEL.width,
    TOP + Math.ceil(panels.length / PANELS_ACROSS) * PANEL.height,
  ];
  const { device, cores } = results.machine;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12">`,
    "<title>Benchmark medians</title>",
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    text(16, 26, `${device}, ${cores} cores: medians of alternating rounds`, 'font-size="15" font-weight="bold"'),
    ...panels,
    "</svg>\n",
  ].join("\n");
}
