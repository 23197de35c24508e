import { median, type Results } from "../results.js";
import { percent, table, time } from "./format.js";
import { problems, setting } from "./tables.js";

const TITLES: Record<string, string> = {
  launch: "Launch",
  alloc: "Allocate and free 1 MiB",
  launchWait: "Launch and wait",
  upload: "4 KiB up",
  download: "4 KiB down",
};

export function layerTable({ rows }: Results): string {
  return table(
    ["Work", "C", "Bare cuda-sys calls", "Checked", "Checked, blocking twin"],
    Object.entries(rows).map(([id, row]) => [
      TITLES[id],
      ...["c", "raw", "ours", "blocking"].map((series) => time(median(row, series))),
    ]),
  );
}

export function profileReport(results: Results): string {
  const functions = Object.entries(results.rows).map(([id, row]) => {
    const shares = Object.entries(row.series.profiled?.details?.[0] ?? {});
    const cells = shares.map(([name, share]) => [`\`${name}\``, percent(share)]);
    return `## ${TITLES[id]}\n\n${table(["Function", "Own time"], cells)}`;
  });
  const note = "A function's own time includes what V8 inlined into it.\n";
  return [`# Profile\n\n${setting(results)}`, layerTable(results), problems(results), note, ...functions]
    .filter(Boolean)
    .join("\n");
}
