import {
  CUevent_flags,
  CUstream_flags,
  cuCtxGetDevice,
  cuCtxSetCurrent,
  cuDevicePrimaryCtxRelease,
  cuDevicePrimaryCtxRetain,
  cuEventCreate,
  cuEventDestroy,
  cuEventSynchronize,
  cuStreamCreateWithPriority,
  cuStreamDestroy,
} from "cuda-sys/driver";
import { TransferEngine } from "cuda-sys/host";
import { Device } from "../device.js";
import { check } from "../errors.js";
import { Handle } from "./handle.js";
import { acquire, type Native, type Recipe } from "./native.js";

const SPARE_EVENTS = 64;
const open = new Map<bigint, DriverContext>();
const primaries = new Map<Device, DriverContext>();

/** A `CUcontext` as this thread holds it. Every `Context` opened on one device shares one. */
export class DriverContext extends Handle {
  /** The host transfers in progress, which need the engine. */
  transfers = 0;
  /** The contexts whose kernels may use this one's device memory. */
  readonly accessibleFrom = new Set<DriverContext>();
  /** Whether a kernel that may call `printf` has been loaded, or captured from raw work. */
  mayPrint = false;
  /** The bytes of device memory that this thread holds here outside pools. */
  unpooledBytes = 0;
  /** The pinned memory through which small uploads go. */
  staging: { releaseUnused(): void } | undefined = undefined;
  readonly #events: Native[] = [];
  #unrecordedEvent?: Native;
  #retained?: Native;
  #engine?: TransferEngine;
  #copyStream?: Native;

  private constructor(
    readonly device: Device,
    readonly raw: bigint,
  ) {
    super([]);
    open.set(raw, this);
  }

  static all(): DriverContext[] {
    return [...open.values()];
  }

  static primary(device: Device): DriverContext {
    const known = primaries.get(device);
    if (known) return known.retain();
    const native = acquire({
      call: cuDevicePrimaryCtxRetain,
      create: (slot) => cuDevicePrimaryCtxRetain(slot, device.ordinal),
      destroy: cuDevicePrimaryCtxRelease,
      style: "primaryContext",
      extra: BigInt(device.ordinal),
      doing: `open a context on device ${device.ordinal}`,
    });
    // It may have been borrowed before it was opened.
    const context = open.get(native.raw)?.retain() ?? new DriverContext(device, native.raw);
    context.#retained = native;
    primaries.set(device, context);
    return context;
  }

  static borrow(raw: bigint): DriverContext {
    const known = open.get(raw);
    if (known) return known.retain();
    const ordinal = new Int32Array(1);
    check(cuCtxSetCurrent(raw), cuCtxSetCurrent, "borrow a context");
    check(cuCtxGetDevice(ordinal), cuCtxGetDevice, "borrow a context");
    return new DriverContext(Device.get(ordinal[0]), raw);
  }

  /** Raw calls may have made another context current, so this comes before every call. */
  enter(): void {
    check(cuCtxSetCurrent(this.raw), cuCtxSetCurrent, "make the context current");
  }

  acquire(recipe: Recipe): Native {
    this.enter();
    recipe.context = this.raw;
    return acquire(recipe);
  }

  /** Our streams never wait for the null stream, which another library may keep busy. */
  createStream(priority: number): Native {
    return this.acquire({
      call: cuStreamCreateWithPriority,
      create: (slot) => cuStreamCreateWithPriority(slot, CUstream_flags.CU_STREAM_NON_BLOCKING, priority),
      destroy: cuStreamDestroy,
      style: "stream",
      doing: "create a stream",
    });
  }

  takeEvent(timing: boolean): Native {
    return (timing ? undefined : this.#events.pop()) ?? this.#createEvent(timing);
  }

  #createEvent(timing: boolean): Native {
    const flags = timing ? CUevent_flags.CU_EVENT_DEFAULT : CUevent_flags.CU_EVENT_DISABLE_TIMING;
    return this.acquire({
      call: cuEventCreate,
      create: (slot) => cuEventCreate(slot, flags),
      destroy: cuEventDestroy,
      doing: "create an event",
    });
  }

  /** Prints what finished kernels have printed, by a synchronizing call that has nothing to wait for. */
  flushOutput(): void {
    this.#unrecordedEvent ??= this.#createEvent(false);
    check(cuEventSynchronize(this.#unrecordedEvent.raw), cuEventSynchronize, "wait for the GPU");
  }

  returnEvent(event: Native, timing: boolean): void {
    if (timing || this.#events.length >= SPARE_EVENTS) event.release.run();
    else this.#events.push(event);
  }

  get engine(): TransferEngine {
    this.#engine ??= new TransferEngine(this.raw);
    return this.#engine;
  }

  /** A stream that is always idle, for the copies that block in the driver behind queued work. */
  get copyStream(): bigint {
    this.#copyStream ??= this.createStream(0);
    return this.#copyStream.raw;
  }

  /** Gives back what is kept only for speed. */
  dropCaches(): void {
    this.staging?.releaseUnused();
    this.#unrecordedEvent?.release.run();
    this.#unrecordedEvent = undefined;
    for (const event of this.#events.splice(0)) event.release.run();
    if (this.transfers > 0) return;
    this.#copyStream?.release.run();
    this.#copyStream = undefined;
    this.#engine?.close();
    this.#engine = undefined;
  }

  protected free(): boolean {
    this.dropCaches();
    if (open.get(this.raw) === this) open.delete(this.raw);
    for (const other of open.values()) other.accessibleFrom.delete(this);
    if (this.#retained) primaries.delete(this.device);
    // Queued, so that it follows the releases of all that was made in it.
    this.#retained?.release.queue();
    return true;
  }
}
