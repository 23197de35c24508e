// NCCL's calls, ordered as launches are.

import type { Device, Memory, Operand } from "cuda-memory";
import {
  enqueue,
  enqueueAll,
  noteOverwritten,
  prepareEnqueue,
  type RawTarget,
  refuseFailedData,
} from "cuda-safe/extension";
import { ncclGroupEnd, ncclGroupStart } from "cuda-sys/nccl";
import type { Call } from "../calls/call.js";
import { ALL_REDUCE } from "../calls/collectives.js";
import type { Membership } from "../lifetime/membership.js";

const addressOf = (memory: Memory | undefined): bigint => memory?.address ?? 0n;

function noteResult({ source, target }: Call): void {
  if (target && target !== source) noteOverwritten(target, source ? [source] : []);
}

/** Gives the function that queues `call`. The communicator counts as written, so its calls run in program order on any streams. */
export function prepareOne(call: Call): () => void {
  const { collective, member, source, target, stream } = call;
  const reads = source && source !== target ? [source] : undefined;
  const [from, to] = [addressOf(source), addressOf(target)];
  return prepareEnqueue(
    { name: collective.name, stream, reads, writes: target ? [member, target] : [member] },
    (raw) => {
      if (source) refuseFailedData(source);
      const communicator = member.enter(raw.stream, collective === ALL_REDUCE);
      try {
        collective.issue(call, { communicator, stream: raw.stream, source: from, target: to });
        noteResult(call);
      } finally {
        member.leave();
      }
    },
  );
}

/** One device's share of a group. It runs on the stream of its first call. */
interface Share {
  readonly index: number;
  readonly first: Call;
  readonly reads: Operand[];
  readonly writes: Operand[];
}

function sharesOf(calls: readonly Call[]): Map<Device, Share> {
  const shares = new Map<Device, Share>();
  for (const call of calls) {
    const { member, source, target } = call;
    const share = shares.get(member.context.device) ?? { index: shares.size, first: call, reads: [], writes: [] };
    shares.set(member.context.device, share);
    share.writes.push(member);
    if (target) share.writes.push(target);
    if (source) share.reads.push(source);
  }
  return shares;
}

function issueInGroup(calls: readonly Call[], streamOf: (call: Call) => bigint): void {
  for (const { source } of calls) if (source) refuseFailedData(source);
  const entered = new Map<Membership, bigint>();
  try {
    for (const call of calls)
      if (!entered.has(call.member)) entered.set(call.member, call.member.enter(streamOf(call)));
    const [{ member }] = calls;
    member.check(ncclGroupStart(), ncclGroupStart, "start a group");
    let status: number;
    try {
      for (const call of calls) {
        const [communicator, stream] = [entered.get(call.member) as bigint, streamOf(call)];
        call.collective.issue(call, {
          communicator,
          stream,
          source: addressOf(call.source),
          target: addressOf(call.target),
        });
      }
    } finally {
      status = ncclGroupEnd();
    }
    member.check(status, ncclGroupEnd, "queue a group of calls");
    for (const call of calls) noteResult(call);
  } finally {
    for (const member of entered.keys()) member.leave();
  }
}

export function issueAll(calls: readonly Call[]): void {
  const shares = sharesOf(calls);
  const shareOf = ({ member }: Call) => shares.get(member.context.device) as Share;
  const name = calls.length === 1 ? calls[0].collective.name : "grouped";
  const elsewhere = calls.filter((call) => {
    const { first } = shareOf(call);
    return call.stream !== first.stream || call.member.context !== first.member.context;
  });
  // Through the communicator, the group follows the work on the other streams that it names, and they follow it.
  const joinStreams = () => {
    for (const { member, stream } of elsewhere) enqueue({ name, stream, writes: [member] }, () => {});
  };
  joinStreams();
  const list = Array.from(shares.values(), ({ first, reads, writes }) => ({
    name,
    stream: first.stream,
    reads,
    writes,
  }));
  enqueueAll(list, (targets: RawTarget[]) => issueInGroup(calls, (call) => targets[shareOf(call).index].stream));
  joinStreams();
}
