// Without concurrent managed access, the host faults on managed memory while any GPU work is outstanding, unless that
// memory is attached to the host. So a view attaches it there, and the next work on it attaches it to the GPU again.

import { CUmemAttach_flags, cuMemGetAddressRange, cuStreamAttachMemAsync, cuStreamSynchronize } from "cuda-sys/driver";
import { check } from "../device/errors.js";
import { withRelaxedCaptureMode } from "../ownership/capture-mode.js";
import { synchronizeAccesses } from "../waiting/waiting.js";
import type { Allocation } from "./allocation.js";

export function needsAttaching({ kind, driver }: Allocation): boolean {
  return kind === "managed" && driver.device.constant("concurrentManagedAccess") === 0;
}

function attach({ driver, address }: Allocation, flag: CUmemAttach_flags, doing: string): void {
  // Borrowed memory may start in the middle of an allocation, which is attached as a whole.
  const base = new BigUint64Array(1);
  driver.enter();
  check(cuMemGetAddressRange(base, null, address), cuMemGetAddressRange, doing);
  withRelaxedCaptureMode(doing, () => {
    check(cuStreamAttachMemAsync(driver.copyStream, base[0], 0, flag), cuStreamAttachMemAsync, doing);
    check(cuStreamSynchronize(driver.copyStream), cuStreamSynchronize, doing);
  });
}

/** Blocks if the memory is in use. */
export function attachToHost(allocation: Allocation): void {
  const { history } = allocation;
  if (history.reattachToGpu) return;
  synchronizeAccesses(history);
  const reattachToGpu = () => {
    allocation.views?.detach();
    attach(allocation, CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL, "attach managed memory to the GPU");
    history.reattachToGpu = undefined;
  };
  try {
    attach(allocation, CUmemAttach_flags.CU_MEM_ATTACH_HOST, "attach managed memory to the host");
  } catch (error) {
    // It may have been attached before the failure.
    reattachToGpu();
    throw error;
  }
  history.reattachToGpu = reattachToGpu;
}
