/// <reference lib="esnext.disposable" preserve="true" />
import { environment, isActive } from "./environment.js";
import { controls } from "./native.js";

export interface StreamHold extends Disposable {
  /** Lets the stream go on. Releasing twice does nothing. */
  release(): void;
}

export interface FailureOptions {
  /** Which call from now fails, counting every thread's. Default 1, the next. */
  nth?: number;
  /** The status that it returns, such as a `CUresult`. Default 999, the unknown error. */
  code?: number;
}

export interface PlannedFailure extends Disposable {
  /** Whether the call has happened. */
  readonly fired: boolean;
  /** Calls the failure off, if it is still to come. */
  dispose(): void;
}

export interface CallTrace extends Disposable {
  /** Ends the trace and returns the names of the calls, in order and without version suffixes. */
  stop(): string[];
}

export type ObjectKind =
  | "contexts"
  | "streams"
  | "events"
  | "deviceMemory"
  | "pooledMemory"
  | "pinnedMemory"
  | "registeredMemory"
  | "managedMemory"
  | "importedMemory"
  | "physicalMemory"
  | "addressReservations"
  | "mappings"
  | "pools"
  | "arrays"
  | "mipmappedArrays"
  | "textures"
  | "surfaces"
  | "modules"
  | "graphs"
  | "executableGraphs"
  | "libraryHandles";

// Node 20 leaves Symbol.dispose undefined inside vm contexts.
const dispose: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for("nodejs.dispose");

const holdProblems: Record<number, string> = {
  201: "no context is current on this thread",
  400: "it is not a live stream",
  900: "it is capturing",
};

function activeControls(caller: string): ReturnType<typeof controls> {
  if (isActive()) return controls();
  throw new Error(`${caller}: the simulator is not in use. Start Node with --import cuda-sim/register.`);
}

/** Makes work that is queued on the stream from now on wait until the hold is released. */
export function holdStream(stream: bigint): StreamHold {
  if (typeof stream !== "bigint") {
    throw new TypeError(`holdStream: expected a stream's handle, a bigint, but got ${typeof stream}.`);
  }
  const hold = activeControls("holdStream").holdStream(stream);
  if (typeof hold === "number") {
    const problem = holdProblems[hold] ?? `the driver answers with error ${hold}`;
    throw new Error(`holdStream: cannot hold 0x${stream.toString(16)}: ${problem}.`);
  }
  const release = () => controls().releaseHold(hold);
  return { release, [dispose]: release };
}

/**
 * Acts as if the process that drives a device had died. Its NCCL communicators exchange nothing more: each of their
 * ranks that waits for another gets `ncclRemoteError`, and its stream stays busy until it is aborted.
 */
export function killPeer(device: number): void {
  if (!Number.isInteger(device)) {
    throw new TypeError(`killPeer: expected a device's ordinal, but got ${String(device)}.`);
  }
  if (!activeControls("killPeer").killPeer(device)) {
    throw new RangeError(`killPeer: no communicator has a rank on device ${device}.`);
  }
}

/** The variable that names a library, by the prefix of the library's functions. */
const variables = new Map([
  ["cu", "CUDA_SYS_DRIVER"],
  ["cuda", "CUDA_SYS_RUNTIME"],
  ["cublas", "CUDA_SYS_CUBLAS"],
  ["cufft", "CUDA_SYS_CUFFT"],
  ["cusolver", "CUDA_SYS_CUSOLVER"],
  ["nccl", "CUDA_SYS_NCCL"],
  ["cupti", "CUDA_SYS_CUPTI"],
]);

function isSimulated(name: string): boolean {
  const variable = variables.get(name.replace(/[A-Z].*/, ""));
  if (!variable) return false;
  const library = environment()[variable];
  return ["", "_v2", "_v3", "_v4", "WithFlags"].some((suffix) => controls().hasSymbol(library, name + suffix));
}

/** Makes one call of a driver, runtime or library function return an error, having done nothing. */
export function failCall(name: string, { nth = 1, code = 999 }: FailureOptions = {}): PlannedFailure {
  if (typeof name !== "string" || !/^(cu[a-z]*|nccl)[A-Z]\w+$/.test(name)) {
    throw new TypeError(
      `failCall: expected a driver or runtime function's name, such as "cuMemAlloc", but got ${String(name)}.`,
    );
  }
  for (const [option, value] of Object.entries({ nth, code })) {
    if (!Number.isInteger(value) || value < 1 || value >= 2 ** 31) {
      throw new RangeError(`failCall: ${option} must be a positive 32-bit integer, but is ${String(value)}.`);
    }
  }
  const active = activeControls("failCall");
  if (!isSimulated(name)) {
    throw new RangeError(`failCall: the simulator has no function ${name}, so no call of it could fail.`);
  }
  const failure = active.failCall(name, nth, code);
  let outcome: boolean | undefined;
  const cancel = () => {
    outcome ??= controls().failureFired(failure, true);
  };
  return {
    get fired() {
      return outcome ?? controls().failureFired(failure, false);
    },
    dispose: cancel,
    [dispose]: cancel,
  };
}

/** Records the driver, runtime and library calls of every thread. Each is followed by the calls that it makes. */
export function traceCalls(): CallTrace {
  const trace = activeControls("traceCalls").startTrace();
  let names: string[] | undefined;
  const stop = () => {
    names ??= controls().stopTrace(trace);
    return names;
  };
  return { stop, [dispose]: stop };
}

/** How many native objects of each kind the process has made and not yet destroyed. */
export function liveObjects(): Record<ObjectKind, number> {
  return activeControls("liveObjects").liveObjects() as Record<ObjectKind, number>;
}

/**
 * How many pools the process has destroyed while a stream held a `cuMemFreeAsync` of theirs that no synchronizing
 * call had covered. On a GPU that can crash a process with several threads, or leak the pool's address range.
 */
export function unsafePoolDestroys(): number {
  return activeControls("unsafePoolDestroys").unsafePoolDestroys();
}

/**
 * How many calls the process has made with a stream, event, pool, module, graph or communicator that does not exist.
 * The simulator answers those with an error, which is easy to ignore. On a GPU they can crash the process.
 */
export function staleHandleUses(): number {
  return activeControls("staleHandleUses").staleHandleUses();
}
