// A handle is the driver's 64 bytes, then the range's offset and length as little-endian 64-bit integers.
import { isUint8Array } from "node:util/types";
import {
  CUipcMem_flags,
  CUipcMemHandle,
  cuIpcCloseMemHandle,
  cuIpcGetMemHandle,
  cuIpcOpenMemHandle,
  cuMemGetAddressRange,
} from "cuda-sys/driver";
import { CudaError, check } from "../device/errors.js";
import { refuseInCapture } from "../ordering/capture.js";
import type { ContextHandle } from "../ordering/context-handle.js";
import { checkRestriction } from "../ordering/restriction.js";
import { perContext } from "../ownership/driver-context.js";
import { orRelease } from "../ownership/ref-counted.js";
import { backlogs } from "../ownership/release-backlog.js";
import { describe } from "../values/describe.js";
import { Allocation, type AllocationSpec } from "./allocation.js";
import type { Memory } from "./memory.js";

const RAW_BYTES = 64;
const HANDLE_BYTES = RAW_BYTES + 16;

const importsOf = perContext(() => new Set<Imported>());

/** The driver gives one address however often an allocation is opened, so all openings are ordered as one. */
class Imported extends Allocation {
  constructor(spec: AllocationSpec) {
    super(spec);
    for (const other of importsOf(this.driver)) if (other.address === this.address) this.history = other.history;
    importsOf(this.driver).add(this);
  }

  protected override destroy(): void {
    importsOf(this.driver).delete(this);
    super.destroy();
  }
}

export function exportMemory(memory: Memory): Uint8Array {
  const allocation = memory.live("ipcHandle");
  refuseInCapture("Sharing memory");
  // The other process could write to it.
  checkRestriction("ipcHandle", allocation.history.restriction, true);
  if (allocation.rawPool !== undefined || allocation.bytes === 0) {
    throw new TypeError("ipcHandle: pooled or empty memory cannot be shared. Use alloc(bytes, { pooled: false }).");
  }
  const raw = new CUipcMemHandle();
  const doing = "share memory with other processes";
  // The driver's handle names a whole allocation, in the middle of which borrowed memory may start.
  const base = new BigUint64Array(1);
  allocation.driver.enter();
  check(cuMemGetAddressRange(base, new BigUint64Array(1), allocation.address), cuMemGetAddressRange, doing);
  check(cuIpcGetMemHandle(raw, base[0]), cuIpcGetMemHandle, doing);
  const handle = new Uint8Array(HANDLE_BYTES);
  handle.set(raw.reserved);
  const range = new DataView(handle.buffer, RAW_BYTES);
  range.setBigUint64(0, memory.start - base[0], true);
  range.setBigUint64(8, BigInt(memory.byteLength), true);
  return handle;
}

/** Also takes the driver's bare 64 bytes, as other languages make them. */
export function importMemory(
  contextHandle: ContextHandle,
  handle: Uint8Array,
): { allocation: Allocation; offset: number; bytes: number } {
  refuseInCapture("Opening shared memory");
  if (!isUint8Array(handle)) throw new TypeError(`openIpcHandle: expected a Uint8Array, but got ${describe(handle)}.`);
  const bytes = new Uint8Array(handle);
  if (bytes.length !== HANDLE_BYTES && bytes.length !== RAW_BYTES) {
    throw new RangeError(`openIpcHandle: a handle has ${HANDLE_BYTES} or ${RAW_BYTES} bytes, but got ${bytes.length}.`);
  }
  const raw = new CUipcMemHandle();
  raw.reserved.set(bytes.subarray(0, RAW_BYTES));
  const size = new BigUint64Array(1);
  const doing = "open shared memory";
  backlogs.imported.limit(0);
  const native = contextHandle.driver.acquire({
    call: cuIpcOpenMemHandle,
    create: (slot) => cuIpcOpenMemHandle(slot, raw, CUipcMem_flags.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
    destroy: cuIpcCloseMemHandle,
    doing,
    detail: "The handle must come from another process on this machine, whose memory is still allocated.",
  });
  const status = cuMemGetAddressRange(null, size, native.raw);
  const block = { native, driver: contextHandle.driver, backlog: backlogs.imported, bytes: Number(size[0]) };
  block.backlog.hold(block);
  const allocation = new Imported({
    kind: "device",
    address: native.raw,
    bytes: Number(size[0]),
    contextHandle,
    stream: contextHandle.stream,
    block,
  });
  return orRelease(allocation, () => {
    if (status !== 0) throw new CudaError(status, cuMemGetAddressRange.name, doing);
    if (bytes.length === RAW_BYTES) return { allocation, offset: 0, bytes: allocation.bytes };
    const range = new DataView(bytes.buffer, RAW_BYTES);
    const [offset, length] = [range.getBigUint64(0, true), range.getBigUint64(8, true)];
    if (offset + length > size[0])
      throw new RangeError("openIpcHandle: the handle is damaged: its range is outside its memory.");
    allocation.requestedBytes = Number(length);
    return { allocation, offset: Number(offset), bytes: Number(length) };
  });
}
