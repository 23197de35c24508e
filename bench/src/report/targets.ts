// The speed targets, each judged from the medians of one run.
import { median, PEER_NAMES, PYTHON_PEERS, type Results, type RowResult } from "../results.js";
import { copySizes } from "../rows.js";
import { sweep } from "./comparisons.js";
import { delayText, slowestImport, threadsAdded } from "./costs.js";
import { percent, size, time, times } from "./format.js";

export interface Verdict {
  work: string;
  target: string;
  measured: string;
  /** Undefined if a figure that it needs is missing. */
  met: boolean | undefined;
}

/** What "as fast as" and "does not grow" allow for noise. */
const NOISE = 1.05;

export function judge(work: string, target: string, figure: number, met: boolean, measured: string): Verdict {
  return Number.isFinite(figure) ? { work, target, measured, met } : { work, target, measured: "", met: undefined };
}

function faster(work: string, row: RowResult | undefined, least: number, only?: "bindings" | "cupy"): Verdict {
  const rivals = (only ? [only] : PYTHON_PEERS).filter((peer) => median(row, peer) > 0);
  const [best] = rivals.sort((a, b) => median(row, a) - median(row, b));
  const ratio = median(row, best) / median(row, "ours");
  const rival = only ? PEER_NAMES[only] : "the best Python peer";
  const target = least === 1 ? "ahead of every Python peer" : `${least}× as fast as ${rival}`;
  return judge(work, target, ratio, ratio >= least, `${times(ratio)} as fast as ${PEER_NAMES[best]}`);
}

function nearC(work: string, row: RowResult | undefined, most: number): Verdict {
  const ratio = median(row, "ours") / median(row, "c");
  return judge(work, `at most ${times(most)} C's time`, ratio, ratio <= most, times(ratio));
}

function pinned(work: string, row: RowResult | undefined): Verdict {
  const share = median(row, "c") / median(row, "ours");
  return judge(work, "97% of C's speed", share, share >= 0.97, percent(share));
}

function sweepVerdicts(results: Results, direction: "upload" | "download"): Verdict[] {
  const rows = sweep(results, direction);
  const { large, largest } = copySizes(results.quick);
  const work = `${direction === "upload" ? "Uploads" : "Downloads"} of 4 KiB to ${size(largest)}`;
  const forms = Object.entries({ ours: "promise", blocking: "blocking" }).map(([series, form]) => {
    const ratios = rows.map((row) => median(row, series) / median(row, "c"));
    const worst = Math.max(...ratios);
    const measured = `${times(worst)} at worst (${size(rows[ratios.indexOf(worst)]?.bytes ?? NaN)})`;
    return judge(`${work}, ${form}`, "at most 1.10× the driver call's time", worst, worst <= 1.1, measured);
  });
  const perByte = (row?: RowResult) => median(row, "ours") / (row?.bytes ?? NaN);
  const beyond = rows.filter((row) => row.bytes > large).map(perByte);
  const growth = Math.max(...beyond) / perByte(rows.find((row) => row.bytes === large));
  const target = `cost per byte does not grow past ${size(large)} (${times(NOISE)})`;
  return [...forms, judge(work, target, growth, growth <= NOISE, times(growth))];
}

function delay(during: string, row: RowResult | undefined): Verdict {
  const value = median(row, "ours");
  return judge(`Event-loop delay during ${during}`, "99th percentile under 5 ms", value, value < 5e6, delayText(row));
}

function threads(results: Results): Verdict {
  const counts = threadsAdded(results);
  const measured = counts.map(({ cores, added }) => `${added} on ${cores}`).join(", ");
  const met = counts.every(({ cores, added }) => added <= cores);
  return judge("Threads added by copying", "no more than the cores allowed", counts.length || NaN, met, measured);
}

export function verdicts(results: Results): Verdict[] {
  const { rows } = results;
  const [large, largest] = Object.values(copySizes(results.quick)).map(size);
  const cpu = median(rows.waitingCpu, "ours");
  const [few, many] = [median(rows.crowded, "few"), median(rows.crowded, "many")];
  const [cold, warm] = [median(rows.compile, "cold"), median(rows.compile, "warm")];
  const staging = median(rows.staging, "ours");
  const [driver, memory] = [median(rows.import, "driver"), median(rows.import, "memory")];
  const slowest = slowestImport(results);
  return [
    faster("Raw call", rows.call, 3, "bindings"),
    nearC("Checked launch", rows.launch, 1.1),
    faster("Checked launch", rows.launch, 1),
    nearC("Checked launch, other buffers each time", rows.launchVarying, 1.1),
    nearC("Launch and `await stream.finished()`", rows.launchWait, 1.5),
    nearC("Replay of a graph of 100 launches", rows.graph, 1.05),
    faster("`allocUnsafe` and dispose, 1 MiB", rows.alloc, 1.5),
    faster(`${large} up from a \`Float32Array\``, rows.upload, 4),
    faster(`${large} down into an existing array`, rows.download, 2.2),
    faster(`${large} by \`toArray()\``, rows.toArray, 5, "cupy"),
    pinned("Pinned upload", rows.pinnedUpload),
    pinned("Pinned download", rows.pinnedDownload),
    ...sweepVerdicts(results, "upload"),
    ...sweepVerdicts(results, "download"),
    delay(`${largest} uploads`, rows.delayUpload),
    delay(`${largest} downloads`, rows.delayDownload),
    delay("compiles", rows.delayCompile),
    delay("a 1 s kernel", rows.delayKernel),
    judge("CPU while awaiting a 1 s kernel", "under 5% of a core", cpu, cpu < 0.05, percent(cpu)),
    judge(
      "Launch with 100,000 live buffers",
      `as fast as with 10 (${times(NOISE)})`,
      many / few,
      many / few <= NOISE,
      `${times(many / few)} (${time(many)}, ${time(few)})`,
    ),
    judge(
      "Compile from a warm disk cache",
      "10× as fast as cold",
      cold / warm,
      cold / warm >= 10,
      `${times(cold / warm)} (${time(warm)}, ${time(cold)})`,
    ),
    judge("Staging memory", "under 64 MiB", staging, staging < 2 ** 26, size(staging)),
    threads(results),
    judge("Importing `cuda-memory`", "at most 35 ms", memory, memory <= 35e6, time(memory)),
    judge("Importing `cuda-sys/driver`", "at most 25 ms", driver, driver <= 25e6, time(driver)),
    judge(
      "Importing any entry point of cuda-sys",
      "at most 40 ms",
      slowest.nanoseconds,
      slowest.nanoseconds <= 40e6,
      slowest.text,
    ),
  ];
}

/** Looser bounds on three of the targets. */
export function minimums({ rows, quick }: Results): Verdict[] {
  const large = size(copySizes(quick).large);
  return [
    faster("Raw call", rows.call, 2.5, "bindings"),
    nearC("Checked launch", rows.launch, 1.25),
    faster(`${large} up from a \`Float32Array\``, rows.upload, 3, "cupy"),
  ];
}
