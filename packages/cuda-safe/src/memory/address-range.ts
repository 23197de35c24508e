import {
  type CUdeviceptr,
  CUmemAccessDesc,
  cuMemAddressFree,
  cuMemAddressReserve,
  cuMemMap,
  cuMemSetAccess,
  cuMemUnmap,
} from "cuda-sys/driver";
import type { Context } from "../context/context.js";
import { checkDevice, type Device } from "../device/device.js";
import { MemoryAccess } from "../device/enums.js";
import { check } from "../device/errors.js";
import { refuseInCapture } from "../ordering/capture.js";
import { ContextResource } from "../ordering/context-handle.js";
import { TrackedHandle } from "../ordering/tracked-handle.js";
import type { DriverContext } from "../ownership/driver-context.js";
import { createNative, type NativeHandle } from "../ownership/native-handle.js";
import { orRelease } from "../ownership/ref-counted.js";
import { checkInteger, checkOptions } from "../values/checks.js";
import { synchronizeAccesses } from "../waiting/waiting.js";
import { Allocation, type AllocationSpec } from "./allocation.js";
import { DeviceMemory } from "./device-memory.js";
import { granularity, PhysicalMemory, roundToGranularity } from "./physical.js";
import { deviceLocation } from "./pool-handle.js";
import { finishReleases } from "./reclaim.js";

/** Mapped memory: one mapping, or a span of several. */
class Mapped extends Allocation {
  readonly access = new Map<Device, MemoryAccess>();
  readonly mappings: Mapped[];
  /** Whether it was disposed. Graphs, spans or queued work may still keep it mapped. */
  retired = false;
  unmapped = false;
  override accessCanChange = true;

  constructor(spec: AllocationSpec, spanned?: Mapped[]) {
    super(spec);
    this.mappings = spanned ?? [this];
  }

  override checkUsable(doing: string, driver: DriverContext, writes: boolean): void {
    for (const mapping of this.mappings) {
      const access = mapping.access.get(driver.device) ?? "none";
      if (access === "readwrite" || (access === "read" && !writes)) continue;
      throw new TypeError(
        `${doing}: device ${driver.device.ordinal} has access "${access}" to this mapping, but needs to ` +
          `${writes ? "write" : "read"} it. Use setAccess().`,
      );
    }
  }

  setAccess(device: Device, access: MemoryAccess): void {
    const description = new CUmemAccessDesc({ location: deviceLocation(device), flags: MemoryAccess.toRaw(access) });
    this.driver.enter();
    check(
      cuMemSetAccess(this.address, this.bytes, description, 1),
      cuMemSetAccess,
      `give device ${device.ordinal} access`,
    );
    this.access.set(device, access);
  }

  override disowned(collected: boolean): void {
    super.disowned(collected);
    this.retired = true;
  }

  protected override destroy(): void {
    super.destroy();
    this.unmapped = true;
  }
}

/** Device memory at an address of the caller's choosing. Disposing it unmaps it. */
export class MappedMemory extends DeviceMemory {
  /** Sets what `device` may do with each mapping that this covers, whole. It waits for the work that uses them. */
  setAccess(device: Device, access: MemoryAccess): void {
    checkDevice("setAccess: the device", device);
    MemoryAccess.parse(access);
    const mapped = this.live("setAccess") as Mapped;
    refuseInCapture("Changing access");
    synchronizeAccesses(mapped.history);
    for (const mapping of mapped.mappings) mapping.setAccess(device, access);
  }
}

/** Reserved addresses, into which physical memory is mapped piece by piece. Uses are ordered for the range as a whole. */
export class AddressRange extends ContextResource<TrackedHandle> {
  readonly #byteLength: number;
  readonly #unit: number;
  #mappings: Mapped[] = [];
  #everMapped = false;

  /** @internal */
  constructor(context: Context, wanted: number) {
    refuseInCapture("Reserving addresses");
    const { driver } = context.held;
    const unit = granularity(driver);
    const bytes = roundToGranularity("reserveAddresses: the size in bytes", wanted, unit);
    const native = driver.acquire({
      call: cuMemAddressReserve,
      create: (slot) => cuMemAddressReserve(slot, bytes, 0, 0n, 0),
      destroy: cuMemAddressFree,
      extra: BigInt(bytes),
      doing: `reserve ${bytes} bytes of addresses`,
    });
    super(context, new TrackedHandle(driver, native, [context.held]), context.held.ownerRecord("addressRange"));
    this.#byteLength = bytes;
    this.#unit = unit;
  }

  get address(): CUdeviceptr {
    return this.live("address").raw;
  }

  /** What was asked for, rounded up to `context.allocationGranularity`. */
  get byteLength(): number {
    return this.#byteLength;
  }

  /** Maps all of `physical` at `offset`. This context's device gets `access`, by default `"readwrite"`. */
  map(physical: PhysicalMemory, options?: { offset?: number; access?: MemoryAccess }): MappedMemory {
    const { offset = 0, access = "readwrite" } = checkOptions("map", options, ["offset", "access"]);
    MemoryAccess.parse(access);
    const range = this.live("map");
    const source = PhysicalMemory.forMapping("map", physical, false);
    refuseInCapture("Mapping");
    const { bytes } = source;
    if (checkInteger("map: offset", offset) % this.#unit !== 0 || offset + bytes > this.#byteLength) {
      throw new RangeError(
        `map: ${bytes} bytes at offset ${offset} must lie within the range's ${this.#byteLength}, at a multiple of ${this.#unit}.`,
      );
    }
    const address = range.raw + BigInt(offset);
    this.#makeRoom(address, bytes);

    const { driver } = range;
    driver.enter();
    const native = createNative(cuMemUnmap, { context: driver.raw, handle: address, extra: BigInt(bytes) }, () =>
      check(cuMemMap(address, bytes, 0, source.raw, 0), cuMemMap, "map physical memory"),
    );
    source.shareHistory(range, !this.#everMapped);
    this.#everMapped = true;
    const mapping = this.#mapped(address, bytes, [range, source], native);
    this.#mappings.push(mapping);
    return orRelease(mapping, () => {
      mapping.retired = true;
      if (access !== "none") mapping.setAccess(driver.device, access);
      mapping.retired = false;
      return this.#own(mapping);
    });
  }

  /** The bytes from `start` up to `end` as one piece of memory, across mappings, which it keeps mapped. */
  span(start: number, end: number): MappedMemory {
    const range = this.live("span");
    checkInteger("span: end", end, checkInteger("span: start", start, 0, this.#byteLength), this.#byteLength);
    const address = range.raw + BigInt(start);
    const spanned = this.#overlapping(address, end - start).filter((mapping) => !mapping.retired);
    let reached = address;
    for (const mapping of spanned) if (mapping.address <= reached) reached = mapping.address + BigInt(mapping.bytes);
    if (reached < range.raw + BigInt(end))
      throw new RangeError(`span: nothing is mapped at offset ${reached - range.raw}.`);
    return this.#own(this.#mapped(address, end - start, [range, ...spanned], undefined, spanned));
  }

  #mapped(address: bigint, bytes: number, parents: TrackedHandle[], native?: NativeHandle, spanned?: Mapped[]): Mapped {
    const contextHandle = this.context.held;
    const mapped = new Mapped(
      { kind: "device", address, bytes, contextHandle, stream: contextHandle.stream, native, parents },
      spanned,
    );
    mapped.history = this.held.history;
    return mapped;
  }

  #own(mapped: Mapped): MappedMemory {
    return new MappedMemory(this.context, undefined, mapped, this.context.held.ownerRecord("mapping"));
  }

  #overlapping(address: bigint, bytes: number): Mapped[] {
    this.#mappings = this.#mappings.filter((mapping) => !mapping.unmapped);
    return this.#mappings
      .filter(
        (mapping) => mapping.address < address + BigInt(bytes) && address < mapping.address + BigInt(mapping.bytes),
      )
      .sort((a, b) => (a.address < b.address ? -1 : 1));
  }

  /** A disposed mapping stays while work uses it, so a new one in the same place waits for that work. */
  #makeRoom(address: bigint, bytes: number): void {
    const occupants = this.#overlapping(address, bytes);
    if (occupants.length > 0 && occupants.every((mapping) => mapping.retired)) finishReleases();
    const remaining = this.#overlapping(address, bytes);
    const occupant = remaining.find((mapping) => !mapping.retired) ?? remaining.at(0);
    if (!occupant) return;
    const fix = occupant.retired ? "Dispose the span or graph that still uses it." : "Dispose that mapping first.";
    throw new RangeError(`map: offset ${occupant.address - this.held.raw} is already mapped. ${fix}`);
  }

  /** @internal */
  override summary(): object {
    return { byteLength: this.#byteLength, address: `0x${this.held.raw.toString(16)}` };
  }
}
