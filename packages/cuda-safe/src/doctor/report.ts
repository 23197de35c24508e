import type { LibraryInfo, LibraryName } from "cuda-sys";

export interface Fix {
  /** When this is the one to choose, or what it does. */
  when: string;
  command?: string;
}

export interface Check {
  name: "driver" | "device" | "nvrtc" | "headers" | "kernel" | "runtime" | "cublas" | "disabled";
  /** `failed` keeps kernels from running, `warning` rules out some programs, and `absent` is an optional library. */
  status: "ok" | "failed" | "warning" | "absent" | "skipped";
  summary: string;
  /** Where it is, or each place that was tried. */
  places: readonly string[];
  fixes: Fix[];
}

export interface DeviceFacts {
  ordinal: number;
  name: string;
  computeCapability: { major: number; minor: number };
  totalMemory: number;
}

export interface Report {
  /** Whether a kernel ran on some device. */
  usable: boolean;
  /** Whether that kernel was compiled from source. */
  canCompile: boolean;
  node: string;
  platform: string;
  libraries: Record<LibraryName, LibraryInfo | null>;
  devices: DeviceFacts[];
  checks: Check[];
}

const INDENT = " ".repeat(19);

function formatCheck({ name, status, summary, places, fixes }: Check): string[] {
  // The places tried for an optional library would bury what matters. The JSON has them.
  const shown = status === "absent" ? [] : places;
  const remedies = fixes.flatMap(({ when, command }) => (command ? [`${when}:`, `  $ ${command}`] : [`${when}.`]));
  const [first, ...rest] = [...summary.split("\n"), ...shown.map((place) => `  ${place}`), ...remedies];
  const label = status === "failed" ? "FAILED" : status;
  return [`${label.padEnd(9)}${name.padEnd(10)}${first}`, ...rest.map((line) => INDENT + line)];
}

function verdict({ usable, canCompile, checks }: Report): string {
  if (!usable) return "CUDA is not usable here. Start with the first line marked FAILED.";
  if (!canCompile) return "CUDA can run ready PTX and cubins here, but cannot compile source.";
  const troubled = checks.some(({ status }) => status === "failed" || status === "warning");
  return troubled ? "CUDA is usable, with the exceptions above." : "CUDA is ready.";
}

export function formatReport(report: Report): string {
  const heading = `Node ${report.node} on ${report.platform}`;
  return [heading, "", ...report.checks.flatMap(formatCheck), "", verdict(report)].join("\n");
}
