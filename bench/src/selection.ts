// The options that narrow a run.
import type { Row } from "./rows.js";

function refuseUnknown(option: string, kind: string, unknown: string | undefined, names: string[]): void {
  if (unknown === undefined) return;
  throw new RangeError(
    `${option}: there is no ${kind} "${unknown}". The ${kind}s are ${[...new Set(names)].join(", ")}.`,
  );
}

export function selectRows(rows: Row[], only: string | undefined): Row[] {
  if (only === undefined) return rows;
  const wanted = only.split(",");
  const matches = (row: Row, name: string) => `${row.id}.`.startsWith(`${name}.`);
  const unknown = wanted.find((name) => !rows.some((row) => matches(row, name)));
  refuseUnknown(
    "--only",
    "row",
    unknown,
    rows.map((row) => row.id.split(".")[0]),
  );
  return rows.filter((row) => wanted.some((name) => matches(row, name)));
}

export function selectPeers(rows: Row[], peers: string | undefined): Row[] {
  if (peers === undefined) return rows;
  const wanted = peers.split(",");
  const known: string[] = rows.flatMap((row) => Object.values(row.series).map(([peer]) => peer));
  refuseUnknown(
    "--peers",
    "peer",
    wanted.find((name) => !known.includes(name)),
    known,
  );
  return rows.flatMap((row) => {
    const series = Object.entries(row.series).filter(([, [peer]]) => wanted.includes(peer));
    return series.length > 0 ? [{ ...row, series: Object.fromEntries(series) }] : [];
  });
}
