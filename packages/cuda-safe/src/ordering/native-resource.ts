import type { Context } from "../context/context.js";
import type { DriverContext } from "../ownership/driver-context.js";
import { createNative, type NativeHandle } from "../ownership/native-handle.js";
import { deferReleases, RefCounted } from "../ownership/ref-counted.js";
import { backlogs } from "../ownership/release-backlog.js";
import { checkFlag, checkFunction, checkInteger, checkOptions } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { isCapturing, outsideCapture } from "./capture.js";
import { ContextResource, contextOrDefault } from "./context-handle.js";
import { type Operand, resourceOf, resourcesOf } from "./operands.js";
import { TrackedHandle } from "./tracked-handle.js";

export interface NativeResourceOptions {
  /** Its name in `context.liveResources()`, errors and leak warnings, such as `"cuBLAS handle"`. */
  kind: string;
  /** The default is the context of `accesses`, or else `defaultContext()`. */
  context?: Context | undefined;
  /** Makes the one call that creates the handle, with `slot` as its out-parameter, and throws if that fails. */
  create(slot: bigint): void;
  /** The cuda-sys binding that destroys the handle, its only argument. */
  destroy: (handle: never) => unknown;
  /** Whether `destroy` may wait for running kernels, as any that frees memory does. The default is true. */
  destroyBlocks?: boolean;
  /** About how much memory it holds, so that the garbage collector can be told. */
  bytes?: number;
  /** What it points to. Those stay alive until it has been destroyed. */
  keeps?: readonly Operand[];
  /** What it is a view of. That is kept too, and each use of the view is ordered as a use of it. */
  accesses?: Operand;
  /** Whether work changes it even when it is only named in `reads`. */
  readsCountAsWrites?: boolean;
}

const OPTIONS = [
  "kind",
  "context",
  "create",
  "destroy",
  "destroyBlocks",
  "bytes",
  "keeps",
  "accesses",
  "readsCountAsWrites",
];

/** What a blocking release counts as at least, so that at most 64 wait on a GPU that is never idle. */
const LEAST_BLOCK_BYTES = 1 << 20;

class LibraryHandle extends TrackedHandle {
  viewed: TrackedHandle | undefined = undefined;
  keepsOthers = false;
  #destroying = false;

  override checkUsable(doing: string, driver: DriverContext, writes: boolean): void {
    super.checkUsable(doing, driver, writes);
    this.viewed?.checkUsable(doing, driver, writes || this.readsCountAsWrites);
  }

  /** Its parents are released after this returns true, so a queued release has to have run by then. */
  protected override free(): boolean {
    this.#destroying ||= super.free();
    return this.#destroying && !(this.keepsOthers && this.native?.release.queued);
  }
}

/** The owner of a handle from any CUDA library. It can be named in `reads` and `writes`, and goes after its last use. */
export class NativeResource extends ContextResource<TrackedHandle> {
  constructor(options: NativeResourceOptions) {
    const given = checkOptions("NativeResource", options, OPTIONS);
    const { kind, create, destroy, accesses } = given as NativeResourceOptions;
    if (typeof kind !== "string")
      throw new TypeError(`NativeResource: kind must be a name, but got ${describe(kind)}.`);
    const doing = `new ${new.target.name}`;
    checkFunction(`${doing}: create`, create);
    checkFunction(`${doing}: destroy`, destroy);
    const bytes = checkInteger(`${doing}: bytes`, given.bytes ?? 0);
    const blocks = checkFlag(`${doing}: destroyBlocks`, given.destroyBlocks, true);
    const readsCountAsWrites = checkFlag(`${doing}: readsCountAsWrites`, given.readsCountAsWrites, false);
    const viewed = accesses === undefined ? undefined : resourceOf(doing, "accesses", accesses);
    const kept = [...resourcesOf(doing, "keeps", given.keeps), ...(viewed ? [viewed] : [])];
    const context = contextOrDefault(doing, given.context ?? viewed?.context);
    const { driver } = context.held;
    viewed?.live(doing).checkUsable(doing, driver, false);

    // Disposed handles go when their work ends, which a synchronous loop would otherwise never notice.
    RefCounted.sweepIfDue();
    // `create` is the caller's code, and might dispose the parents.
    const handle = deferReleases(true, () => {
      const parents = [context.live(doing), ...kept.map((resource) => resource.live(doing))];
      if (blocks && !isCapturing()) backlogs.library.limit(0);
      const native = outsideCapture(doing, () => {
        driver.enter();
        return createNative(destroy, { context: driver.raw }, create);
      });
      if (native.raw !== 0n) return new LibraryHandle(driver, native, parents);
      native.release.cancel();
      throw new TypeError(
        `${doing}: create wrote no handle to its slot. It must be synchronous, and throw if it fails.`,
      );
    });
    handle.readsCountAsWrites = readsCountAsWrites || viewed?.held.readsCountAsWrites === true;
    handle.holdsData = viewed?.held.holdsData === true;
    handle.keepsOthers = kept.length > 0;
    if (viewed) {
      handle.viewed = viewed.held;
      handle.history = viewed.held.history;
      handle.accessCanChange = viewed.held.accessCanChange;
    }
    if (blocks) {
      const native = handle.native as NativeHandle;
      handle.block = { native, driver, backlog: backlogs.library, bytes: Math.max(bytes, LEAST_BLOCK_BYTES) };
      backlogs.library.hold(handle.block);
    }
    super(context, handle, context.held.ownerRecord(kind, bytes));
  }

  /** For raw calls, which belong inside an `enqueue` that names this resource. */
  get handle(): bigint {
    return this.live("handle").raw;
  }

  /** @internal */
  override summary(): object {
    return { kind: this.ref.record?.kind };
  }
}
