// Turning an allocation of this thread into one that any thread can hold.
import { cuMemPoolGetAttribute } from "cuda-sys/driver";
import { type PendingRelease, shareRelease } from "cuda-sys/host";
import { check } from "../device/errors.js";
import type { Allocation } from "../memory/allocation.js";
import { needsAttaching } from "../memory/host-attachment.js";
import { PooledAllocation } from "../memory/pool-handle.js";
import { DriverContext } from "../ownership/driver-context.js";
import type { NativeHandle } from "../ownership/native-handle.js";
import { backlogs } from "../ownership/release-backlog.js";

/** This thread's reference to the primary context. A borrowed context may be that one too. */
function primaryReference(doing: string, driver: DriverContext): PendingRelease {
  if (!driver.retained) DriverContext.primary(driver.device).release();
  if (driver.retained) return driver.retained.release;
  throw new TypeError(
    `${doing}: this memory is in a borrowed context, which its owner could destroy while another thread uses it. ` +
      "Allocate it in one from Context.open().",
  );
}

/** Throws unless the memory's life is ours to decide. Otherwise nothing that users can see changes. */
export function allowOtherHolders(doing: string, allocation: Allocation): void {
  const { kind, bytes, block, driver } = allocation;
  const pool = allocation instanceof PooledAllocation ? allocation.pool : undefined;
  if (allocation.isHold) return;
  if (bytes > 0 && !pool && block?.backlog !== backlogs[kind]) {
    throw new TypeError(
      `${doing}: this memory is borrowed, opened by IPC, mapped or a module's variable, so a ticket could not keep it ` +
        "allocated. Copy it to a new buffer first.",
    );
  }
  const context = primaryReference(doing, driver);
  if (bytes === 0) return;
  driver.enter();
  const status = shareRelease((allocation.native as NativeHandle).release, {
    kind,
    bytes: block?.bytes ?? bytes,
    context,
    pool: pool?.native.release,
    // A Worker that is terminated could leave it attached to the host.
    reuseKey: needsAttaching(allocation) ? undefined : block?.reuseKey,
  });
  check(status, cuMemPoolGetAttribute, "share memory with other threads");
  allocation.isHold = true;
  pool?.noteUse(-bytes);
  block?.backlog.countAsShared(block);
}
