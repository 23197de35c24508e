import {
  type CUcontext,
  cuCtxGetLimit,
  cuCtxGetStreamPriorityRange,
  cuCtxSetLimit,
  cuStreamSynchronize,
} from "cuda-sys/driver";
import { CudaArray, MipmappedArray, type MipmappedArrayOptions } from "./array.js";
import type { ArrayOptions } from "./array-shape.js";
import type { CompileOptions } from "./compiler/compile.js";
import { readSource, readSourceSync } from "./compiler/source-file.js";
import { promised, refuseInCapture } from "./core/capture.js";
import { awaitContext, timelinesOf } from "./core/context-waits.js";
import { DriverContext } from "./core/driver-context.js";
import { Handle } from "./core/handle.js";
import { borrowedDeed, Home, provideContexts } from "./core/home.js";
import { isOutOfMemory, memoryInfo } from "./core/reclaim.js";
import { Deed, Ledger, type LiveResource, Resource } from "./core/resource.js";
import { StreamHandle } from "./core/stream-handle.js";
import { synchronizeStreams } from "./core/waiting.js";
import { Device } from "./device.js";
import { Limit } from "./enums.js";
import { CudaError, check } from "./errors.js";
import { type WaitOptions, waitSignal } from "./event.js";
import { checkImage, type Image } from "./kernel/image.js";
import { compileBlocking, compileOffThread, fileRequest, loadImage } from "./kernel/load.js";
import type { Module } from "./kernel/module.js";
import { AddressRange } from "./memory/address-range.js";
import { allocateDevice, allocateManaged, allocatePinned } from "./memory/allocate.js";
import { DefaultPool } from "./memory/default-pool.js";
import { DeviceMemory } from "./memory/device-memory.js";
import type { PinnedMemory } from "./memory/host-memory.js";
import { importMemory } from "./memory/ipc.js";
import type { ManagedMemory } from "./memory/managed-memory.js";
import { granularity, PhysicalMemory } from "./memory/physical.js";
import { checkThreshold, MemoryPool } from "./memory/pool.js";
import { PoolHandle } from "./memory/pool-handle.js";
import { grantPeerAccess } from "./peer-access.js";
import { Stream } from "./stream.js";
import { Surface, Texture, type TextureOptions } from "./texture.js";
import { checkFlag, checkInteger, checkOptions, checkRawHandle } from "./values/checks.js";
import { describe } from "./values/describe.js";

const openContexts = new Ledger();
let defaultContext: Context | undefined;

/** The use of one device. What is made in a context keeps working after that is disposed. */
export class Context extends Resource<Home> {
  /** @internal */
  readonly defaultStream: Stream;
  #pool?: MemoryPool;
  #poolless = false;

  private constructor(driver: DriverContext, deed: Deed, lasts = false) {
    let home: Home;
    try {
      home = new Home(driver, lasts);
    } finally {
      driver.release();
    }
    super(home, deed);
    this.defaultStream = new Stream(this, home.stream, this);
  }

  /** Opens the device's primary context, which other CUDA libraries in the process share. */
  static open(device: number | Device = 0): Context {
    return Context.#open(device, false);
  }

  static #open(device: number | Device, lasts: boolean): Context {
    refuseInCapture("Opening a context");
    const driver = DriverContext.primary(device instanceof Device ? device : Device.get(device));
    return new Context(driver, new Deed("context", 0, openContexts), lasts);
  }

  /** A context on device 0 that lasts as long as this thread. Disposing it does nothing. */
  static default(): Context {
    defaultContext ??= Context.#open(0, true);
    return defaultContext;
  }

  /** Wraps a context that someone else owns. It must outlive all that is made in it, and then `trim()`. */
  static borrow(raw: CUcontext): Context {
    refuseInCapture("Opening a context");
    if (checkRawHandle("Context.borrow: the handle", raw) === 0n)
      throw new RangeError("Context.borrow: the handle is null.");
    return new Context(DriverContext.borrow(raw), borrowedDeed("context"));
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
    this.live("pool");
    return this.#defaultPool();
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
    const other = checkContext(peer, doing).live(doing).driver;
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
    const home = this.live("createStream");
    if (priority !== 0) {
      const { least, greatest } = this.streamPriorityRange;
      checkInteger("createStream: priority", priority, greatest, least);
    }
    // Disposed streams go when their work ends, which a synchronous loop would otherwise never notice.
    Handle.sweepIfDue();
    const handle = StreamHandle.adopt(home.driver, home.driver.createStream(priority));
    handle.addParent(home);
    return new Stream(this, handle, home.deed("stream"));
  }

  /** Resolves when the work that this thread has queued on the device so far has finished. */
  finished(options?: WaitOptions): Promise<void> {
    return promised(() => {
      const signal = waitSignal("finished", options);
      return awaitContext(this.live("finished").driver, signal);
    });
  }

  /** The blocking twin of `finished`. It waits for the null stream too, but not for other threads' streams. */
  synchronize(): void {
    // Not cuCtxSynchronize, which would ruin a capture in another Worker.
    synchronizeStreams(timelinesOf(this.live("synchronize").driver));
    this.#enter("synchronize");
    check(cuStreamSynchronize(null), cuStreamSynchronize, "wait for the GPU");
  }

  /** Device memory with unspecified contents. It is pooled where the device can; IPC needs `{ pooled: false }`. */
  alloc(bytes: number, options?: { stream?: Stream | undefined; pooled?: boolean }): DeviceMemory {
    const { stream, pooled } = checkOptions("alloc", options, ["stream", "pooled"]);
    this.live("alloc");
    return allocateDevice(this, bytes, stream, checkFlag("alloc: pooled", pooled, true) ? this.poolIfAny() : undefined);
  }

  /** @internal Memory on the device of `stream`, for a copy on it, also after this context was disposed. */
  allocScratch(bytes: number, stream: StreamHandle): DeviceMemory {
    if (stream.driver === this.held.driver) return allocateDevice(this, bytes, undefined, this.poolIfAny(), stream);
    using there = Context.borrow(stream.driver.raw);
    return allocateDevice(there, bytes, undefined, undefined, stream);
  }

  allocPinned(bytes: number, options?: { stream?: Stream | undefined }): PinnedMemory {
    const { stream } = checkOptions("allocPinned", options, ["stream"]);
    this.live("allocPinned");
    return allocatePinned(this, bytes, stream);
  }

  /** Refuses to take live managed memory past the device's free memory, unless `oversubscribe` is set. */
  allocManaged(bytes: number, options?: { stream?: Stream | undefined; oversubscribe?: boolean }): ManagedMemory {
    const { stream, oversubscribe } = checkOptions("allocManaged", options, ["stream", "oversubscribe"]);
    this.live("allocManaged");
    return allocateManaged(this, bytes, stream, checkFlag("allocManaged: oversubscribe", oversubscribe, false));
  }

  /** A pool of its own. By default it keeps nothing once a stream has been synchronized. */
  createPool(options?: { releaseThreshold?: number }): MemoryPool {
    const threshold = checkThreshold(checkOptions("createPool", options, ["releaseThreshold"]).releaseThreshold ?? 0);
    const home = this.live("createPool");
    refuseInCapture("Creating a pool");
    // Disposed pools go when their frees end, and the driver has address space for only a few hundred.
    Handle.sweepIfDue();
    const handle = PoolHandle.create(home.driver, threshold);
    handle.addParent(home);
    return new MemoryPool(this, handle, home.deed("memoryPool"));
  }

  /** Opens what another process shared by `memory.ipcHandle()`. Disposing the result only closes it here. */
  openIpcHandle(handle: Uint8Array): DeviceMemory {
    const home = this.live("openIpcHandle");
    const { allocation, offset, bytes } = importMemory(home, handle);
    return new DeviceMemory(this, undefined, allocation, home.deed("mapping"), offset, bytes);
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
    return promised(() => compileOffThread(this.#forCompiling(), () => [source, options]));
  }

  compileSync<const Source extends string>(source: Source, options?: CompileOptions): Module<Source> {
    return compileBlocking(this, source, options);
  }

  compileFile(path: string | URL, options?: CompileOptions): Promise<Module> {
    return promised(() =>
      compileOffThread(this.#forCompiling(), async () => fileRequest(await readSource(path), options)),
    );
  }

  compileFileSync(path: string | URL, options?: CompileOptions): Module {
    return compileBlocking(this, ...fileRequest(readSourceSync(path), options));
  }

  /** Loads ready PTX or a cubin, which needs no NVRTC. The driver waits for running kernels first. */
  loadModule(image: Image): Module {
    const bytes = checkImage(image);
    this.live("loadModule");
    return loadImage(this, bytes);
  }

  /** What was made in this context and has not been disposed, oldest first. */
  liveResources(): LiveResource[] {
    return this.held.ledger.list();
  }

  override dispose(): void {
    if (this === defaultContext || this.disposed) return;
    super.dispose();
    Handle.sweepIfDue();
  }

  #forCompiling(): this {
    this.live("compile");
    refuseInCapture("Compiling");
    return this;
  }

  #enter(doing: string): void {
    this.live(doing).driver.enter();
  }

  /** @internal The pool behind `alloc`, unless the device has no pools or the process no addresses for one. */
  poolIfAny(): PoolHandle | undefined {
    if (this.#pool || this.#poolless) return this.#pool?.held;
    try {
      if (this.device.constant("memoryPoolsSupported")) return this.#defaultPool().held;
    } catch (error) {
      if (!isOutOfMemory(error)) throw error;
    }
    this.#poolless = true;
    return undefined;
  }

  #defaultPool(): MemoryPool {
    if (this.#pool) return this.#pool;
    refuseInCapture("Allocating");
    const handle = DefaultPool.open(this.held.driver, this.held.lasts);
    this.held.addParent(handle);
    handle.release();
    this.#pool = new MemoryPool(this, handle, this);
    return this.#pool;
  }

  /** @internal */
  override summary(): object {
    return { device: this.device, liveResources: this.liveResources().length };
  }
}

function checkContext(value: unknown, doing: string): Context {
  if (!(value instanceof Context)) throw new TypeError(`${doing}: expected a Context, but got ${describe(value)}.`);
  value.live(doing);
  return value;
}

provideContexts((given, doing) => (given === undefined ? Context.default() : checkContext(given, doing)));
