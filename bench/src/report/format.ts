// Figures as text. NaN, which stands for what was not measured, is an empty cell.

function digits(value: number): string {
  return value >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

export function time(nanoseconds: number): string {
  if (Number.isNaN(nanoseconds)) return "";
  const step = Math.max(0, Math.min(3, Math.floor(Math.log10(nanoseconds) / 3)));
  return `${digits(nanoseconds / 1000 ** step)} ${["ns", "µs", "ms", "s"][step]}`;
}

export function rate(bytes: number, nanoseconds: number): string {
  return Number.isNaN(nanoseconds) ? "" : `${digits(bytes / nanoseconds)} GB/s`;
}

export function size(bytes: number): string {
  if (Number.isNaN(bytes)) return "";
  const step = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** step).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][step]}`;
}

export function times(ratio: number): string {
  return Number.isNaN(ratio) ? "" : `${ratio.toFixed(2)}×`;
}

export function percent(share: number): string {
  return Number.isNaN(share) ? "" : `${(100 * share).toFixed(1)}%`;
}

/** A Markdown table with its columns aligned for the terminal, or nothing when there are no rows. */
export function table(head: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  const body = rows.map((cells) => cells.map((cell) => cell.replace(/\s*[\n|]\s*/g, " ")));
  const widths = head.map((title, i) => Math.max(3, title.length, ...body.map((cells) => cells[i].length)));
  const line = (cells: string[]) => `| ${cells.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |\n`;
  return [head, widths.map((width) => "-".repeat(width)), ...body].map(line).join("");
}
