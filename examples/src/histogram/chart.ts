const ROWS = 12;
const MARGIN = 7;
const EIGHTHS = " ▁▂▃▄▅▆▇█";
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });

export const hex = (value: number): string => `0x${value.toString(16).padStart(2, "0")}`;

/** Bars on a logarithmic scale, since one value often outnumbers the rest a thousandfold. Some count must be above 0. */
export function chart(counts: number[], width: number, colour: boolean): string {
  const columns = [256, 128, 64].find((count) => count + MARGIN + 2 <= width) ?? 32;
  const group = 256 / columns;
  const sums = Array.from({ length: columns }, (_, column) =>
    counts.slice(column * group, (column + 1) * group).reduce((sum, count) => sum + count),
  );
  const top = Math.log10(Math.max(...sums));
  // Below the smallest count, so that a value that occurs at all has a bar.
  const bottom = Math.log10(Math.min(...sums.filter(Boolean)) / 2);
  const heights = sums.map((sum) => sum && Math.ceil((8 * ROWS * (Math.log10(sum) - bottom)) / (top - bottom)));

  const lines: string[] = [];
  for (let row = ROWS; row > 0; row--) {
    const level = compact.format(10 ** (bottom + ((top - bottom) * row) / ROWS));
    const axis = row % 3 === 0 ? `${level} ┤` : "│";
    const cells = heights.map((height) => EIGHTHS[Math.min(8, Math.max(0, height - 8 * (row - 1)))]);
    const bars = cells.join("").trimEnd();
    lines.push(axis.padStart(MARGIN + 1) + (colour ? `\x1b[32m${bars}\x1b[39m` : bars));
  }
  const step = Math.max(8, columns / 8);
  const ticks = Array.from({ length: columns / step }, (_, tick) => hex(tick * step * group).padEnd(step));
  const indent = " ".repeat(MARGIN);
  return [
    ...lines,
    `${indent}└${"┬".padEnd(step, "─").repeat(ticks.length)}`,
    `${indent} ${ticks.join("").trimEnd()}`,
    `${indent} byte value${group > 1 ? `, ${group} to a column` : ""}; counts on a logarithmic scale`,
  ].join("\n");
}
