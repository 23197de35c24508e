// The native side of arrays and mipmapped arrays.
//
// Destroying one waits for every running kernel, so on a busy GPU disposed arrays queue up. A new array of the same shape
// reuses one. An array of another shape is given tiles of its own, which can be unmapped and freed at any time.

import {
  CUarrayMapInfo,
  CUDA_ARRAY_MEMORY_REQUIREMENTS,
  CUmemHandleType,
  CUmemOperationType,
  CUresourcetype,
  cuArray3DCreate,
  cuArrayDestroy,
  cuArrayGetMemoryRequirements,
  cuMemMapArrayAsync,
  cuMipmappedArrayCreate,
  cuMipmappedArrayDestroy,
  cuMipmappedArrayGetMemoryRequirements,
} from "cuda-sys/driver";
import { check } from "../device/errors.js";
import { createPhysical, granularity, type PhysicalHandle, roundToGranularity } from "../memory/physical.js";
import { acquireMemory } from "../memory/reclaim.js";
import { isCapturing } from "../ordering/capture.js";
import type { ContextHandle } from "../ordering/context-handle.js";
import { OwnedStream } from "../ordering/owned-stream.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { TrackedHandle } from "../ordering/tracked-handle.js";
import { withRelaxedCaptureMode } from "../ownership/capture-mode.js";
import type { DriverContext } from "../ownership/driver-context.js";
import type { CreateSpec } from "../ownership/native-handle.js";
import { orRelease, RefCounted } from "../ownership/ref-counted.js";
import { type Block, backlogs } from "../ownership/release-backlog.js";
import { type ArrayShape, descriptorOf, levelShape, shapeBytes } from "./array-shape.js";

export interface MemoryRequirements {
  size: number;
  alignment: number;
}

/** Tiles come in units of 2 MiB, which many small arrays would waste. */
const MOST_WITH_OWN_TILES = 64;
let withOwnTiles = 0;

/** An array or a mipmapped array. The levels of one share its handle. */
export class ArrayHandle extends TrackedHandle {
  readonly stream: StreamHandle;
  #tiles: "none" | "given" | "own" = "none";
  #unmapping: [StreamHandle, number] | undefined = undefined;

  private constructor(
    contextHandle: ContextHandle,
    block: Block,
    readonly mipmapped: boolean,
    readonly bytes: number,
    public hasMemory: boolean,
  ) {
    super(contextHandle.driver, block.native, [contextHandle]);
    this.stream = contextHandle.stream;
    this.block = block;
    this.releasedBytes = bytes;
    backlogs.array.hold(block);
  }

  /** @internal `levels` is for a mipmapped array. */
  static create(contextHandle: ContextHandle, shape: ArrayShape, levels?: number): ArrayHandle {
    const { driver } = contextHandle;
    const mipmapped = levels !== undefined;
    if (shape.deferred)
      return new ArrayHandle(contextHandle, createBlock(driver, shape, levels, 0), mipmapped, 0, false);

    let bytes = 0;
    for (let level = 0; level < (levels ?? 1); level++) bytes += shapeBytes(levelShape(shape, level));
    const key = `${driver.raw} ${levels} ${JSON.stringify(shape)}`;
    RefCounted.sweepIfDue();
    const spare = backlogs.array.reuse(key, bytes);
    const tiled =
      !spare &&
      withOwnTiles < MOST_WITH_OWN_TILES &&
      backlogs.array.isGrowing &&
      driver.device.constant("deferredMappingCudaArraySupported") !== 0;
    const block =
      spare ??
      (tiled
        ? createBlock(driver, { ...shape, deferred: true }, levels, 0)
        : createBlock(driver, shape, levels, bytes, key));
    const handle = new ArrayHandle(contextHandle, block, mipmapped, bytes, !tiled);
    if (tiled) orRelease(handle, () => handle.#mapOwnTiles(contextHandle));
    return handle.countAsLive(bytes);
  }

  /** The driver tells only for an array whose mapping is deferred. */
  memoryRequirements(): MemoryRequirements {
    const ask = this.mipmapped ? cuMipmappedArrayGetMemoryRequirements : cuArrayGetMemoryRequirements;
    const needs = new CUDA_ARRAY_MEMORY_REQUIREMENTS();
    this.driver.enter();
    check(ask(needs, this.raw, this.driver.device.ordinal), ask, "read an array's memory requirements");
    return { size: Number(needs.size), alignment: Number(needs.alignment) };
  }

  /** @internal Queues the mapping of `tiles`, or without any, the unmapping. Returns the status. */
  queueMapping(stream: bigint, tiles?: PhysicalHandle, offset = 0): number {
    const { CU_RESOURCE_TYPE_ARRAY, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY } = CUresourcetype;
    const { CU_MEM_OPERATION_TYPE_MAP, CU_MEM_OPERATION_TYPE_UNMAP } = CUmemOperationType;
    const mapping = new CUarrayMapInfo({
      resourceType: this.mipmapped ? CU_RESOURCE_TYPE_MIPMAPPED_ARRAY : CU_RESOURCE_TYPE_ARRAY,
      resource: this.mipmapped ? { mipmap: this.raw } : { array: this.raw },
      memOperationType: tiles ? CU_MEM_OPERATION_TYPE_MAP : CU_MEM_OPERATION_TYPE_UNMAP,
      memHandleType: CUmemHandleType.CU_MEM_HANDLE_TYPE_GENERIC,
      memHandle: { memHandle: tiles?.raw ?? 0n },
      offset,
      deviceBitMask: 2 ** this.driver.device.ordinal,
    });
    return cuMemMapArrayAsync(mapping, 1, stream);
  }

  /** @internal Call this once their mapping has been queued. */
  keepTiles(tiles: PhysicalHandle): void {
    this.addParent(tiles);
    this.hasMemory = true;
    this.#tiles = "given";
  }

  #mapOwnTiles(contextHandle: ContextHandle): void {
    const bytes = roundToGranularity("An array's size", this.memoryRequirements().size, granularity(this.driver, true));
    const tiles = createPhysical(contextHandle, bytes, true);
    this.keepTiles(tiles);
    tiles.release();
    this.#tiles = "own";
    withOwnTiles++;
    this.#queueMappingApart("map an array", tiles, (stream) => this.history.record(stream, true));
  }

  /** On a stream of its own, so that it waits for no other work. `queued` gets that stream just after the call. */
  #queueMappingApart(doing: string, tiles: PhysicalHandle | undefined, queued: (stream: StreamHandle) => void): void {
    const stream = new OwnedStream(this.driver);
    try {
      withRelaxedCaptureMode(doing, () => check(this.queueMapping(stream.raw, tiles), cuMemMapArrayAsync, doing));
      stream.takePosition();
      queued(stream);
    } finally {
      stream.release();
    }
  }

  override checkUsable(doing: string, driver: DriverContext, writes: boolean): void {
    if (!this.hasMemory) throw new TypeError(`${doing}: the array has no memory yet. Call map() first.`);
    super.checkUsable(doing, driver, writes);
  }

  /** Its tiles are unmapped first, or they would stay until the array has been destroyed. */
  protected override free(): boolean {
    if (this.#tiles !== "none" && !this.#unmapping && this.isUnused()) {
      this.#queueMappingApart("unmap an array", undefined, (stream) => {
        this.#unmapping = [stream, stream.position];
      });
    }
    const unmapped = this.#tiles === "none" || this.#unmapping?.[0].reached(this.#unmapping[1]) === true;
    return unmapped && super.free();
  }

  protected override destroy(): void {
    if (this.#tiles === "own") withOwnTiles--;
    super.destroy();
  }
}

function createSpecFor(shape: ArrayShape, levels: number | undefined): CreateSpec {
  const size = shape.extent.join(" × ");
  return levels === undefined
    ? {
        call: cuArray3DCreate,
        create: (slot) => cuArray3DCreate(slot, descriptorOf(shape)),
        destroy: cuArrayDestroy,
        doing: `create an array of ${size}`,
      }
    : {
        call: cuMipmappedArrayCreate,
        create: (slot) => cuMipmappedArrayCreate(slot, descriptorOf(shape), levels),
        destroy: cuMipmappedArrayDestroy,
        doing: `create a mipmapped array of ${size}`,
      };
}

function createBlock(
  driver: DriverContext,
  shape: ArrayShape,
  levels: number | undefined,
  bytes: number,
  reuseKey?: string,
): Block {
  if (!isCapturing()) backlogs.array.limit(bytes);
  return {
    native: acquireMemory(driver, "device", bytes, createSpecFor(shape, levels)),
    bytes,
    backlog: backlogs.array,
    driver,
    onDevice: true,
    reuseKey,
  };
}
