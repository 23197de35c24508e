// The rows in which the peers do the same work, as the tables and the chart show them.
import { median, type Results, type RowResult } from "../results.js";
import { rate, size, time } from "./format.js";

export interface Comparison {
  title: string;
  row: RowResult;
  /** Whether it is shown as a bandwidth, where more is better. */
  isCopy: boolean;
  text(series: string): string;
}

const TIMES: Record<string, string> = {
  call: "Raw call (cuCtxGetDevice)",
  launch: "Launch, 4 arguments",
  launchVarying: "Launch, other buffers each time",
  launchWait: "Launch and wait",
  graph: "Graph of 100 launches, to its end",
  graphQueue: "Graph of 100 launches, host's cost",
  alloc: "Allocate and free 1 MiB",
};

const COPIES: Record<string, string> = {
  upload: "up from an ordinary array",
  download: "down into an existing array",
  toArray: "down into a new array",
  pinnedUpload: "up from pinned memory",
  pinnedDownload: "down into pinned memory",
};

export function comparisons({ rows }: Results): Comparison[] {
  return Object.entries(rows).flatMap(([id, row]): Comparison[] => {
    if (id in TIMES) return [{ title: TIMES[id], row, isCopy: false, text: (series) => time(median(row, series)) }];
    if (!(id in COPIES)) return [];
    const text = (series: string) => rate(row.bytes, median(row, series));
    return [{ title: `${size(row.bytes)} ${COPIES[id]}`, row, isCopy: true, text }];
  });
}

/** One direction of the size sweep, smallest first. */
export function sweep({ rows }: Results, direction: "upload" | "download"): RowResult[] {
  return Object.entries(rows).flatMap(([id, row]) => (id.startsWith(`sweep.${direction}.`) ? [row] : []));
}
