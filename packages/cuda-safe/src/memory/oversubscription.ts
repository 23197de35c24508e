// Past the device's memory, managed pages are evicted and fetched again, which can stall the whole GPU.
//
// The room for managed memory is the free memory, plus the managed pages that are on the device already. The driver does
// not tell how many those are. So they are taken to be the used memory that nothing else accounts for.
import type { DriverContext } from "../core/driver-context.js";
import { memoryInfo, pools, releaseAllUnused, viewedMemoryFix } from "../core/reclaim.js";
import { memoryStats } from "../core/statistics.js";
import { managedAllocations } from "./allocation.js";

/** The device memory of other threads, libraries and processes, as far as it could be told the last time. */
const usedByOthers = new WeakMap<DriverContext, number>();

function residentBytes(driver: DriverContext, used: number): number {
  let unexplained = used - driver.unpooledBytes;
  for (const pool of pools) if (pool.driver === driver) unexplained -= pool.reservedBytes;
  let most = 0;
  for (const { usage, bytes } of managedAllocations) if (usage.everUsed) most += bytes;
  const resident = Math.max(0, Math.min(unexplained - (usedByOthers.get(driver) ?? 0), most));
  usedByOthers.set(driver, unexplained - resident);
  return resident;
}

export function refuseOversubscription(driver: DriverContext, bytes: number): void {
  // There the driver itself refuses, as it takes device memory for the whole allocation.
  const isPaged = driver.device.constant("concurrentManagedAccess") !== 0;
  const room = (): number => {
    const { free, total } = memoryInfo(driver);
    const { live } = memoryStats().managed;
    if (!isPaged) return free;
    // Far from the limit there is no need to look through the allocations.
    if (live > 0 && live + bytes <= free) return free - live;
    return free + residentBytes(driver, total - free) - live;
  };
  if (bytes <= room()) return;
  if (bytes <= driver.device.totalMemory) releaseAllUnused();
  const left = room();
  if (bytes <= left) return;
  throw new RangeError(
    `allocManaged: beside the ${memoryStats().managed.live} managed bytes that are live, ${bytes} bytes exceed the ` +
      `${Math.max(0, left)} bytes free on device ${driver.device.ordinal}. Pass { oversubscribe: true } to allow ` +
      `paging, which is slow.${viewedMemoryFix()}`,
  );
}
