// What copies and fills do with the error marks of their operands. It comes after their own work has been ordered.

import { cuMemsetD32Async } from "cuda-sys/driver";
import { check } from "../device/errors.js";
import type { DeviceMemory } from "../memory/device-memory.js";
import { addErrorMark, type ErrorMarkKind, markForCopy } from "../memory/error-mark.js";
import { dependenciesOfRead, noteWritten } from "../memory/failed-data.js";
import { planMove } from "../memory/host-copies.js";
import { planMarkRead } from "../memory/mark-read.js";
import { Memory } from "../memory/memory.js";
import { checkMemory } from "../memory/memory-like.js";
import { isCapturing } from "../ordering/capture.js";
import type { TrackedResource } from "../ordering/operands.js";
import { chooseStream } from "../ordering/stream-choice.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { submit } from "../ordering/submit.js";
import { writing } from "../ordering/tracked-handle.js";
import { Stream } from "../stream/stream.js";
import { HostBytes } from "../values/host-bytes.js";
import { planBetweenBuffers, withScratch } from "./between-buffers.js";
import type { CopyPlan, CopyStep, CopySteps } from "./plan.js";

/** A copy's operands as its marks see them. A side that is not `Memory` has no mark. */
interface MarkedCopy {
  target: unknown;
  source: unknown;
  /** Whether the caller gave an array as the target. For a view, `target` is its memory. */
  toArray: boolean;
  bytes: number;
  stream: StreamHandle;
  signal: AbortSignal | undefined;
}

const isMarked = (side: unknown): side is Memory => side instanceof Memory && markForCopy(side) !== undefined;

/** The operation's own stream, unless that is on another device than the mark. */
const streamFor = ({ held }: DeviceMemory, stream: StreamHandle) =>
  stream.driver === held.driver ? stream : held.stream;

/** The mark of `target`, if writing `bytes` of it replaces its whole allocation. */
export function overwrittenMark(target: Memory, bytes: number): DeviceMemory | undefined {
  return bytes === target.held.requestedBytes ? markForCopy(target) : undefined;
}

export function clearMark(mark: DeviceMemory, stream: StreamHandle): StreamHandle {
  const on = streamFor(mark, stream);
  submit(on, [writing(mark.held)], (raw) =>
    check(cuMemsetD32Async(mark.start, 0, 1, raw), cuMemsetD32Async, "clear an error mark"),
  );
  return on;
}

function planClear(mark: DeviceMemory, { stream, signal }: MarkedCopy): CopyStep {
  if (isCapturing() || mark.held.history.transfers === undefined)
    return { queuedOn: clearMark(mark, stream), bytes: 4, signal };
  // GPU work would have to block until the pending reads of the mark are over.
  const host = HostBytes.find("copy", new Uint32Array(1)) as HostBytes;
  return planMove({ doing: "copy", direction: "upload", memory: mark, host, bytes: 4 }, stream, signal);
}

function planCarry(target: Memory, source: Memory, { bytes, stream, signal }: MarkedCopy): CopyStep {
  // A view can outlive its buffer, which nothing can read any more.
  if (target.held === source.held || !target.held.hasOwner) return undefined;
  const from = source.held.errorMark as DeviceMemory;
  const kind = source.held.errorMarkKind as ErrorMarkKind;
  const to = addErrorMark(target, kind, true);
  if (overwrittenMark(target, bytes)) {
    target.held.errorMarkKind = kind;
    return planBetweenBuffers(to, from, 4, stream, signal);
  }
  const on = streamFor(to, stream);
  const merge = (bits: DeviceMemory) => kind.merge(to, bits, new Stream(to.context, on, undefined));
  if (to.held.driver === from.held.driver) merge(from);
  else {
    withScratch(to, 4, on, (scratch) => {
      planBetweenBuffers(scratch, from, 4, stream, undefined);
      merge(scratch);
    });
  }
  return { queuedOn: on, bytes: 4, signal };
}

function planTargetMark(copy: MarkedCopy): CopyStep {
  const { target, source, bytes } = copy;
  if (!(target instanceof Memory)) return undefined;
  if (isMarked(source)) return planCarry(target, source, copy);
  const mark = overwrittenMark(target, bytes);
  return mark && planClear(mark, copy);
}

/**
 * For raw work that has written all of `target` from `source`, or from data with no mark: does to the target's mark what
 * a copy would.
 */
export function carryErrorMark(target: Memory, source: Memory | undefined, named?: Stream): void {
  const bytes = checkMemory("carryErrorMark: the target", target).byteLength;
  const stream = chooseStream("carryErrorMark", named, target.live("carryErrorMark").stream);
  source?.live("carryErrorMark");
  if (isMarked(source)) {
    planCarry(target, source, { target, source, toArray: false, bytes, stream, signal: undefined });
    return;
  }
  const mark = overwrittenMark(target, bytes);
  if (mark) clearMark(mark, stream);
}

/** Adds the work on marks and dependencies to a copy, if a side has any. `named` is the stream that the caller named. */
export function withMarks(data: CopyStep, sides: Omit<MarkedCopy, "stream">, named: unknown): CopyPlan {
  const { target, bytes, signal } = sides;
  const plan = planMarks(data, sides, named);
  const source = (sides.source as Partial<TrackedResource> | undefined)?.held;
  const dependencies = source && dependenciesOfRead(source);
  if (target instanceof Memory && bytes > 0) noteWritten(target, bytes, dependencies);
  return source && dependencies && !isCapturing() ? { plan, source, dependencies, signal } : plan;
}

function planMarks(data: CopyStep, sides: Omit<MarkedCopy, "stream">, named: unknown): CopyStep | CopySteps {
  const marked = isMarked(sides.source) ? sides.source : sides.target;
  if (!isMarked(marked)) return data;
  const own = data && ("stream" in data ? data.stream : data.queuedOn);
  const copy = { ...sides, stream: own ?? chooseStream("copy", named, marked.held.stream) };
  const { source, toArray, stream, signal } = copy;
  const read = toArray && isMarked(source) ? planMarkRead(source.held, stream, signal) : undefined;
  return { steps: [() => data, () => planTargetMark(copy), () => read?.transfer], check: () => read?.check() };
}
