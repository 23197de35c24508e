import { time } from "./report/format.js";
import { median, type RowResult } from "./results.js";
import type { Row } from "./rows.js";

/** Prints a line with the seconds since the run began. */
export function logProgress(text: string): void {
  console.error(`${process.uptime().toFixed(1).padStart(5)} s  ${text}`);
}

/** Only a row of several rounds is sure to hold times. */
export function rowSummary({ id, rounds }: Row, result: RowResult): string {
  const figures = Object.entries(result.series).flatMap(([label, { error }]) => {
    if (error) return [`${label} failed (${error.slice(0, 200)})`];
    return rounds > 1 ? [`${label} ${time(median(result, label))}`] : [];
  });
  return `${id}  ${figures.join(", ")}`.trim();
}
