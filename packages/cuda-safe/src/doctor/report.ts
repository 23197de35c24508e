import type { LibraryInfo, LibraryName } from "cuda-sys";

export interface Fix {
  /** When to use this fix, or what it does. */
  when: string;
  command?: string;
}

export interface Check {
  name: LibraryName | "device" | "headers" | "kernel" | "disabled";
  /** `failed` keeps kernels from running, `warning` rules out some programs, and `absent` is an optional library. */
  status: "ok" | "failed" | "warning" | "absent" | "skipped";
  summary: string;
  /** Where it is, or each place that was tried. */
  places: readonly string[];
  fixes: Fix[];
}

export interface DeviceInfo {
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
  devices: DeviceInfo[];
  checks: Check[];
}

const INDENT = " ".repeat(19);

/** `explained` has the wording of the fixes for the optional libraries so far, which is printed only once. */
function formatCheck({ name, status, summary, places, fixes }: Check, explained: Set<string>): string[] {
  // The paths tried for an optional library are many and rarely matter, so only the JSON has them.
  const shown = status === "absent" ? [] : places;
  const fixLines = fixes.flatMap(({ when, command }) => {
    const wording = explained.has(when) ? [] : [`${when}${command ? ":" : "."}`];
    if (status === "absent") explained.add(when);
    return command ? [...wording, `  $ ${command}`] : wording;
  });
  const [first, ...rest] = [...summary.split("\n"), ...shown.map((place) => `  ${place}`), ...fixLines];
  const label = status === "failed" ? "FAILED" : status;
  return [`${label.padEnd(9)}${name.padEnd(10)}${first}`, ...rest.map((line) => INDENT + line)];
}

function conclusion({ usable, canCompile, checks }: Report): string {
  if (!usable) return "CUDA is not usable here. Start with the first line marked FAILED.";
  if (!canCompile) return "CUDA can run ready PTX and cubins here, but cannot compile source.";
  const hasProblems = checks.some(({ status }) => status === "failed" || status === "warning");
  return hasProblems ? "CUDA is usable, with the exceptions above." : "CUDA is ready.";
}

export function formatReport(report: Report): string {
  const heading = `Node ${report.node} on ${report.platform}`;
  const explained = new Set<string>();
  return [heading, "", ...report.checks.flatMap((check) => formatCheck(check, explained)), "", conclusion(report)].join(
    "\n",
  );
}
