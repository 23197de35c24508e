import { preferHugePages } from "cuda-sys/host";
import type { Context } from "../context/context.js";
import { MemcpyKind } from "../device/enums.js";
import { type Move, planMove } from "../memory/host-copies.js";
import { viewedMemory } from "../memory/host-views.js";
import type { Memory } from "../memory/memory.js";
import { checkMemory, findMemory, type MemoryOperand } from "../memory/memory-like.js";
import { MOST_STAGED_BYTES } from "../memory/staging.js";
import { refuseInCapture, rejectInsteadOfThrow } from "../ordering/capture.js";
import { checkStream, chooseStream, namedStream } from "../ordering/stream-choice.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import type { Stream } from "../stream/stream.js";
import { checkInteger, checkOptions, checkSignal } from "../values/checks.js";
import { describe } from "../values/describe.js";
import {
  arrayConstructor,
  type ElementType,
  elementSize,
  type NewArrayOf,
  parseElementType,
} from "../values/element-type.js";
import { recordType } from "../values/half-arrays.js";
import { HostBytes, type HostData } from "../values/host-bytes.js";
import { refuseHostCopy } from "../waiting/transfer.js";
import { planBetweenBuffers } from "./between-buffers.js";
import { copyDirectly, startDirectly } from "./direct.js";
import { planFlatUpload } from "./flat-upload.js";
import { withMarks } from "./marks.js";
import { type CopyPlan, type CopyStep, copyAsync, copyBlocking, holdForCopy } from "./plan.js";

export interface TransferOptions {
  /** The default is the stream that the buffer was made with; between two buffers, the one on the GPU, or the target. */
  stream?: Stream | undefined;
  /** Names that context's default stream. */
  context?: Context | undefined;
  /** Rejects the promise. How much of the target was written is then unknown. */
  signal?: AbortSignal | undefined;
}

export interface MemcpyOptions extends TransferOptions {
  /** Checked against the operands. Pinned memory is host memory, and managed memory counts as either. */
  kind?: MemcpyKind;
  /** How much to copy. The default is the whole source. */
  bytes?: number;
}

/** @internal */
export type Side = Memory | HostBytes;

/** @internal */
export function findSide(doing: string, role: string, value: unknown): Side {
  const side = ArrayBuffer.isView(value)
    ? HostBytes.find(doing, value)
    : (findMemory(value) ?? HostBytes.find(doing, value));
  if (side) return side;
  throw new TypeError(
    `${doing}: the ${role} must be memory, a typed array or an ArrayBuffer, but got ${describe(value)}.`,
  );
}

/** @internal Whether a copy of `bytes` to `target` takes them from an ordinary array before it returns its promise. */
export function takesBytesNow(awaited: boolean, target: unknown, bytes: number): boolean {
  return awaited && !(target instanceof HostBytes) && bytes > 0 && bytes <= MOST_STAGED_BYTES;
}

/**
 * @internal A view of pinned or managed memory is copied as that memory: in stream order, even if the view is
 * detached meanwhile. A copy that `takesNow` reads it as a plain array, unless a write to the memory is still pending.
 */
export function throughView(side: Side, takesNow = false): Side {
  const range = side instanceof HostBytes ? viewedMemory.get(side.buffer) : undefined;
  if (!range) return side;
  refuseInCapture("A copy with a view");
  const memory = range((side as HostBytes).byteOffset, side.byteLength);
  holdForCopy(memory.held);
  const { history } = memory.held;
  const isCurrent = () =>
    !history.lastWrite && history.conflicts(false).every(([stream, position]) => stream.reached(position));
  return takesNow && isCurrent() ? side : memory;
}

function places(side: Side): ("host" | "device")[] {
  if (side instanceof HostBytes || side.kind === "pinned") return ["host"];
  return side.kind === "device" ? ["device"] : ["host", "device"];
}

function fittingKinds(target: Side, source: Side): MemcpyKind[] {
  return places(source).flatMap((from) =>
    places(target).map((to) => `${from}To${to === "host" ? "Host" : "Device"}` as const),
  );
}

/** The direction of a copy. With managed memory on a side it is `"default"`, as only the driver knows where that is. */
export function memcpyKind(target: MemoryOperand | HostData, source: MemoryOperand | HostData): MemcpyKind {
  const kinds = fittingKinds(findSide("memcpyKind", "target", target), findSide("memcpyKind", "source", source));
  return kinds.length === 1 ? kinds[0] : "default";
}

/** @internal The stream for a copy between two buffers. If either is device memory, the stream's device must reach it. */
export function streamBetween(doing: string, named: unknown, target: Memory, source: Memory): StreamHandle {
  const leader = target.kind !== "device" && source.kind === "device" ? source : target;
  const stream = chooseStream(doing, named, leader.held.stream);
  const onStreamDevice = (side: Memory) => side.kind === "device" && side.held.driver === stream.driver;
  if (!onStreamDevice(target) && !onStreamDevice(source))
    leader.held.checkUsable(doing, stream.driver, leader === target);
  return stream;
}

function planWithArray(move: Move, named: unknown, signal: AbortSignal | undefined): CopyStep {
  refuseInCapture("A copy with an ordinary array");
  const stream = chooseStream(move.doing, named, move.memory.held.stream);
  return move.bytes === 0 ? undefined : planMove(move, stream, signal);
}

function copyWithinHost(doing: string, target: HostBytes, source: HostBytes, bytes: number): undefined {
  refuseInCapture("A copy with an ordinary array");
  const part = 2 ** 30;
  const offsets = Array.from({ length: Math.ceil(bytes / part) }, (_, i) => i * part);
  for (const offset of target.byteOffset > source.byteOffset ? offsets.reverse() : offsets) {
    const length = Math.min(part, bytes - offset);
    target.window(doing, offset, length).set(source.window(doing, offset, length));
  }
}

/** @internal For a copy that needs no stream, where a wrong one is still a mistake. */
export function checkUnusedStream(doing: string, named: unknown): void {
  if (named !== undefined) checkStream(doing, named);
}

/** @internal Checks that a side may be used now. It comes after all code of the caller's, such as getters. */
export function checkSide(doing: string, side: Side, writes: boolean): void {
  if (!(side instanceof HostBytes)) side.live(doing).checkUsable(doing, side.held.driver, writes);
}

const MEMCPY_OPTIONS = ["kind", "bytes", "stream", "context", "signal"];

function planCopy(to: unknown, from: unknown, options: MemcpyOptions | undefined, awaited: boolean): CopyPlan {
  // Not "memcpy": these errors also reach the callers of layers above.
  const doing = "copy";
  const given = checkOptions("memcpy", options, MEMCPY_OPTIONS);
  const { kind, bytes: wanted, signal } = given;
  const stream = namedStream(doing, given);
  let target = findSide(doing, "target", to);
  let source = findSide(doing, "source", from);
  checkSignal(doing, signal)?.throwIfAborted();
  checkSide(doing, target, true);
  checkSide(doing, source, false);
  if (kind !== undefined && MemcpyKind.parse(kind) !== "default" && !fittingKinds(target, source).includes(kind)) {
    const right = fittingKinds(target, source).join('" or "');
    throw new TypeError(
      `memcpy: kind is "${kind}", but a copy from ${describe(from)} to ${describe(to)} is "${right}".`,
    );
  }
  const bytes = wanted === undefined ? source.byteLength : checkInteger("memcpy: bytes", wanted, 0, source.byteLength);
  if (bytes > target.byteLength) {
    throw new RangeError(
      `memcpy: ${bytes} bytes do not fit in a target of ${target.byteLength}. Pass { bytes } or a slice.`,
    );
  }
  const toArray = target instanceof HostBytes;
  target = throughView(target);
  const takesNow = takesBytesNow(awaited, target, bytes);
  source = throughView(source, takesNow);
  const data = planData(target, source, bytes, takesNow, stream, signal);
  return withMarks(data, { target, source, toArray, bytes, signal }, stream);
}

function planData(
  target: Side,
  source: Side,
  bytes: number,
  takesNow: boolean,
  stream: unknown,
  signal: AbortSignal | undefined,
): CopyStep {
  const doing = "copy";
  if (target instanceof HostBytes && source instanceof HostBytes) {
    checkUnusedStream(doing, stream);
    return copyWithinHost(doing, target, source, bytes);
  }
  if (target instanceof HostBytes)
    return planWithArray(
      { doing, direction: "download", memory: source as Memory, host: target, bytes },
      stream,
      signal,
    );
  if (source instanceof HostBytes && takesNow) {
    refuseHostCopy();
    return planFlatUpload(
      target,
      source.window(doing, 0, bytes),
      chooseStream(doing, stream, target.held.stream),
      signal,
    );
  }
  if (source instanceof HostBytes)
    return planWithArray({ doing, direction: "upload", memory: target, host: source, bytes }, stream, signal);
  const on = streamBetween(doing, stream, target, source);
  return bytes === 0 ? undefined : planBetweenBuffers(target, source, bytes, on, signal);
}

/** Copies the source to the start of the target, and blocks until it has arrived. The ranges may overlap. */
export function memcpy(
  target: MemoryOperand | HostData,
  source: MemoryOperand | HostData,
  options?: MemcpyOptions,
): void {
  if (options === undefined && copyDirectly(target, source)) return;
  copyBlocking(() => planCopy(target, source, options, false));
}

/**
 * As `memcpy`, but leaves the event loop free. An upload of up to 1 MiB takes its bytes in the call. Any other ordinary
 * array is lent until the promise settles.
 */
export function memcpyAsync(
  target: MemoryOperand | HostData,
  source: MemoryOperand | HostData,
  options?: MemcpyOptions,
): Promise<void> {
  return rejectInsteadOfThrow(
    () =>
      (options === undefined && startDirectly(target, source)) ||
      copyAsync(() => planCopy(target, source, options, true)),
  );
}

const HUGE_PAGES_FROM = 4 << 20;

function planDownload<T extends ElementType>(
  from: MemoryOperand,
  type: T,
  options: TransferOptions | undefined,
): [NewArrayOf<T>, CopyPlan] {
  const doing = "toArray";
  const given = checkOptions(doing, options, ["stream", "context", "signal"]);
  const [stream, { signal }] = [namedStream(doing, given), given];
  const source = checkMemory(`${doing}: the source`, from);
  checkSignal(doing, signal)?.throwIfAborted();
  checkSide(doing, source, false);
  const length = source.byteLength / elementSize(parseElementType(type));
  if (!Number.isInteger(length))
    throw new RangeError(`${doing}: ${source.byteLength} bytes are not whole ${type} elements.`);
  let array: NewArrayOf<T>;
  try {
    array = new (arrayConstructor(type))(length) as NewArrayOf<T>;
  } catch (cause) {
    throw new RangeError(
      `${doing}: this runtime cannot make an array of ${length} ${type} elements. Read it in parts.`,
      { cause },
    );
  }
  if (array.byteLength >= HUGE_PAGES_FROM) preferHugePages(array.buffer as ArrayBuffer);
  const host = HostBytes.find(doing, array) as HostBytes;
  const move: Move = { doing, direction: "downloadFresh", memory: source, host, bytes: source.byteLength };
  const data = planWithArray(move, stream, signal);
  return [
    recordType(array, type),
    withMarks(data, { target: host, source, toArray: true, bytes: move.bytes, signal }, stream),
  ];
}

/** Copies memory into a new typed array, faster than `memcpyAsync` into one that was never written. */
export function downloadAsync<T extends ElementType>(
  source: MemoryOperand,
  type: T,
  options?: TransferOptions,
): Promise<NewArrayOf<T>> {
  let array: NewArrayOf<T>;
  return copyAsync(() => {
    const [made, plan] = planDownload(source, type, options);
    array = made;
    return plan;
  }).then(() => array);
}

/** The blocking twin of `downloadAsync`. */
export function download<T extends ElementType>(
  source: MemoryOperand,
  type: T,
  options?: TransferOptions,
): NewArrayOf<T> {
  const [array, plan] = planDownload(source, type, options);
  copyBlocking(() => plan);
  return array;
}
