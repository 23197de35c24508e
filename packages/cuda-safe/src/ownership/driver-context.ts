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
import { Device } from "../device/device.js";
import { check, WAITING } from "../device/errors.js";
import { acquire, type CreateSpec, type NativeHandle } from "./native-handle.js";
import { RefCounted } from "./ref-counted.js";

const SPARE_EVENTS = 64;
const open = new Map<bigint, DriverContext>();
const primaries = new Map<Device, DriverContext>();

/** A `CUcontext` as this thread holds it. Every `Context` opened on one device shares one. */
export class DriverContext extends RefCounted {
  /** The host transfers in progress, which need the engine. */
  transfers = 0;
  /** The contexts whose kernels may use this one's device memory. */
  readonly accessibleFrom = new Set<DriverContext>();
  /** Whether a kernel that may call `printf` has been loaded, or captured from raw work. */
  mayPrint = false;
  /** The bytes of device memory that this thread holds here outside pools. */
  unpooledBytes = 0;
  /** Whatever else keeps unused memory of this context. `dropCaches` trims each. */
  readonly caches = new Set<{ trim(): void }>();
  readonly #events: NativeHandle[] = [];
  #unrecordedEvent?: NativeHandle;
  #retained?: NativeHandle;
  #engine?: TransferEngine;
  #copyStream?: NativeHandle;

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

  /** This thread's reference to it, unless it is only borrowed. */
  get retained(): NativeHandle | undefined {
    return this.#retained;
  }

  /** Raw calls may have made another context current, so this comes before every call. */
  enter(): void {
    check(cuCtxSetCurrent(this.raw), cuCtxSetCurrent, "make the context current");
  }

  acquire(spec: CreateSpec): NativeHandle {
    this.enter();
    spec.context = this.raw;
    return acquire(spec);
  }

  /** Our streams never wait for the null stream, which another library may keep busy. */
  createStream(priority: number): NativeHandle {
    return this.acquire({
      call: cuStreamCreateWithPriority,
      create: (slot) => cuStreamCreateWithPriority(slot, CUstream_flags.CU_STREAM_NON_BLOCKING, priority),
      destroy: cuStreamDestroy,
      style: "stream",
      doing: "create a stream",
    });
  }

  takeEvent(timing: boolean): NativeHandle {
    return (timing ? undefined : this.#events.pop()) ?? this.createEvent(timing);
  }

  createEvent(timing: boolean, style?: "event"): NativeHandle {
    const flags = timing ? CUevent_flags.CU_EVENT_DEFAULT : CUevent_flags.CU_EVENT_DISABLE_TIMING;
    return this.acquire({
      call: cuEventCreate,
      create: (slot) => cuEventCreate(slot, flags),
      destroy: cuEventDestroy,
      style,
      doing: "create an event",
    });
  }

  /** Flushes the output of finished kernels. Any synchronizing call does, and this one has nothing to wait for. */
  flushOutput(): void {
    this.#unrecordedEvent ??= this.createEvent(false);
    check(cuEventSynchronize(this.#unrecordedEvent.raw), cuEventSynchronize, WAITING);
  }

  returnEvent(event: NativeHandle, timing: boolean): void {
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
    for (const cache of this.caches) cache.trim();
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

/** Gives each context one value of `create`'s, made on first use. */
export function perContext<T>(create: (driver: DriverContext) => T): (driver: DriverContext) => T {
  const values = new WeakMap<DriverContext, T>();
  return (driver) => values.get(driver) ?? (values.set(driver, create(driver)).get(driver) as T);
}
