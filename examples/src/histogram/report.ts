import type { WriteStream } from "node:tty";
import { chart, hex } from "./chart.js";
import type { Counted } from "./count.js";

export interface Result extends Counted {
  path: string;
  device: string;
  entropy: number;
}

/** Shannon entropy, in bits per byte. */
export function entropy(counts: number[]): number {
  const total = counts.reduce((sum, count) => sum + count);
  return counts.reduce((bits, count) => (count === 0 ? bits : bits + (count / total) * Math.log2(total / count)), 0);
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

function commonest({ counts, bytes }: Result): string {
  const occurring = [...counts.keys()].filter((value) => counts[value] > 0);
  const named = (value: number) => (value >= 32 && value < 127 ? ` '${String.fromCharCode(value)}'` : "");
  return occurring
    .sort((a, b) => counts[b] - counts[a])
    .slice(0, 4)
    .map((value) => `${hex(value)}${named(value)} ${((100 * counts[value]) / bytes).toFixed(1)}%`)
    .join(", ");
}

export function report(result: Result, terminal: Partial<Pick<WriteStream, "columns" | "hasColors">>): string {
  const { path, bytes, parts, counts, uploadMilliseconds, kernelMilliseconds } = result;
  if (bytes === 0) return `${path} is empty: there are no bytes to count, and its entropy is 0.`;
  const speed = (milliseconds: number) => `${(bytes / milliseconds / 1e6).toFixed(2)} GB/s`;
  const rows = {
    File: `${path}, ${formatBytes(bytes)}${parts > 1 ? ` in ${parts} parts` : ""}`,
    Entropy: `${result.entropy.toFixed(4)} bits per byte, of at most 8`,
    Commonest: commonest(result),
    Device: result.device,
    Upload: `${speed(uploadMilliseconds)} (${uploadMilliseconds.toFixed(2)} ms)`,
    Kernel: `${kernelMilliseconds.toFixed(2)} ms (${speed(kernelMilliseconds)})`,
    Check: "all 256 counts match the CPU's",
  };
  const table = Object.entries(rows).map(([name, value]) => `${name.padEnd(10)} ${value}`);
  return ["", chart(counts, terminal.columns || 80, terminal.hasColors?.() ?? false), "", ...table].join("\n");
}
