// The local checks, which turn a method's arguments into a `Call`.

import { DisposedError, type Memory, Stream } from "cuda-memory";
import {
  checkInteger,
  checkOptions,
  defaultContext,
  describe,
  isCapturing,
  isCapturingBody,
} from "cuda-safe/extension";
import type { Membership } from "../lifetime/membership.js";
import { BROADCAST, type Collective, SEND } from "./collectives.js";
import { describeValues, type Operand, readOperand, type ValueType, valueBytes } from "./operand.js";
import { findReduction, type Reduction } from "./reductions.js";

/** One rank's part in a collective, a send or a receive. */
export interface Call {
  readonly collective: Collective;
  readonly member: Membership;
  readonly type: ValueType;
  /** The size of one rank's part where an operand has parts, and otherwise of the whole. */
  readonly bytes: number;
  /** What this rank reads and what it writes. */
  readonly source: Memory | undefined;
  readonly target: Memory | undefined;
  readonly reduction: Reduction | undefined;
  /** The root, or the other rank of a send or a receive. */
  readonly peer: number;
  readonly stream: Stream | undefined;
}

export interface Options {
  op?: unknown;
  into?: unknown;
  root?: unknown;
  to?: unknown;
  from?: unknown;
  stream?: unknown;
}

/** Throws unless `member` can take a call now. */
function checkUsable(name: string, member: Membership): void {
  if (member.disposed) throw new DisposedError(`${name}: cannot use this Communicator, because it was disposed.`);
  if (isCapturingBody()) {
    throw new TypeError(
      `${name} cannot be inside the body of repeatWhile or runIf, which cannot hold the host functions and events that ` +
        "NCCL adds to a graph. Capture one turn as a graph, and replay it in a loop.",
    );
  }
}

function readStream(name: string, stream: unknown, { context, rank }: Membership): Stream | undefined {
  // A capture that began on another device is joined through this device's stream.
  if (stream === undefined)
    return isCapturing() && defaultContext().device !== context.device ? context.stream : undefined;
  if (!(stream instanceof Stream))
    throw new TypeError(`${name}: stream must be a Stream, but got ${describe(stream)}.`);
  if (stream.disposed) throw new DisposedError(`${name}: cannot use this Stream, because it was disposed.`);
  if (stream.context.device === context.device) return stream;
  throw new TypeError(
    `${name}: rank ${rank} is on device ${context.device.ordinal}, but the stream is on device ${stream.context.device.ordinal}.`,
  );
}

function checkRank(name: string, option: string, value: unknown, { size }: Membership): number {
  return checkInteger(`${name}: ${option}`, value, 0, size - 1);
}

/** The size of one part, after checking that the operands have the type and the sizes that go with it. */
function partBytes(
  { name, parts }: Collective,
  size: number,
  data: Operand | undefined,
  into: Operand | undefined,
): number {
  const { type, memory } = (data ?? into) as Operand;
  const isWhole = data !== undefined && (parts === "source" || parts === "both");
  const bytes = isWhole ? memory.byteLength / size : memory.byteLength;
  if (isWhole && bytes % valueBytes(type) !== 0) {
    throw new RangeError(
      `${name}: the data has ${describeValues(type, memory.byteLength)}, which cannot be cut into ${size} equal parts, ` +
        "one for each rank. Pad it.",
    );
  }
  if (into === undefined) return bytes;
  if (into.type !== type)
    throw new TypeError(`${name}: the data is ${type}, but into is ${into.type}. Collectives do not convert.`);
  const wanted = parts === "target" || parts === "both" ? bytes * size : bytes;
  if (into.memory.byteLength === wanted) return bytes;
  throw new RangeError(
    `${name}: with ${describeValues(type, memory.byteLength)} as the data and ${size === 1 ? "1 rank" : `${size} ranks`}, into ` +
      `must have ${describeValues(type, wanted)}, but it has ${describeValues(type, into.memory.byteLength)}.`,
  );
}

export function readCollective(
  collective: Collective,
  member: Membership,
  value: unknown,
  options: Options | undefined,
): Call {
  const { name, parts, rootOnly } = collective;
  checkUsable(name, member);
  const { op, into: named, root, stream } = checkOptions(name, options, collective.options);
  const peer = root === undefined ? 0 : checkRank(name, "root", root, member);
  const lacks = member.rank === peer ? undefined : rootOnly;
  // An operand that only the root needs may be left out elsewhere. If it is given, it is checked but not used.
  const omitsData = value === undefined && lacks === "source" && named !== undefined;
  const data = omitsData ? undefined : readOperand(name, "the data", value, member);
  const into = named === undefined ? undefined : readOperand(name, "into", named, member);
  if (into === undefined && (parts === "source" || parts === "target") && lacks !== "target") {
    const length = parts === "source" ? "one rank's part of the data" : "the data of every rank";
    throw new TypeError(`${name}: the option into is missing. Pass a buffer for ${length}.`);
  }
  const { type } = (data ?? into) as Operand;
  const onlyReads = lacks === "target" || (collective === BROADCAST && lacks === undefined && into === undefined);
  return {
    collective,
    member,
    type,
    bytes: partBytes(collective, member.size, data, into),
    source: lacks === "source" ? undefined : data?.memory,
    target: onlyReads ? undefined : (into ?? data)?.memory,
    reduction: collective.reduces ? findReduction(name, type, op) : undefined,
    peer,
    stream: readStream(name, stream, member),
  };
}

export function readSendOrReceive(
  collective: Collective,
  member: Membership,
  value: unknown,
  options: Options | undefined,
): Call {
  const { name } = collective;
  const sends = collective === SEND;
  checkUsable(name, member);
  const { to, from, stream } = checkOptions(name, options, collective.options);
  const { memory, type } = readOperand(name, "the data", value, member);
  return {
    collective,
    member,
    type,
    bytes: memory.byteLength,
    source: sends ? memory : undefined,
    target: sends ? undefined : memory,
    reduction: undefined,
    peer: checkRank(name, sends ? "to" : "from", sends ? to : from, member),
    stream: readStream(name, stream, member),
  };
}
