import {
  type CUdeviceptr,
  CUmem_range_attribute,
  CUmemLocation,
  CUmemLocationType,
  cuMemAdvise,
  cuMemPrefetchAsync,
  cuMemRangeGetAttribute,
} from "cuda-sys/driver";
import { forbidReuse } from "cuda-sys/host";
import type { Context } from "../context/context.js";
import { Device } from "../device/device.js";
import { MemAdvise } from "../device/enums.js";
import { check } from "../device/errors.js";
import { refuseInCapture } from "../ordering/capture.js";
import type { BorrowOptions } from "../ordering/context-handle.js";
import { chooseStream, namedStream } from "../ordering/stream-choice.js";
import { submit } from "../ordering/submit.js";
import { reading } from "../ordering/tracked-handle.js";
import type { Stream } from "../stream/stream.js";
import { checkOptions } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { HostMemory } from "./host-memory.js";
import { borrowMemory } from "./memory.js";
import { deviceLocation } from "./pool-handle.js";

export type MemoryLocation = Device | "host";

const LOCATED = ["setPreferredLocation", "setAccessedBy", "unsetAccessedBy"] as const satisfies MemAdvise[];

/** An advice, with a location exactly where CUDA needs one. */
export type AdviceArguments =
  [advice: (typeof LOCATED)[number], location: MemoryLocation] | [advice: Exclude<MemAdvise, (typeof LOCATED)[number]>];

/** What holds for every page of a range. A location is null where it is unset or differs between pages. */
export interface Advice {
  readMostly: boolean;
  preferredLocation: MemoryLocation | null;
  accessedBy: MemoryLocation[];
  lastPrefetchLocation: MemoryLocation | null;
}

const HOST_ID = -1;

function rawLocation(doing: string, location: unknown): CUmemLocation {
  if (location === "host") return new CUmemLocation({ type: CUmemLocationType.CU_MEM_LOCATION_TYPE_HOST });
  if (location instanceof Device) return new CUmemLocation(deviceLocation(location));
  throw new TypeError(`${doing}: the location must be a Device or "host", but got ${describe(location)}.`);
}

function locationOf(id: number): MemoryLocation | null {
  if (id === HOST_ID) return "host";
  return id >= 0 ? Device.get(id) : null;
}

const takesHints = (device: Device) => device.constant("concurrentManagedAccess") !== 0;

/** Memory at one address for host and device, whose pages move to where they are used. Hints apply to whole pages. */
export class ManagedMemory extends HostMemory {
  /** Wraps managed memory that someone else owns and will free. Dispose the wrapper first, to detach its views. */
  static borrow(address: CUdeviceptr, byteLength: number, options?: BorrowOptions): ManagedMemory {
    return borrowMemory(ManagedMemory, "managed", address, byteLength, options);
  }

  override get kind(): "managed" {
    return "managed";
  }

  /** Tells the driver how this range will be used. Returns false where the device takes no hints. */
  advise(...[advice, location]: AdviceArguments): boolean {
    const located = (LOCATED as readonly MemAdvise[]).includes(MemAdvise.parse(advice));
    if (!located && location !== undefined) throw new TypeError(`advise: "${advice}" takes no location.`);
    // The driver ignores the location of the other advices, but still wants a valid one.
    const raw = rawLocation(`advise("${advice}")`, located ? location : "host");
    const { driver } = this.live("advise");
    refuseInCapture("Advising");
    if (!this.#takesHints(location)) return false;
    if (this.byteLength === 0) return true;
    this.#forbidReuse();
    driver.enter();
    check(cuMemAdvise(this.start, this.byteLength, MemAdvise.toRaw(advice), raw), cuMemAdvise, `advise ${advice}`);
    return true;
  }

  /** Queues the move of this range's pages. Returns false where the device takes no hints. */
  prefetch(
    location: MemoryLocation,
    options?: { stream?: Stream | undefined; context?: Context | undefined },
  ): boolean {
    const raw = rawLocation("prefetch", location);
    const named = namedStream("prefetch", checkOptions("prefetch", options, ["stream", "context"]));
    const allocation = this.live("prefetch");
    refuseInCapture("Prefetching");
    const stream = chooseStream("prefetch", named, allocation.stream);
    if (!this.#takesHints(location) || !takesHints(stream.driver.device)) return false;
    if (this.byteLength === 0) return true;
    this.#forbidReuse();
    submit(stream, [reading(allocation)], (on) => {
      check(cuMemPrefetchAsync(this.start, this.byteLength, raw, 0, on), cuMemPrefetchAsync, "prefetch managed memory");
    });
    return true;
  }

  /** Reads the hints back from the driver. */
  advice(): Advice {
    const { driver } = this.live("advice");
    refuseInCapture("Asking for advice");
    if (this.byteLength === 0)
      return { readMostly: false, preferredLocation: null, accessedBy: [], lastPrefetchLocation: null };
    const read = (attribute: CUmem_range_attribute, count = 1): number[] => {
      const values = new Int32Array(count);
      driver.enter();
      const status = cuMemRangeGetAttribute(values, values.byteLength, attribute, this.start, this.byteLength);
      check(status, cuMemRangeGetAttribute, "read the advice on managed memory");
      return [...values];
    };
    const accessedBy = read(CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, Device.count() + 1);
    return {
      readMostly: read(CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY)[0] === 1,
      preferredLocation: locationOf(read(CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION)[0]),
      accessedBy: accessedBy.flatMap((id) => locationOf(id) ?? []),
      lastPrefetchLocation: locationOf(read(CUmem_range_attribute.CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION)[0]),
    };
  }

  /** Hints would pass on to the next buffer, and not all can be undone. */
  #forbidReuse(): void {
    const { block, native, isHold } = this.held;
    if (block) block.reuseKey = undefined;
    if (native && isHold) forbidReuse(native.release);
  }

  #takesHints(location: MemoryLocation | undefined): boolean {
    return takesHints(this.held.driver.device) && (!(location instanceof Device) || takesHints(location));
  }
}
