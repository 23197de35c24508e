// Compiling and loading. While it loads a module, the driver waits for all running kernels and holds up every
// other call on the context, so the asynchronous route lets them finish first.
import { cuModuleLoadData, cuModuleUnload } from "cuda-sys/driver";
import { callOnThread, PendingRelease } from "cuda-sys/host";
import {
  type CompileOptions,
  compileProgram,
  compileProgramSync,
  type Program,
  type Target,
} from "../compiler/compile.js";
import type { SourceFile } from "../compiler/source-file.js";
import type { Context } from "../context.js";
import { refuseInCapture } from "../core/capture.js";
import { now } from "../core/clock.js";
import { awaitContext } from "../core/context-waits.js";
import type { DriverContext } from "../core/driver-context.js";
import type { Native } from "../core/native.js";
import { Semaphore } from "../core/semaphore.js";
import { driverVersion } from "../device.js";
import { check } from "../errors.js";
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
  refuseInCapture("Loading a module");
  hurryUnloads();
  const native = context.held.driver.acquire({
    call: cuModuleLoadData,
    create: (slot) => cuModuleLoadData(slot, image),
    destroy: cuModuleUnload,
    doing: DOING,
  });
  return Module.adopt(context, native, image, program);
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

async function loadOffThread(driver: DriverContext, image: Uint8Array): Promise<Native> {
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
  refuseInCapture("Compiling");
  const program = compileProgramSync(source, options, targetOf(context.live("compile").driver));
  context.live("compile");
  return loadImage(context, program.image, program);
}

/** `read` gives the source and its options. The context stays alive meanwhile, even if it is disposed. */
export async function compileOffThread<Source extends string>(
  context: Context,
  read: () => Promise<[string, CompileOptions | undefined]> | [string, CompileOptions | undefined],
): Promise<Module<Source>> {
  const home = context.held.retain();
  try {
    const request = read();
    const program = await compileProgram(
      ...(request instanceof Promise ? await request : request),
      targetOf(home.driver),
    );
    return Module.adopt(context, await loadOffThread(home.driver, program.image), program.image, program);
  } finally {
    home.release();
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
