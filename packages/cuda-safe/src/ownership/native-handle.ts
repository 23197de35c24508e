import { PendingRelease, type ReleaseOptions } from "cuda-sys/host";
import { CudaError } from "../device/errors.js";
import { withRelaxedCaptureMode } from "./capture-mode.js";

/** A raw handle, and its entry in the list that is released if this thread is a Worker and ends. */
export interface NativeHandle {
  readonly raw: bigint;
  readonly release: PendingRelease;
}

export interface CreateSpec extends ReleaseOptions {
  /** The binding that `create` calls, for the error. */
  call: { name: string };
  /** Makes the object, with `slot` as the out-parameter, and returns the status. */
  create(slot: bigint): number;
  destroy: (...args: never[]) => unknown;
  /** Completes "Could not ...". */
  doing: string;
  /** Said in the error, in place of the general advice for its code. */
  detail?: string;
}

/** `create` makes the object, with `slot` as the out-parameter. If it throws, nothing is destroyed. */
export function createNative(
  destroy: CreateSpec["destroy"],
  options: ReleaseOptions,
  create: (slot: bigint) => void,
): NativeHandle {
  const release = new PendingRelease(destroy, options);
  try {
    create(release.slot);
  } catch (error) {
    release.cancel();
    throw error;
  }
  return { raw: release.handle, release };
}

/** Makes one of the driver's objects under the current context. */
export function acquire(spec: CreateSpec): NativeHandle {
  return createNative(spec.destroy, spec, (slot) => {
    const status = spec.create(slot);
    if (status !== 0) throw new CudaError(status, spec.call.name, spec.doing, spec.detail);
  });
}

/** For a release that does not wait for running kernels. */
export function releaseNow(native: NativeHandle): void {
  withRelaxedCaptureMode("release a resource", () => native.release.run());
}
