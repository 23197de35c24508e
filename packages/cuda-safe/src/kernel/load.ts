// Compiling and loading. While it loads a module, the driver waits for all running kernels and holds up every
// other call on the context, so the asynchronous route lets them finish first.

import { CUjit_option, CUresult, cuModuleLoadDataEx, cuModuleUnload } from "cuda-sys/driver";
import { callOnThread, PendingRelease, readString } from "cuda-sys/host";
import type { Target } from "../compiler/architecture.js";
import { compileForLoading, linkIfNeeded } from "../compiler/link/compile-and-link.js";
import type { CompileOptions } from "../compiler/options.js";
import type { Context } from "../context/context.js";
import { driverVersion } from "../device/device.js";
import { CudaError } from "../device/errors.js";
import { delayProfilerAttach } from "../device/profiler-state.js";
import { outsideCapture } from "../ordering/capture.js";
import { awaitCollectives } from "../ownership/collectives.js";
import type { DriverContext } from "../ownership/driver-context.js";
import { createNative, type NativeHandle } from "../ownership/native-handle.js";
import { now } from "../values/clock.js";
import { Semaphore } from "../values/semaphore.js";
import { runAwaited, runBlocking } from "../values/steps.js";
import { awaitContext } from "../waiting/context-waits.js";
import { Module } from "./module.js";
import { hurryUnloads } from "./unload.js";

const DOING = "load a module";

function targetOf({ device }: DriverContext): Target {
  const { major, minor } = device.computeCapability;
  return { computeCapability: 10 * major + minor, driverVersion: driverVersion() };
}

const LOG_BYTES = 8192;
/** For these, `CudaError`'s own advice says more than the driver's log. */
const HAVE_ADVICE: number[] = [
  CUresult.CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
  CUresult.CUDA_ERROR_NO_BINARY_FOR_GPU,
  CUresult.CUDA_ERROR_INVALID_IMAGE,
];

/** The arguments of a load, and the check of its status, whose error has the assembler's messages. */
function loadCall(image: Uint8Array) {
  const log = new Uint8Array(LOG_BYTES + 1);
  const options = Int32Array.of(CUjit_option.CU_JIT_ERROR_LOG_BUFFER, CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  return {
    args: [image, options.length, options, [log, BigInt(LOG_BYTES)]] as const,
    check(status: number): void {
      if (status === 0) return;
      const detail = HAVE_ADVICE.includes(status) ? "" : readString(log).trim();
      throw new CudaError(status, cuModuleLoadDataEx.name, DOING, detail || undefined);
    },
  };
}

/** `image` is followed by a NUL, or ends with one. */
function loadBlocking(driver: DriverContext, image: Uint8Array): NativeHandle {
  hurryUnloads();
  const { args, check } = loadCall(image);
  return outsideCapture(DOING, () => {
    driver.enter();
    using _ = delayProfilerAttach();
    return createNative(cuModuleUnload, { context: driver.raw }, (slot) => check(cuModuleLoadDataEx(slot, ...args)));
  });
}

export function loadReadyImage(context: Context, image: Uint8Array): Module {
  const { driver } = context.live("loadModule");
  const linked = runBlocking(linkIfNeeded(image, targetOf(driver)));
  return Module.adopt(context, loadBlocking(driver, linked), image);
}

/** A stall this long is not worth waiting to avoid. */
const SHORT_STALL_MS = 20;
const MOST_ROUNDS = 3;

/** Waits for this thread's work, and while that takes long, a few more times for the work that came meanwhile. */
async function awaitQuietMoment(driver: DriverContext): Promise<void> {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const start = now();
    await awaitContext(driver);
    if (now() - start < SHORT_STALL_MS) return;
  }
}

/** Each load has a thread, and the driver takes them one at a time anyway. */
const loads = new Semaphore(2);

async function loadOffThread(driver: DriverContext, image: Uint8Array): Promise<NativeHandle> {
  await awaitQuietMoment(driver);
  return loads.run(async () => {
    await awaitCollectives(driver.device.ordinal);
    hurryUnloads();
    const release = new PendingRelease(cuModuleUnload, { context: driver.raw });
    try {
      driver.enter();
      const { args, check } = loadCall(image);
      using _ = delayProfilerAttach();
      check(await callOnThread(cuModuleLoadDataEx, release.slot, ...args));
    } catch (error) {
      release.cancel();
      throw error;
    }
    return { raw: release.handle, release };
  });
}

export function compileBlocking<Source extends string>(
  context: Context,
  source: Source,
  options: CompileOptions | undefined,
): Module<Source> {
  const [program, image] = runBlocking(compileForLoading(source, options, targetOf(context.live("compile").driver)));
  return Module.adopt(context, loadBlocking(context.live("compile").driver, image), program.image, program);
}

/** `read` gives the source and its options. The context stays alive meanwhile, even if it is disposed. */
export async function compileOffThread<Source extends string>(
  context: Context,
  read: () => Promise<[string, CompileOptions | undefined]> | [string, CompileOptions | undefined],
): Promise<Module<Source>> {
  const contextHandle = context.live("compile").retain();
  try {
    const request = read();
    const [source, options] = request instanceof Promise ? await request : request;
    const [program, image] = await runAwaited(compileForLoading(source, options, targetOf(contextHandle.driver)));
    return Module.adopt(context, await loadOffThread(contextHandle.driver, image), program.image, program);
  } finally {
    contextHandle.release();
  }
}
