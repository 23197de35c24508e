// Compiling and loading. While it loads a module, the driver waits for all running kernels and holds up every
// other call on the context, so the asynchronous route lets them finish first.

import { cuModuleLoadData, cuModuleUnload } from "cuda-sys/driver";
import { callOnThread, PendingRelease } from "cuda-sys/host";
import type { Target } from "../compiler/architecture.js";
import { compileProgram, compileProgramSync } from "../compiler/compile.js";
import type { CompileOptions } from "../compiler/options.js";
import type { Program } from "../compiler/program.js";
import type { SourceFile } from "../compiler/source-file.js";
import type { Context } from "../context/context.js";
import { driverVersion } from "../device/device.js";
import { check } from "../device/errors.js";
import { outsideCapture } from "../ordering/capture.js";
import type { DriverContext } from "../ownership/driver-context.js";
import type { NativeHandle } from "../ownership/native-handle.js";
import { now } from "../values/clock.js";
import { Semaphore } from "../values/semaphore.js";
import { awaitContext } from "../waiting/context-waits.js";
import { Module } from "./module.js";
import { hurryUnloads } from "./unload.js";

const DOING = "load a module";

function targetOf({ device }: DriverContext): Target {
  const { major, minor } = device.computeCapability;
  return { computeCapability: 10 * major + minor, driverVersion: driverVersion() };
}

/** `image` is followed by a NUL, or ends with one. */
export function loadImage<Source extends string>(
  context: Context,
  image: Uint8Array,
  program?: Program,
): Module<Source> {
  hurryUnloads();
  return outsideCapture(DOING, () => {
    const native = context.held.driver.acquire({
      call: cuModuleLoadData,
      create: (slot) => cuModuleLoadData(slot, image),
      destroy: cuModuleUnload,
      doing: DOING,
    });
    return Module.adopt<Source>(context, native, image, program);
  });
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
    hurryUnloads();
    const release = new PendingRelease(cuModuleUnload, { context: driver.raw });
    try {
      driver.enter();
      check(await callOnThread(cuModuleLoadData, release.slot, image), cuModuleLoadData, DOING);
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
  const program = compileProgramSync(source, options, targetOf(context.live("compile").driver));
  context.live("compile");
  return loadImage(context, program.image, program);
}

/** `read` gives the source and its options. The context stays alive meanwhile, even if it is disposed. */
export async function compileOffThread<Source extends string>(
  context: Context,
  read: () => Promise<[string, CompileOptions | undefined]> | [string, CompileOptions | undefined],
): Promise<Module<Source>> {
  const contextHandle = context.live("compile").retain();
  try {
    const request = read();
    const program = await compileProgram(
      ...(request instanceof Promise ? await request : request),
      targetOf(contextHandle.driver),
    );
    return Module.adopt(context, await loadOffThread(contextHandle.driver, program.image), program.image, program);
  } finally {
    contextHandle.release();
  }
}

/** A file's diagnostics carry its path, and the headers beside it are found. */
export function fileRequest(
  { source, name, folder }: SourceFile,
  options: CompileOptions | undefined,
): [string, CompileOptions] {
  const own = options?.includePaths ?? [];
  return [
    source,
    { ...options, name: options?.name ?? name, includePaths: Array.isArray(own) ? [folder, ...own] : own },
  ];
}
