import { median, PEER_NAMES, type PeerName, PYTHON_PEERS, type Results, type RowResult } from "../results.js";
import { comparisons, sweep } from "./comparisons.js";
import { rate, size, table, time, times } from "./format.js";
import { minimums, type Verdict, verdicts } from "./targets.js";

export const COLUMNS: PeerName[] = ["ours", "c", ...PYTHON_PEERS];

export function setting({ machine, date, peers, quick }: Results, columns = COLUMNS): string {
  const { device, cuda, processor, cores, system } = machine;
  const versions = columns.flatMap((name) => {
    const peer = peers[name];
    return peer && "version" in peer ? [`${PEER_NAMES[name]}: ${peer.version}`] : [];
  });
  const warning = quick ? "\nA quick run checks the benchmark itself. Its figures mean nothing.\n" : "";
  return `${device}, driver for CUDA ${cuda}; ${cores} cores of ${processor}; ${system}; ${date}.\n${versions.join(". ")}.\n${warning}`;
}

/** The peers that did not start, and the series that failed. */
export function problems({ peers, rows }: Results): string {
  const missing = Object.entries(peers).flatMap(([name, peer]) =>
    "missing" in peer ? [[PEER_NAMES[name as PeerName], `missing: ${peer.missing}`]] : [],
  );
  const failed = Object.entries(rows).flatMap(([id, row]) =>
    Object.entries(row.series).flatMap(([label, { error }]) =>
      error ? [[`${id}, ${label}`, `failed: ${error}`]] : [],
    ),
  );
  return table(["Not measured", "Reason"], [...missing, ...failed]);
}

function peerTable(results: Results): string {
  const rows = comparisons(results).map(({ title, text }) => [title, ...COLUMNS.map(text)]);
  return table(["Work", ...COLUMNS.map((name) => PEER_NAMES[name])], rows);
}

export function targetTable(judged: Verdict[]): string {
  const rows = judged.map(({ work, target, measured, met }) => [
    work,
    target,
    measured,
    met === undefined ? "not measured" : met ? "met" : "**missed**",
  ]);
  return table(["Work", "Target", "Measured", "Result"], rows);
}

function coreTable(results: Results): string {
  const rows = comparisons(results)
    .filter(({ row }) => row.series.oneCore)
    .map(({ title, text }) => [title, ...["oneCore", "fourCores", "ours", "c"].map(text)]);
  return table(["Work", "1 core", "4 cores", `${results.machine.cores} cores`, "C, 1 thread"], rows);
}

function sweepTable(results: Results): string {
  const cells = (row: RowResult | undefined) => {
    const plain = median(row, "c");
    const absolute = row && row.bytes >= 2 ** 20 ? rate(row.bytes, plain) : time(plain);
    return [absolute, times(median(row, "ours") / plain), times(median(row, "blocking") / plain)];
  };
  const directions = [sweep(results, "upload"), sweep(results, "download")];
  const rows = [...new Set(directions.flat().map((row) => row.bytes))].map((bytes) => [
    size(bytes),
    ...directions.flatMap((direction) => cells(direction.find((row) => row.bytes === bytes))),
  ]);
  return table(["Size", "C, up", "`write`", "`writeSync`", "C, down", "`read`", "`readSync`"], rows);
}

/** The parts that the printed report shares with docs/performance.md, by name. */
export function sections(results: Results): Record<string, string> {
  return {
    setting: setting(results),
    peers: [peerTable(results), problems(results)].filter(Boolean).join("\n"),
    cores: coreTable(results),
    sweep: sweepTable(results),
  };
}

const TARGETS_NOTE =
  "A factor in brackets after a target is its allowance for noise. The checked launch, `toArray()`, the pinned copies and\n" +
  "the awaited upload of 16 KiB are usually within a tenth of their targets, so their results differ between hosts.\n";

/** What a run prints. Only this has the targets. */
export function report(results: Results): string {
  const { setting, peers, cores, sweep } = sections(results);
  return [
    `# Benchmark\n\n${setting}`,
    peers,
    `## Targets\n\n${targetTable(verdicts(results))}`,
    TARGETS_NOTE,
    `## Minimums\n\n${targetTable(minimums(results))}`,
    cores && `## Large copies by cores allowed\n\n${cores}`,
    sweep && `## Copies by size\n\nOurs are times as a multiple of C's, so less is better.\n\n${sweep}`,
  ]
    .filter(Boolean)
    .join("\n");
}
