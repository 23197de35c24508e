// The host's cost of queuing an all-reduce. The ranks are processes that share one GPU and meet over loopback.
import { join } from "node:path";
import type { Lineup } from "./measure.js";
import { ChildPeer, type Peer } from "./peer.js";
import { type Row, row, shortened } from "./rows.js";
import { benchPath, buildC, compileKernels, lineUp } from "./team.js";

const LOOPBACK = { NCCL_SOCKET_IFNAME: "lo", NCCL_IB_DISABLE: "1", NCCL_RAS_ENABLE: "0", NCCL_NET_PLUGIN: "none" };

const TWO_RANKS = ["twoRanks", "inTurn", "newBuffers", "afterLaunch"];

export function collectiveRows(quick: boolean): Row[] {
  const rows = [
    row("oneRank", ["ours", "c"], { count: 4000, warmUps: 4, rounds: 11 }),
    row("oneRankInPlace", ["ours", "c"], { count: 20_000, warmUps: 2, rounds: 11 }),
    ...TWO_RANKS.map((id) =>
      row(id, ["ours", "c"], { count: 200, warmUps: 1, rounds: 7 }, id === "twoRanks" ? { raw: ["ours", "raw"] } : {}),
    ),
  ];
  return shortened(rows, quick);
}

/** Rank 0 gives the figures. The others take part only where it has peers. */
function startJob(command: Promise<string[]>, idPath: string, size: number): Peer {
  const ranks = Array.from({ length: size }, (_, rank) => {
    const words = command.then((program) => [...program, idPath, String(rank), String(size)]);
    // NCCL refuses two ranks on one GPU unless it takes them for different hosts.
    return new ChildPeer(words, { ...process.env, ...LOOPBACK, NCCL_HOSTID: `rank-${rank}` });
  });
  return {
    version: Promise.all(ranks.map(({ version }) => version)).then(([first]) => first),
    async ask(request) {
      const asked = ranks.slice(0, request.work.startsWith("oneRank") ? 1 : size);
      return (await Promise.all(asked.map((rank) => rank.ask(request))))[0];
    },
    stop() {
      for (const rank of ranks) rank.stop();
    },
  };
}

export function startRanks(rows: Row[], scratch: string): Promise<Lineup> {
  const size = rows.some(({ id }) => TWO_RANKS.includes(id)) ? 2 : 1;
  compileKernels(scratch);
  return lineUp(rows, (name) => {
    const command =
      name === "c"
        ? buildC(scratch, "collectives", ["driver", "nccl"]).then((program) => [program])
        : Promise.resolve([process.execPath, benchPath("dist/node/collectives.js")]);
    return [
      startJob(
        command.then((words) => [...words, join(scratch, "kernels.cubin")]),
        join(scratch, `${name}.id`),
        size,
      ),
    ];
  });
}
