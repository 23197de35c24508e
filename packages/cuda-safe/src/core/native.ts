import { PendingRelease, type ReleaseOptions } from "cuda-sys/host";
import { CudaError } from "../errors.js";

/** A raw handle, and its entry in the list that is released if this thread is a Worker and ends. */
export interface Native {
  readonly raw: bigint;
  readonly release: PendingRelease;
}

export interface Recipe extends ReleaseOptions {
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

/** Makes a native object under the current context. */
export function acquire(recipe: Recipe): Native {
  const release = new PendingRelease(recipe.destroy, recipe);
  try {
    const status = recipe.create(release.slot);
    if (status !== 0) throw new CudaError(status, recipe.call.name, recipe.doing, recipe.detail);
  } catch (error) {
    release.cancel();
    throw error;
  }
  return { raw: release.handle, release };
}
