import { CUresult, cuCtxEnablePeerAccess } from "cuda-sys/driver";
import { download, memcpy } from "../copy/memcpy.js";
import { check } from "../device/errors.js";
import { defaultPoolIfAny } from "../memory/default-pool.js";
import { poolsOf } from "../memory/pool-handle.js";
import type { DriverContext } from "../ownership/driver-context.js";
import type { Context } from "./context.js";

/**
 * With some drivers, copies between devices succeed and move nothing once a pool has been opened to the peer. This tries
 * each direction on each device's stream, on a pool of its own, before any pool that is in use is opened.
 */
function pooledCopiesArrive(here: Context, there: Context): boolean {
  if (!defaultPoolIfAny(there.held)) return true;
  there.pool.held.openTo(here.device);
  using local = here.alloc(4, { pooled: false });
  using remote = there.alloc(4);
  const directions = [
    [remote, local],
    [local, remote],
  ];
  return [here.stream, there.stream].every((stream) =>
    directions.every(([target, source]) => {
      memcpy(target, Int32Array.of(0));
      memcpy(source, Int32Array.of(1));
      memcpy(target, source, { stream });
      return download(target, "i32")[0] === 1;
    }),
  );
}

/** Lets work on `driver` use the device memory of `peer`. `borrow` gives contexts whose streams have no other work. */
export function grantPeerAccess(driver: DriverContext, peer: DriverContext, borrow: (raw: bigint) => Context): void {
  const doing = `give device ${driver.device.ordinal} access to device ${peer.device.ordinal}`;
  driver.enter();
  const status = cuCtxEnablePeerAccess(peer.raw, 0);
  if (status !== CUresult.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) check(status, cuCtxEnablePeerAccess, doing);
  {
    using here = borrow(driver.raw);
    using there = borrow(peer.raw);
    if (!pooledCopiesArrive(here, there)) {
      throw new Error(
        `Could not ${doing}: with it, this driver loses copies between the devices' pooled memory. ` +
          "Copy between them without peer access, or use another driver version.",
      );
    }
  }
  for (const pool of poolsOf(peer)) pool.openTo(driver.device);
  peer.accessibleFrom.add(driver);
}
