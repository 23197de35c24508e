import { CUDA_MEMCPY3D, CUDA_MEMCPY3D_PEER, CUmemorytype, cuMemcpy3DAsync, cuMemcpy3DPeerAsync } from "cuda-sys/driver";
import { check } from "../device/errors.js";
import { BLOCKING_STEP_BYTES, blockingCopy } from "../memory/host-copies.js";
import type { Memory } from "../memory/memory.js";
import type { MemoryOperand } from "../memory/memory-like.js";
import { capture, refuseInCapture } from "../ordering/capture.js";
import { chooseStream, namedStream } from "../ordering/stream-choice.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { submit } from "../ordering/submit.js";
import type { TrackedHandle } from "../ordering/tracked-handle.js";
import type { CudaArray } from "../texture/array.js";
import { checkInteger, checkOptions, checkSignal } from "../values/checks.js";
import { HostBytes, type HostData } from "../values/host-bytes.js";
import { refuseHostCopy } from "../waiting/transfer.js";
import { needsPeerCopy, withScratch } from "./between-buffers.js";
import { withMarks } from "./marks.js";
import { checkUnusedStream, type TransferOptions, takesBytesNow } from "./memcpy.js";
import { type CopyPlan, type CopyStep, copyAccesses, copyAsync, copyBlocking } from "./plan.js";
import { type Box, findPlace, type LinearPlace, livePlace, type Place, type Region } from "./region.js";
import { planSmallUpload } from "./small-upload.js";

export type RegionLike = Region | CudaArray | MemoryOperand | HostData;

export interface Memcpy3DOptions extends TransferOptions {
  widthBytes: number;
  /** Each defaults to 1. */
  height?: number;
  depth?: number;
}

const DOING = "A pitched copy";
const MEMORY_TYPES = {
  device: CUmemorytype.CU_MEMORYTYPE_DEVICE,
  pinned: CUmemorytype.CU_MEMORYTYPE_HOST,
  managed: CUmemorytype.CU_MEMORYTYPE_UNIFIED,
};

/** Rows `y` onwards of slices `z` onwards of the box. */
interface Part extends Box {
  y: number;
  z: number;
}

const rowOffset = (place: LinearPlace, y: number, z: number) => place.offset + (z * place.rows + y) * place.pitch;

/** The fields of `CUDA_MEMCPY3D` for one side, without their `src` or `dst`. */
function sideFields(place: Place, part: Part): Record<string, unknown> {
  if ("array" in place) {
    const { array, xBytes, y, z } = place;
    return {
      MemoryType: CUmemorytype.CU_MEMORYTYPE_ARRAY,
      Array: array.raw,
      XInBytes: xBytes,
      Y: y + part.y,
      Z: z + part.z,
    };
  }
  const { side, pitch, rows } = place;
  const offset = rowOffset(place, part.y, part.z);
  const layout = { Pitch: pitch, Height: rows };
  if (side instanceof HostBytes) {
    const span = ((part.depth - 1) * rows + part.height - 1) * pitch + part.widthBytes;
    return { ...layout, MemoryType: CUmemorytype.CU_MEMORYTYPE_HOST, Host: side.window(DOING, offset, span) };
  }
  return {
    ...layout,
    MemoryType: MEMORY_TYPES[side.kind],
    [side.kind === "pinned" ? "Host" : "Device"]: side.start + BigInt(offset),
  };
}

function queuePart(target: Place, source: Place, part: Part, stream: bigint, peer = false): void {
  const fields: Record<string, unknown> = { WidthInBytes: part.widthBytes, Height: part.height, Depth: part.depth };
  for (const [key, value] of Object.entries(sideFields(target, part))) fields[`dst${key}`] = value;
  for (const [key, value] of Object.entries(sideFields(source, part))) fields[`src${key}`] = value;
  if (peer) {
    const [dstContext, srcContext] = [target, source].map((place) => gpuSide(place)?.held.driver.raw);
    const copy = new CUDA_MEMCPY3D_PEER({ ...fields, dstContext, srcContext });
    check(cuMemcpy3DPeerAsync(copy, stream), cuMemcpy3DPeerAsync, "copy a box between devices");
  } else {
    check(cuMemcpy3DAsync(new CUDA_MEMCPY3D(fields), stream), cuMemcpy3DAsync, "copy a box");
  }
}

function gpuSide(place: Place): CudaArray | Memory | undefined {
  if ("array" in place) return place.array;
  return place.side instanceof HostBytes || place.side.kind !== "device" ? undefined : place.side;
}

function onHost(place: Place): place is LinearPlace {
  return "side" in place && (place.side instanceof HostBytes || place.side.kind === "pinned");
}

/** Parts that are small enough for one step, and whose span in an ordinary array fits one `Uint8Array`. */
function* steps(target: Place, source: Place, box: Box): Generator<(stream: bigint) => void> {
  const linear = [target, source].filter((place) => "side" in place);
  const fitting = (bytes: number) => Math.max(1, Math.floor(BLOCKING_STEP_BYTES / bytes));
  const rows = fitting(Math.max(...linear.map((place) => place.pitch)));
  const slices = fitting(Math.max(...linear.map((place) => place.pitch * place.rows)));
  for (let z = 0; z < box.depth; z += slices) {
    for (let y = 0; y < box.height; y += rows) {
      const part = { ...box, y, z, height: Math.min(rows, box.height - y), depth: Math.min(slices, box.depth - z) };
      yield (stream) => queuePart(target, source, part, stream);
    }
  }
}

function packed(side: LinearPlace["side"], box: Box): LinearPlace {
  return { side, offset: 0, span: side.byteLength, pitch: box.widthBytes, rows: box.height };
}

const bytesIn = (box: Box) => box.widthBytes * box.height * box.depth;
const hostScratch = (box: Box) => packed(HostBytes.find(DOING, new ArrayBuffer(bytesIn(box))) as HostBytes, box);

function copyRows(target: LinearPlace, source: LinearPlace, box: Box): void {
  const row = (place: LinearPlace, y: number, z: number) =>
    (place.side as HostBytes).window(DOING, rowOffset(place, y, z), box.widthBytes);
  for (let z = 0; z < box.depth; z++) for (let y = 0; y < box.height; y++) row(target, y, z).set(row(source, y, z));
}

/** Whether the two boxes may share a byte. */
function mayOverlap(target: Place, source: Place, box: Box): boolean {
  if ("array" in target || "array" in source) {
    return "array" in target && "array" in source && target.array.raw === source.array.raw;
  }
  const [to, from] = [target.side, source.side];
  if (to instanceof HostBytes || from instanceof HostBytes) {
    return to instanceof HostBytes && from instanceof HostBytes && to.buffer === from.buffer;
  }
  const distance = Number(to.start - from.start) + target.offset - source.offset;
  const columnsApart = Math.abs(distance) % target.pitch;
  const sideBySide =
    target.pitch === source.pitch && Math.min(columnsApart, target.pitch - columnsApart) >= box.widthBytes;
  return !sideBySide && distance < source.span && -distance < target.span;
}

/** The box's bytes in an ordinary array, with no gaps. */
function packedBytes(source: LinearPlace, box: Box): Uint8Array {
  const place = source.span === bytesIn(box) ? source : hostScratch(box);
  if (place !== source) copyRows(place, source, box);
  return (place.side as HostBytes).window(DOING, place.offset, bytesIn(box));
}

function planBox(to: unknown, from: unknown, options: Memcpy3DOptions, awaited: boolean): CopyPlan {
  const given = checkOptions(DOING, options, ["widthBytes", "height", "depth", "stream", "context", "signal"]);
  const [named, { signal }] = [namedStream(DOING, given), given];
  const box = {
    widthBytes: checkInteger(`${DOING}: widthBytes`, given.widthBytes),
    height: checkInteger(`${DOING}: height`, given.height ?? 1),
    depth: checkInteger(`${DOING}: depth`, given.depth ?? 1),
  };
  const target = findPlace(DOING, "target", to, box);
  const takesNow = takesBytesNow(awaited, dataOf(target), bytesIn(box));
  const source = findPlace(DOING, "source", from, box, takesNow);
  checkSignal(DOING, signal)?.throwIfAborted();
  const data = planData(target, source, box, takesNow, named, signal);
  const toArray = "side" in target && target.isArray === true;
  return withMarks(
    data,
    { target: dataOf(target), source: dataOf(source), toArray, bytes: bytesIn(box), signal },
    named,
  );
}

const dataOf = (place: Place) => ("array" in place ? place.array : place.side);

function planData(
  target: Place,
  source: Place,
  box: Box,
  takesNow: boolean,
  named: unknown,
  signal: AbortSignal | undefined,
): CopyStep {
  const [written, read] = [livePlace(DOING, target, true), livePlace(DOING, source, false)];
  if (!written || !read) refuseInCapture("A copy with an ordinary array");
  const leader = (gpuSide(target) ?? gpuSide(source))?.held ?? written ?? read;
  if (!leader || bytesIn(box) === 0) checkUnusedStream(DOING, named);
  if (bytesIn(box) === 0) return undefined;

  if (!leader) {
    const between = mayOverlap(target, source, box) ? hostScratch(box) : undefined;
    if (between) copyRows(between, source as LinearPlace, box);
    copyRows(target as LinearPlace, between ?? (source as LinearPlace), box);
    return undefined;
  }
  const stream = chooseStream(DOING, named, leader.stream);
  if (read || !takesNow) return planOnStream(target, source, box, stream, signal);
  refuseHostCopy();
  return planSmallUpload(
    dataOf(target) as Memory | CudaArray,
    stream,
    packedBytes(source as LinearPlace, box),
    (side) => planOnStream(target, packed(side, box), box, stream, signal),
  );
}

function handleOf(place: Place): TrackedHandle | undefined {
  if ("array" in place) return place.array.held;
  return place.side instanceof HostBytes ? undefined : place.side.held;
}

/** At most one side is an ordinary array. */
function planOnStream(
  target: Place,
  source: Place,
  box: Box,
  stream: StreamHandle,
  signal: AbortSignal | undefined,
): CopyStep {
  const [written, read] = [handleOf(target), handleOf(source)];
  const [to, from] = [gpuSide(target)?.held, gpuSide(source)?.held];
  const leader = (to ?? from ?? written ?? read) as TrackedHandle;
  const overlap = mayOverlap(target, source, box);
  const accesses = copyAccesses(written, read);
  if (!written || !read || (onHost(target) && onHost(source) && !capture)) {
    const between = overlap ? hostScratch(box) : undefined;
    const parts = between
      ? [...steps(between, source, box), ...steps(target, between, box)].values()
      : steps(target, source, box);
    return { copy: blockingCopy(leader.driver, parts), stream, accesses, signal };
  }

  if (from?.driver !== stream.driver) leader.checkUsable(DOING, stream.driver, leader === written);
  const whole = { ...box, y: 0, z: 0 };
  if (overlap) {
    withScratch(dataOf(target) as Memory | CudaArray, bytesIn(box), stream, (scratch) => {
      submit(stream, [...accesses, { handle: scratch.held, writes: true }], (on) => {
        queuePart(packed(scratch, box), source, whole, on);
        queuePart(target, packed(scratch, box), whole, on);
      });
    });
  } else {
    const peer = to && from && needsPeerCopy(to, from, stream);
    submit(stream, accesses, (on) => queuePart(target, source, whole, on, peer));
  }
  return { queuedOn: stream, bytes: bytesIn(box), signal };
}

/** Copies a box between any two of array, memory and ordinary array, and blocks until it has arrived. */
export function memcpy3D(target: RegionLike, source: RegionLike, options: Memcpy3DOptions): void {
  copyBlocking(() => planBox(target, source, options, false));
}

/** As `memcpy3D`, but leaves the event loop free. */
export function memcpy3DAsync(target: RegionLike, source: RegionLike, options: Memcpy3DOptions): Promise<void> {
  return copyAsync(() => planBox(target, source, options, true));
}
