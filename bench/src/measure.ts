import type { Peer } from "./peer.js";
import type { PeerName, Results, RowResult, Series } from "./results.js";
import type { Row } from "./rows.js";

/** The processes of each peer that started. Only the first has room for large copies. */
export type Team = Map<PeerName, Peer[]>;

/** The peers of a run, once they have started. */
export interface Lineup {
  peers: Results["peers"];
  processes: Peer[];
  teamFor(row: Row): Team;
}

const FEWEST = 2;

function countFor({ count, roundTime }: Row, nanosecondsEach: number): number {
  return roundTime ? Math.min(count, Math.max(FEWEST, Math.round(roundTime / nanosecondsEach))) : count;
}

/** Runs a row's series one at a time, in an order that rotates each round. An error ends only its own series. */
export async function measure(row: Row, team: Team): Promise<RowResult> {
  const start = performance.now();
  const entrants = Object.entries(row.series).flatMap(([label, [peer, work]]) => {
    const processes = team.get(peer)?.slice(0, row.spread ? undefined : 1);
    const series: Series = { samples: [], verified: false };
    return processes ? [{ label, work, processes, series, count: row.roundTime ? FEWEST : row.count }] : [];
  });
  for (let round = -row.warmUps; round < row.rounds; round++) {
    const mode = round === -row.warmUps ? "verify" : "time";
    for (let turn = 0; turn < entrants.length; turn++) {
      const entrant = entrants[(turn + round + row.warmUps) % entrants.length];
      const { work, processes, series, count } = entrant;
      if (series.error || (row.oncePerProcess && round >= processes.length)) continue;
      const request = { work, bytes: row.bytes, count, mode } as const;
      try {
        if (round < 0) {
          for (const peer of processes) entrant.count = countFor(row, (await peer.ask(request)).value);
          continue;
        }
        const peer = processes[round % processes.length];
        if (row.leadIn) await peer.ask({ ...request, count: Math.min(row.leadIn, count) });
        const { value, details } = await peer.ask(request);
        series.samples.push(Number(value.toPrecision(5)));
        if (details) series.details = [...(series.details ?? []), details];
        series.verified = true;
      } catch (error) {
        Object.assign(series, { samples: [], details: undefined, verified: false, error: (error as Error).message });
      }
    }
  }
  const series = Object.fromEntries(entrants.map(({ label, series }) => [label, series]));
  if (row.profile && series.ours?.verified) series.profiled = await profile(row, team);
  return { bytes: row.bytes, seconds: Math.round(performance.now() - start) / 1000, series };
}

export function unmeasured({ bytes }: Row, error: string): RowResult {
  return { bytes, seconds: 0, series: { ours: { samples: [], verified: false, error } } };
}

async function profile({ series, bytes, count }: Row, team: Team): Promise<Series> {
  const [name, work] = series.ours;
  try {
    const [peer] = team.get(name) as Peer[];
    const { value, details = {} } = await peer.ask({ work, bytes, count: count * 20, mode: "profile" });
    return { samples: [value], details: [details], verified: true };
  } catch (error) {
    return { samples: [], verified: false, error: (error as Error).message };
  }
}
