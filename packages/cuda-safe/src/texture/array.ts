import { type CUarray, type CUmipmappedArray, cuMemMapArrayAsync, cuMipmappedArrayGetLevel } from "cuda-sys/driver";
import type { Context } from "../context/context.js";
import { check } from "../device/errors.js";
import { PhysicalMemory } from "../memory/physical.js";
import { outsideCapture, refuseInCapture } from "../ordering/capture.js";
import { ContextResource } from "../ordering/context-handle.js";
import { chooseLocalStream } from "../ordering/stream-choice.js";
import { submit } from "../ordering/submit.js";
import { writing } from "../ordering/tracked-handle.js";
import type { OwnerRecord } from "../ownership/owner-record.js";
import type { Resource } from "../ownership/resource.js";
import type { Stream } from "../stream/stream.js";
import { checkInteger, checkOptions } from "../values/checks.js";
import { elementSize } from "../values/element-type.js";
import { ArrayHandle, type MemoryRequirements } from "./array-handle.js";
import {
  ARRAY_OPTIONS,
  type ArrayFormat,
  type ArrayOptions,
  type ArrayShape,
  levelShape,
  parseShape,
} from "./array-shape.js";

/** What `CudaArray` and `MipmappedArray` have in common. */
export abstract class TexelStorage extends ContextResource<ArrayHandle> {
  /** @internal */
  readonly shape: ArrayShape;

  /** @internal */
  constructor(context: Context, handle: ArrayHandle, from: OwnerRecord | Resource, shape: ArrayShape) {
    super(context, handle, from);
    this.shape = shape;
  }

  get width(): number {
    return this.shape.extent[0];
  }

  /** 1 for a 1D array. */
  get height(): number {
    return this.shape.extent[1] ?? 1;
  }

  /** 1 for a 1D or 2D array. */
  get depth(): number {
    return this.shape.extent[2] ?? 1;
  }

  get format(): ArrayFormat {
    return this.shape.format;
  }

  get channels(): number {
    return this.shape.channels;
  }

  get texelBytes(): number {
    return elementSize(this.shape.format) * this.shape.channels;
  }

  /** The memory that `map` needs. The driver tells only for an array made with `deferredMapping`. */
  memoryRequirements(): MemoryRequirements {
    return this.#deferred("memoryRequirements").memoryRequirements();
  }

  /** Queues the backing of a deferred array by `tiles`, from `offset` on. The array keeps them alive. */
  map(tiles: PhysicalMemory, options?: { offset?: number; stream?: Stream | undefined }): void {
    const { offset = 0, stream: named } = checkOptions("map", options, ["offset", "stream"]);
    const handle = this.#deferred("map");
    const physical = PhysicalMemory.forMapping("map", tiles, true);
    if (handle.hasMemory) throw new TypeError("map: the array is already mapped.");
    if (physical.driver !== handle.driver) throw new TypeError("map: the tiles are on another device than the array.");
    const { size, alignment } = this.memoryRequirements();
    if (checkInteger("map: offset", offset) % alignment !== 0 || offset + size > physical.bytes) {
      throw new RangeError(
        `map: the array needs ${size} bytes at a multiple of ${alignment}, but got offset ${offset} in ${physical.bytes} bytes.`,
      );
    }
    const stream = chooseLocalStream("map", named, handle.stream);
    physical.shareHistory(handle, true);
    submit(stream, [writing(handle)], (on) =>
      check(handle.queueMapping(on, physical, offset), cuMemMapArrayAsync, "map an array"),
    );
    handle.keepTiles(physical);
  }

  #deferred(doing: string): ArrayHandle {
    const handle = this.live(doing);
    refuseInCapture("Mapping");
    if (this instanceof CudaArray && this.raw !== handle.raw)
      throw new TypeError(`${doing}: ask the mipmapped array, not its level.`);
    if (this.shape.deferred) return handle;
    throw new TypeError(`${doing}: the array must be made with { deferredMapping: true }.`);
  }

  /** @internal */
  override summary(): object {
    return { size: this.shape.extent.join(" × "), format: this.format, channels: this.channels };
  }
}

/** Texels in one, two or three dimensions, laid out for textures and surfaces. Fill it with a 2D or 3D copy. */
export class CudaArray extends TexelStorage {
  /** @internal */
  readonly raw: bigint;

  /** @internal */
  constructor(context: Context, handle: ArrayHandle, from: OwnerRecord | Resource, shape: ArrayShape, raw: bigint) {
    super(context, handle, from, shape);
    this.raw = raw;
  }

  /** @internal */
  static create(context: Context, options: ArrayOptions): CudaArray {
    const shape = parseShape("createArray", context.device, checkOptions("createArray", options, ARRAY_OPTIONS), false);
    context.live("createArray");
    const handle = outsideCapture("create an array", () => ArrayHandle.create(context.held, shape));
    return new CudaArray(context, handle, context.held.ownerRecord("array", handle.bytes), shape, handle.raw);
  }

  get handle(): CUarray {
    this.live("handle");
    return this.raw;
  }
}

export interface MipmappedArrayOptions extends ArrayOptions {
  /** The default is every level, down to a single texel. */
  levels?: number;
}

/** An array in several sizes, each half the one before. */
export class MipmappedArray extends TexelStorage {
  #levels = 0;

  /** @internal */
  static create(context: Context, options: MipmappedArrayOptions): MipmappedArray {
    const doing = "createMipmappedArray";
    const given = checkOptions(doing, options, [...ARRAY_OPTIONS, "levels"]);
    const shape = parseShape(doing, context.device, given, true);
    const most = 32 - Math.clz32(Math.max(...shape.extent));
    const levels = checkInteger(`${doing}: levels`, given.levels ?? most, 1, most);
    context.live(doing);
    const handle = outsideCapture("create an array", () => ArrayHandle.create(context.held, shape, levels));
    const array = new MipmappedArray(context, handle, context.held.ownerRecord("mipmappedArray", handle.bytes), shape);
    array.#levels = levels;
    return array;
  }

  get levels(): number {
    return this.#levels;
  }

  get handle(): CUmipmappedArray {
    return this.live("handle").raw;
  }

  /** One level, borrowed: disposing it frees nothing, and it is disposed with this array. */
  level(index: number): CudaArray {
    const handle = this.live("level");
    checkInteger("level: the index", index, 0, this.#levels - 1);
    const raw = new BigUint64Array(1);
    handle.driver.enter();
    check(cuMipmappedArrayGetLevel(raw, handle.raw, index), cuMipmappedArrayGetLevel, `get level ${index}`);
    return new CudaArray(this.context, handle, this, levelShape(this.shape, index), raw[0]);
  }
}
