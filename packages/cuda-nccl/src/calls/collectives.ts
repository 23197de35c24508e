// What each call takes, and how NCCL is asked for it.

import {
  ncclAllGather,
  ncclAllReduce,
  ncclBroadcast,
  ncclDataType_t,
  ncclRecv,
  ncclReduce,
  ncclReduceScatter,
  ncclSend,
} from "cuda-sys/nccl";
import type { Call } from "./call.js";
import type { Reduction } from "./reductions.js";

/** What raw calls need. An address is 0 where this rank has no such operand. */
export interface RawCall {
  readonly communicator: bigint;
  readonly stream: bigint;
  readonly source: bigint;
  readonly target: bigint;
}

export interface Collective {
  readonly name: string;
  /** The first names the example in an error about the options. */
  readonly options: readonly string[];
  readonly reduces?: boolean;
  /** The side that has one part for each rank, if one has. */
  readonly parts?: "source" | "target" | "both";
  /** The side that only the root has. */
  readonly rootOnly?: "source" | "target";
  /** Whether `issue` makes several calls, which need a group of NCCL's around them. */
  readonly needsGroup?: boolean;
  issue(call: Call, raw: RawCall): void;
}

const BYTES = ncclDataType_t.ncclUint8;

function sendTo(peer: number, address: bigint, { member, bytes }: Call, { communicator, stream }: RawCall): void {
  member.check(ncclSend(address, bytes, BYTES, peer, communicator, stream), ncclSend, "queue a send");
}

function receiveFrom(peer: number, address: bigint, { member, bytes }: Call, { communicator, stream }: RawCall): void {
  member.check(ncclRecv(address, bytes, BYTES, peer, communicator, stream), ncclRecv, "queue a receive");
}

function sendParts(call: Call, raw: RawCall): void {
  for (let peer = 0; peer < call.member.size; peer++) sendTo(peer, raw.source + BigInt(peer * call.bytes), call, raw);
}

function receiveParts(call: Call, raw: RawCall): void {
  for (let peer = 0; peer < call.member.size; peer++)
    receiveFrom(peer, raw.target + BigInt(peer * call.bytes), call, raw);
}

export const ALL_REDUCE: Collective = {
  name: "allReduce",
  options: ["op", "into", "stream"],
  reduces: true,
  issue({ member, bytes, reduction }, { source, target, communicator, stream }) {
    const { rawBytes, rawType, rawOp } = reduction as Reduction;
    const status = ncclAllReduce(source, target, bytes / rawBytes, rawType, rawOp, communicator, stream);
    member.check(status, ncclAllReduce, "queue an all-reduce");
  },
};

export const REDUCE: Collective = {
  name: "reduce",
  options: ["root", "op", "into", "stream"],
  reduces: true,
  rootOnly: "target",
  issue({ member, bytes, reduction, peer }, { source, target, communicator, stream }) {
    const { rawBytes, rawType, rawOp } = reduction as Reduction;
    const status = ncclReduce(source, target, bytes / rawBytes, rawType, rawOp, peer, communicator, stream);
    member.check(status, ncclReduce, "queue a reduce");
  },
};

export const REDUCE_SCATTER: Collective = {
  name: "reduceScatter",
  options: ["into", "op", "stream"],
  reduces: true,
  parts: "source",
  issue({ member, bytes, reduction }, { source, target, communicator, stream }) {
    const { rawBytes, rawType, rawOp } = reduction as Reduction;
    const status = ncclReduceScatter(source, target, bytes / rawBytes, rawType, rawOp, communicator, stream);
    member.check(status, ncclReduceScatter, "queue a reduce-scatter");
  },
};

export const BROADCAST: Collective = {
  name: "broadcast",
  options: ["root", "into", "stream"],
  rootOnly: "source",
  issue({ member, bytes, peer, target: written }, { source, target, communicator, stream }) {
    // In place, NCCL does not write to the root's buffer.
    const status = ncclBroadcast(source, written ? target : source, bytes, BYTES, peer, communicator, stream);
    member.check(status, ncclBroadcast, "queue a broadcast");
  },
};

export const ALL_GATHER: Collective = {
  name: "allGather",
  options: ["into", "stream"],
  parts: "target",
  issue({ member, bytes }, { source, target, communicator, stream }) {
    member.check(
      ncclAllGather(source, target, bytes, BYTES, communicator, stream),
      ncclAllGather,
      "queue an all-gather",
    );
  },
};

// NCCL has calls for the next three only from 2.28, and makes the same sends and receives for them.

export const ALL_TO_ALL: Collective = {
  name: "allToAll",
  options: ["into", "stream"],
  parts: "both",
  needsGroup: true,
  issue(call, raw) {
    sendParts(call, raw);
    receiveParts(call, raw);
  },
};

export const GATHER: Collective = {
  name: "gather",
  options: ["into", "root", "stream"],
  parts: "target",
  rootOnly: "target",
  needsGroup: true,
  issue(call, raw) {
    sendTo(call.peer, raw.source, call, raw);
    if (call.target) receiveParts(call, raw);
  },
};

export const SCATTER: Collective = {
  name: "scatter",
  options: ["into", "root", "stream"],
  parts: "source",
  rootOnly: "source",
  needsGroup: true,
  issue(call, raw) {
    if (call.source) sendParts(call, raw);
    receiveFrom(call.peer, raw.target, call, raw);
  },
};

export const SEND: Collective = {
  name: "send",
  options: ["to", "stream"],
  issue: (call, raw) => sendTo(call.peer, raw.source, call, raw),
};

export const RECEIVE: Collective = {
  name: "receive",
  options: ["from", "stream"],
  issue: (call, raw) => receiveFrom(call.peer, raw.target, call, raw),
};

/** An all-reduce of a byte that nothing reads. */
export const BARRIER: Collective = { ...ALL_REDUCE, name: "barrier", options: ["stream"] };
