import {
  type CUcontext,
  cuCtxGetLimit,
  cuCtxGetStreamPriorityRange,
  cuCtxSetLimit,
  cuStreamSynchronize,
} from "cuda-sys/driver";
import { checkImage, type Image } from "../compiler/image.js";
import type { CompileOptions } from "../compiler/options.js";
import { fileRequest, readSource, readSourceSync } from "../compiler/source-file.js";
import { Device } from "../device/device.js";
import { Limit } from "../device/enums.js";
import { CudaError, check } from "../device/errors.js";
import { compileBlocking, compileOffThread, loadReadyImage } from "../kernel/load.js";
import type { Module } from "../kernel/module.js";
import { AddressRange } from "../memory/address-range.js";
import { allocateAt, checkPlacement } from "../memory/allocate.js";
import { defaultPool } from "../memory/default-pool.js";
import { DeviceMemory } from "../memory/device-memory.js";
import type { PinnedMemory } from "../memory/host-memory.js";
import { importMemory } from "../memory/ipc.js";
import type { ManagedMemory } from "../memory/managed-memory.js";
import { granularity, PhysicalMemory } from "../memory/physical.js";
import { checkThreshold, MemoryPool } from "../memory/pool.js";
import { PoolHandle } from "../memory/pool-handle.js";
import { memoryInfo } from "../memory/reclaim.js";
import { outsideCapture, refuseInCapture, rejectInsteadOfThrow } from "../ordering/capture.js";
import { ContextHandle, checkContext, setDefaultContext } from "../ordering/context-handle.js";
import { OwnedStream } from "../ordering/owned-stream.js";
import { streamsOf } from "../ordering/stream-handle.js";
import { DriverContext } from "../ownership/driver-context.js";
import { type LiveResource, LiveResourceList, OwnerRecord } from "../ownership/owner-record.js";
import { RefCounted } from "../ownership/ref-counted.js";
import { type OwnerRef, Resource } from "../ownership/resource.js";
import { Stream } from "../stream/stream.js";
import { CudaArray, MipmappedArray, type MipmappedArrayOptions } from "../texture/array.js";
import type { ArrayOptions } from "../texture/array-shape.js";
import { Surface, Texture, type TextureOptions } from "../texture/texture.js";
import { checkFlag, checkInteger, checkOptions, checkRawHandle } from "../values/checks.js";
import { awaitContext, dependenciesOfContext } from "../waiting/context-waits.js";
import { awaitUnlessFailed, pollStream } from "../waiting/failing-waits.js";
import { synchronizeStreams, type WaitOptions, waitSignal } from "../waiting/waiting.js";
import { grantPeerAccess } from "./peer-access.js";

/** Only a record that is on a list gets a leak warning, so contexts have one too. */
const openContexts = new LiveResourceList();
/** By device. */
const permanentContexts: Context[] = [];

/** The use of one device. What is made in a context keeps working after that is disposed. */
export class Context extends Resource<ContextHandle> {
  /** @internal */
  readonly defaultStream: Stream;
  /** @internal The owners from `keepWithContext`. They refer to this, so its handle must not hold them. */
  readonly kept = new Set<OwnerRef>();
  #pool?: MemoryPool;

  private constructor(driver: DriverContext, record: OwnerRecord, permanent = false) {
    let contextHandle: ContextHandle;
    try {
      contextHandle = new ContextHandle(driver, permanent);
    } finally {
      driver.release();
    }
    super(contextHandle, record);
    this.defaultStream = new Stream(this, contextHandle.stream, this);
  }

  /** Opens the device's primary context, which other CUDA libraries in the process share. */
  static open(device: number | Device = 0): Context {
    return Context.#open(device, false);
  }

  static #open(device: number | Device, permanent: boolean): Context {
    refuseInCapture("Opening a context");
    const driver = DriverContext.primary(device instanceof Device ? device : Device.get(device));
    return new Context(driver, new OwnerRecord("context", 0, openContexts), permanent);
  }

  /** A context on device 0 that lasts as long as this thread. Disposing it does nothing. */
  static default(): Context {
    return Context.permanent(0);
  }

  /** @internal As `default`, for any device. */
  static permanent(device: number): Context {
    permanentContexts[device] ??= Context.#open(device, true);
    return permanentContexts[device];
  }

  /** Wraps a context that someone else owns. It must outlive all that is made in it, and then `trim()`. */
  static borrow(raw: CUcontext): Context {
    refuseInCapture("Opening a context");
    if (checkRawHandle("Context.borrow: the handle", raw) === 0n)
      throw new RangeError("Context.borrow: the handle is null.");
    return new Context(DriverContext.borrow(raw), new OwnerRecord("context"));
  }

  get device(): Device {
    return this.held.driver.device;
  }

  get handle(): CUcontext {
    return this.live("handle").driver.raw;
  }

  /** The stream that is used when none is named. It is never the null stream. */
  get stream(): Stream {
    this.live("stream");
    return this.defaultStream;
  }

  /** The pool behind `alloc`. Of unused memory it keeps up to a sixteenth of the device, and at most 1 GiB. */
  get pool(): MemoryPool {
    const contextHandle = this.live("pool");
    this.#pool ??= new MemoryPool(
      this,
      outsideCapture("create a memory pool", () => defaultPool(contextHandle)),
      this,
    );
    return this.#pool;
  }

  /** The device's free and total memory, in bytes. Memory that a pool keeps is not free. */
  memoryInfo(): { free: number; total: number } {
    return memoryInfo(this.live("memoryInfo").driver);
  }

  limit(limit: Limit): number {
    const value = new BigUint64Array(1);
    this.#enter("limit");
    check(cuCtxGetLimit(value, Limit.toRaw(limit)), cuCtxGetLimit, `read the limit ${limit}`);
    return Number(value[0]);
  }

  /** Every limit that this device has. */
  limits(): Partial<Record<Limit, number>> {
    const entries = Limit.values.flatMap((limit) => {
      try {
        return [[limit, this.limit(limit)]];
      } catch (error) {
        // An older driver knows the newer limits as invalid values.
        if (error instanceof CudaError && /UNSUPPORTED_LIMIT|INVALID_VALUE/.test(error.code)) return [];
        throw error;
      }
    });
    return Object.fromEntries(entries);
  }

  /** Returns the value that the driver settled on. The driver may wait for running kernels first. */
  setLimit(limit: Limit, value: number): number {
    const raw = Limit.toRaw(limit);
    checkInteger("setLimit: the value", value);
    refuseInCapture("Setting a limit");
    this.#enter("setLimit");
    check(cuCtxSetLimit(raw, value), cuCtxSetLimit, `set the limit ${limit} to ${value}`);
    return this.limit(limit);
  }

  /** Lets kernels on this device use the device memory of `peer`. Copies between devices work without it. */
  enablePeerAccess(peer: Context): void {
    const doing = "enablePeerAccess";
    const { driver } = this.live(doing);
    const other = checkContext(doing, peer).held.driver;
    refuseInCapture("Enabling peer access");
    if (other === driver || other.accessibleFrom.has(driver)) return;
    grantPeerAccess(driver, other, Context.borrow);
  }

  /** A lower number is a higher priority, so `greatest` is at most `least`. */
  get streamPriorityRange(): { least: number; greatest: number } {
    const [least, greatest] = [new Int32Array(1), new Int32Array(1)];
    this.#enter("streamPriorityRange");
    check(
      cuCtxGetStreamPriorityRange(least, greatest),
      cuCtxGetStreamPriorityRange,
      "read the range of stream priorities",
    );
    return { least: least[0], greatest: greatest[0] };
  }

  createStream(options?: { priority?: number }): Stream {
    const { priority = 0 } = checkOptions("createStream", options, ["priority"]);
    const contextHandle = this.live("createStream");
    if (priority !== 0) {
      const { least, greatest } = this.streamPriorityRange;
      checkInteger("createStream: priority", priority, greatest, least);
    }
    // Disposed streams go when their work ends, which a synchronous loop would otherwise never notice.
    RefCounted.sweepIfDue();
    const handle = new OwnedStream(contextHandle.driver, contextHandle.driver.createStream(priority));
    handle.addParent(contextHandle);
    return new Stream(this, handle, contextHandle.ownerRecord("stream"));
  }

  /** Resolves when the work that this thread has queued on the device so far has finished. */
  finished(options?: WaitOptions): Promise<void> {
    return rejectInsteadOfThrow(() => {
      const signal = waitSignal("finished", options);
      const { driver } = this.live("finished");
      return awaitUnlessFailed(dependenciesOfContext(driver), signal, (signal) => awaitContext(driver, signal));
    });
  }

  /** The blocking twin of `finished`. It waits for the null stream too, but not for other threads' streams. */
  synchronize(): void {
    // Not cuCtxSynchronize, which would ruin a capture in another Worker.
    const streams = [...streamsOf(this.live("synchronize").driver)];
    for (const stream of streams) pollStream(stream);
    synchronizeStreams(streams);
    this.#enter("synchronize");
    check(cuStreamSynchronize(null), cuStreamSynchronize, "wait for the GPU");
  }

  /** Device memory with unspecified contents. It is pooled where the device can; IPC needs `{ pooled: false }`. */
  alloc(bytes: number, options?: { stream?: Stream | undefined; pooled?: boolean }): DeviceMemory {
    return allocateAt(checkPlacement("alloc", "device", options, this), bytes);
  }

  allocPinned(bytes: number, options?: { stream?: Stream | undefined }): PinnedMemory {
    return allocateAt(checkPlacement("allocPinned", "pinned", options, this), bytes);
  }

  /** Refuses to take live managed memory past the device's free memory, unless `oversubscribe` is set. */
  allocManaged(bytes: number, options?: { stream?: Stream | undefined; oversubscribe?: boolean }): ManagedMemory {
    return allocateAt(checkPlacement("allocManaged", "managed", options, this), bytes);
  }

  /** A pool of its own. By default it keeps nothing once a stream has been synchronized. */
  createPool(options?: { releaseThreshold?: number }): MemoryPool {
    const threshold = checkThreshold(checkOptions("createPool", options, ["releaseThreshold"]).releaseThreshold ?? 0);
    const contextHandle = this.live("createPool");
    refuseInCapture("Creating a pool");
    // Disposed pools go when their frees end, and the driver has address space for only a few hundred.
    RefCounted.sweepIfDue();
    const handle = PoolHandle.create(contextHandle.driver, threshold);
    handle.addParent(contextHandle);
    return new MemoryPool(this, handle, contextHandle.ownerRecord("memoryPool"));
  }

  /** Opens what another process shared by `memory.ipcHandle()`. Disposing the result only closes it here. */
  openIpcHandle(handle: Uint8Array): DeviceMemory {
    const contextHandle = this.live("openIpcHandle");
    const { allocation, offset, bytes } = importMemory(contextHandle, handle);
    return new DeviceMemory(this, undefined, allocation, contextHandle.ownerRecord("mapping"), offset, bytes);
  }

  /** The unit of `allocPhysical`, `reserveAddresses` and mappings, in bytes. */
  get allocationGranularity(): number {
    return granularity(this.live("allocationGranularity").driver);
  }

  /** The size is rounded up to the granularity. Arrays need `tilePool`, and address ranges cannot take it. */
  allocPhysical(bytes: number, options?: { tilePool?: boolean }): PhysicalMemory {
    const { tilePool } = checkOptions("allocPhysical", options, ["tilePool"]);
    this.live("allocPhysical");
    return new PhysicalMemory(this, bytes, checkFlag("allocPhysical: tilePool", tilePool, false));
  }

  reserveAddresses(bytes: number): AddressRange {
    this.live("reserveAddresses");
    return new AddressRange(this, bytes);
  }

  createArray(options: ArrayOptions): CudaArray {
    return CudaArray.create(this, options);
  }

  createMipmappedArray(options: MipmappedArrayOptions): MipmappedArray {
    return MipmappedArray.create(this, options);
  }

  createTexture(array: CudaArray | MipmappedArray, options?: TextureOptions): Texture {
    return new Texture(this, array, options);
  }

  createSurface(array: CudaArray): Surface {
    return new Surface(this, array);
  }

  /** Compiles CUDA C++ for this device, off the main thread. Loading the result waits for running kernels. */
  compile<const Source extends string>(source: Source, options?: CompileOptions): Promise<Module<Source>> {
    return rejectInsteadOfThrow(() => compileOffThread(this, () => [source, options]));
  }

  compileSync<const Source extends string>(source: Source, options?: CompileOptions): Module<Source> {
    return compileBlocking(this, source, options);
  }

  compileFile(path: string | URL, options?: CompileOptions): Promise<Module> {
    return rejectInsteadOfThrow(() => compileOffThread(this, async () => fileRequest(await readSource(path), options)));
  }

  compileFileSync(path: string | URL, options?: CompileOptions): Module {
    return compileBlocking(this, ...fileRequest(readSourceSync(path), options));
  }

  /** Loads ready PTX or a cubin, which needs no NVRTC. The driver waits for running kernels first. */
  loadModule(image: Image): Module {
    return loadReadyImage(this, checkImage("loadModule", image));
  }

  /** What was made in this context and has not been disposed, oldest first. */
  liveResources(): LiveResource[] {
    return this.held.liveResources.toArray();
  }

  override dispose(): void {
    if (this.held.permanent || this.disposed) return;
    for (const owner of this.kept) owner.resource.dispose();
    super.dispose();
    RefCounted.sweepIfDue();
  }

  #enter(doing: string): void {
    this.live(doing).driver.enter();
  }

  /** @internal */
  override summary(): object {
    return { device: this.device, liveResources: this.liveResources().length };
  }
}

setDefaultContext(Context.default);
