import { inspect } from "node:util";
import {
  type CUfunction,
  CUlaunchAttribute,
  CUlaunchAttributeID,
  CUlaunchConfig,
  CUresult,
  cuCtxSetCurrent,
  cuFuncGetAttribute,
  cuFuncGetParamInfo,
  cuFuncSetAttribute,
  cuFuncSetCacheConfig,
  cuLaunchKernel,
  cuLaunchKernelEx,
  cuOccupancyMaxActiveBlocksPerMultiprocessor,
  cuOccupancyMaxPotentialBlockSize,
} from "cuda-sys/driver";
import { PreparedLaunch } from "cuda-sys/host";
import type { ProgramKernel } from "../compiler/compile.js";
import type { ParameterType } from "../compiler/parameter-type.js";
import type { Claim } from "../core/resource.js";
import { chooseLocalStream } from "../core/stream-choice.js";
import { submit } from "../core/submit.js";
import type { Use } from "../core/tracked.js";
import { CachePreference, KernelAttribute } from "../enums.js";
import { CudaError, check } from "../errors.js";
import { operandUses } from "../operands.js";
import { checkFlag, checkInteger, checkOptions } from "../values/checks.js";
import { ArgumentBlock } from "./arguments.js";
import { type Extent, type LaunchOptions, LaunchShapes, type Shape, type Triple } from "./launch-shape.js";
import type { Module, ModuleHandle } from "./module.js";

export interface Occupancy {
  /** The block size that the other figures are for. */
  block: number;
  blocksPerMultiprocessor: number;
  /** The blocks that the whole device holds at once, which is the most that a cooperative launch may have. */
  residentBlocks: number;
  /** The share of the device's thread slots in use, from 0 to 1. */
  ratio: number;
}

const OPTIONS = [
  "threads",
  "grid",
  "block",
  "stream",
  "sharedMemoryBytes",
  "reads",
  "writes",
  "cooperative",
  "cluster",
];
const PORTABLE_CLUSTER_BLOCKS = 8;

/** What `checkOptions` accepts, decided faster by code that sees only launches' options. */
function hasOnlyKnownOptions(options: unknown): boolean {
  if (typeof options !== "object") return false;
  let any = false;
  for (const key in options) {
    if (key !== "threads" && key !== "grid" && key !== "block" && key !== "stream" && !OPTIONS.includes(key))
      return false;
    any = true;
  }
  return any;
}

/** Without `count`, the end is found by a failing call, which compute-sanitizer reports. */
function parameterSizes(raw: bigint, count: number | undefined): number[] {
  const sizes: number[] = [];
  const [offset, size] = [new BigUint64Array(1), new BigUint64Array(1)];
  while (sizes.length !== count) {
    const status = cuFuncGetParamInfo(raw, sizes.length, offset, size);
    if (status === CUresult.CUDA_ERROR_INVALID_VALUE) break;
    check(status, cuFuncGetParamInfo, "read a kernel's parameters");
    sizes.push(Number(size[0]));
  }
  return sizes;
}

interface Launch {
  shape: Shape;
  shared: number;
  cooperative: boolean;
  cluster: Triple | undefined;
}

function launchError(status: number, name: string, { shape, cooperative, cluster }: Launch): CudaError {
  if (status < 0) return new CudaError(-status, cuCtxSetCurrent.name, "make the context current");
  const call = cooperative || cluster ? cuLaunchKernelEx : cuLaunchKernel;
  return new CudaError(status, call.name, `launch ${name} with grid [${shape.grid}] and block [${shape.block}]`);
}

function launchConfig(
  { shape, shared: sharedMemBytes, cooperative, cluster }: Launch,
  hStream: bigint,
): CUlaunchConfig {
  const attrs = CUlaunchAttribute.array(2);
  let numAttrs = 0;
  if (cooperative) {
    const attribute = attrs.at(numAttrs++);
    attribute.id = CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    attribute.value.cooperative = 1;
  }
  if (cluster) {
    const attribute = attrs.at(numAttrs++);
    attribute.id = CUlaunchAttributeID.CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    Object.assign(attribute.value.clusterDim, { x: cluster[0], y: cluster[1], z: cluster[2] });
  }
  const [[gridDimX, gridDimY, gridDimZ], [blockDimX, blockDimY, blockDimZ]] = [shape.grid, shape.block];
  return new CUlaunchConfig({
    gridDimX,
    gridDimY,
    gridDimZ,
    blockDimX,
    blockDimY,
    blockDimZ,
    sharedMemBytes,
    hStream,
    attrs,
    numAttrs,
  });
}

/** A `__global__` function. It needs no disposing, and is dead with its module. */
export class Kernel<Arguments extends unknown[] = unknown[]> {
  readonly #module: Module;
  readonly #claim: Claim<ModuleHandle>;
  readonly #name: string;
  readonly #raw: bigint;
  readonly #arguments: ArgumentBlock;
  readonly #shapes: LaunchShapes;
  /** The cluster that the source fixes with `__cluster_dims__`. */
  readonly #fixedCluster: Triple | undefined;
  readonly #next: Launch;
  #prepared: PreparedLaunch | undefined = undefined;
  /** The dynamic shared memory that is known to be allowed. */
  #sharedAllowance = 0;

  /** @internal */
  constructor(module: Module, name: string, raw: bigint, types: readonly ParameterType[], found: ProgramKernel) {
    this.#module = module;
    this.#claim = module.claim;
    this.#name = name;
    this.#raw = raw;
    const { driver } = module.held;
    driver.enter();
    this.#arguments = new ArgumentBlock(
      this.#claim.handle,
      name,
      types,
      found.parameterNames,
      parameterSizes(raw, found.parameters?.length),
    );
    this.#shapes = new LaunchShapes(name, driver.device, this.attribute("maxThreadsPerBlock"));
    this.#next = {
      shape: this.#shapes.resolve(0, undefined, undefined, undefined),
      shared: 0,
      cooperative: false,
      cluster: undefined,
    };
    if (driver.device.constant("clusterLaunch") && this.attribute("requiredClusterWidth") > 0) {
      this.#fixedCluster = (["Width", "Height", "Depth"] as const).map((side) =>
        this.attribute(`requiredCluster${side}`),
      ) as Triple;
    }
  }

  get name(): string {
    return this.#name;
  }

  /** Such as `saxpy(int n, float a, const float* x, float* y)`. */
  get signature(): string {
    return this.#arguments.signature;
  }

  get module(): Module {
    return this.#module;
  }

  get handle(): CUfunction {
    this.#claim.live("handle");
    return this.#raw;
  }

  /** Checks the options and arguments, and queues the kernel. It does not wait for it. */
  launch(options: LaunchOptions, ...values: Arguments): void {
    const name = this.#name;
    const given = hasOnlyKnownOptions(options) ? options : checkOptions(name, options, OPTIONS);
    const { stream: named, sharedMemoryBytes: shared = 0, reads, writes } = given;
    const cooperative = given.cooperative !== undefined && checkFlag(`${name}: cooperative`, given.cooperative, false);
    const cluster = given.cluster === undefined ? undefined : this.#cluster(given.cluster);
    const shape = this.#shapes.resolve(given.threads, given.grid, given.block, cluster ?? this.#fixedCluster);
    const hidden = reads === undefined && writes === undefined ? undefined : operandUses(name, reads, writes);
    const block = this.#arguments;
    let packed: readonly Use[];
    try {
      // `values` is passed nowhere, so that V8 need not allocate it.
      const begun = block.begin(values.length);
      for (let i = 0; i < values.length; i++) block.take(i, values[i]);
      packed = block.end(begun);
    } catch (error) {
      block.abandon();
      throw error;
    }
    const module = this.#claim.live(name);
    const uses = hidden ? [...packed, ...hidden(module.driver)] : packed;
    const stream = chooseLocalStream(name, named, module.home.stream);
    if (shared !== 0) this.#allowShared(shared);
    if (shape.empty) return;

    const next = this.#next;
    if (next.shape !== shape || next.shared !== shared) this.#prepare(shape, shared);
    next.cooperative = cooperative;
    next.cluster = cluster;
    const plain = !cooperative && cluster === undefined;
    const status = submit(stream, uses, plain ? this.#queuePlain : this.#queueExtended, plain);
    if (status !== 0) throw launchError(status, name, next);
  }

  #prepare(shape: Shape, shared: number): void {
    this.#prepared?.setShape(shape.grid, shape.block, shared);
    this.#next.shape = shape;
    this.#next.shared = shared;
  }

  // Both queue `#next`. They are made once, so that a launch needs no closure of its own.
  readonly #queuePlain = (stream: bigint): number => (this.#prepared ?? this.#firstPlainLaunch()).launch(stream);

  readonly #queueExtended = (stream: bigint): number =>
    cuLaunchKernelEx(launchConfig(this.#next, stream), this.#raw, this.#arguments.table, null);

  #firstPlainLaunch(): PreparedLaunch {
    this.#prepared = new PreparedLaunch(this.#claim.handle.driver.raw, this.#raw, this.#arguments.table);
    this.#prepare(this.#next.shape, this.#next.shared);
    return this.#prepared;
  }

  attribute(name: KernelAttribute): number {
    const value = new Int32Array(1);
    this.#enter("attribute");
    check(
      cuFuncGetAttribute(value, KernelAttribute.toRaw(name), this.#raw),
      cuFuncGetAttribute,
      `read ${name} of ${this.#name}`,
    );
    return value[0];
  }

  /** Most attributes are fixed by the compiler, and the driver refuses to set those. */
  setAttribute(name: KernelAttribute, value: number): void {
    checkInteger("setAttribute: the value", value, -1, 2 ** 31 - 1);
    this.#enter("setAttribute");
    const status = cuFuncSetAttribute(this.#raw, KernelAttribute.toRaw(name), value);
    check(status, cuFuncSetAttribute, `set ${name} of ${this.#name} to ${value}`);
    if (name === "maxDynamicSharedSizeBytes") this.#sharedAllowance = 0;
  }

  setCachePreference(preference: CachePreference): void {
    this.#enter("setCachePreference");
    const status = cuFuncSetCacheConfig(this.#raw, CachePreference.toRaw(preference));
    check(status, cuFuncSetCacheConfig, `set the cache preference of ${this.#name}`);
  }

  /** How well blocks of that size fill the device. Without `block`, it is the size that fills it best. */
  occupancy(options?: { block?: Extent; sharedMemoryBytes?: number }): Occupancy {
    const { block: given, sharedMemoryBytes: shared = 0 } = checkOptions("occupancy", options, [
      "block",
      "sharedMemoryBytes",
    ]);
    const threads =
      given === undefined ? undefined : this.#shapes.block(given).reduce((product, size) => product * size);
    this.#allowShared(shared);
    this.#enter("occupancy");
    const doing = `work out the occupancy of ${this.#name}`;
    const [blocks, best] = [new Int32Array(1), new Int32Array(1)];
    if (threads === undefined) {
      check(
        cuOccupancyMaxPotentialBlockSize(blocks, best, this.#raw, null, shared, 0),
        cuOccupancyMaxPotentialBlockSize,
        doing,
      );
    }
    const block = threads ?? best[0];
    const status = cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, this.#raw, block, shared);
    check(status, cuOccupancyMaxActiveBlocksPerMultiprocessor, doing);
    const { device } = this.#claim.handle.driver;
    return {
      block,
      blocksPerMultiprocessor: blocks[0],
      residentBlocks: blocks[0] * device.constant("multiprocessorCount"),
      ratio: (blocks[0] * block) / device.constant("maxThreadsPerMultiprocessor"),
    };
  }

  #enter(doing: string): void {
    this.#claim.live(doing).driver.enter();
  }

  #cluster(value: Extent): Triple {
    const cluster = this.#shapes.extent("cluster", value, 1, [1024, 1024, 1024]);
    if (!this.#claim.handle.driver.device.constant("clusterLaunch")) {
      throw new TypeError(`${this.#name}: this device has no clusters. They need compute capability 9.0.`);
    }
    if (cluster[0] * cluster[1] * cluster[2] > PORTABLE_CLUSTER_BLOCKS)
      this.setAttribute("nonPortableClusterSizeAllowed", 1);
    return cluster;
  }

  #allowShared(bytes: number): void {
    if (Number.isInteger(bytes) && bytes >= 0 && bytes <= this.#sharedAllowance) return;
    const { device } = this.#claim.handle.driver;
    const most = device.constant("maxSharedMemoryPerBlockOptin") - this.attribute("sharedSizeBytes");
    checkInteger(`${this.#name}: sharedMemoryBytes`, bytes, 0, most);
    if (bytes > this.attribute("maxDynamicSharedSizeBytes")) this.setAttribute("maxDynamicSharedSizeBytes", bytes);
    this.#sharedAllowance = bytes;
  }

  get [Symbol.toStringTag](): string {
    return "Kernel";
  }

  /** @internal */
  [inspect.custom](): string {
    return `Kernel ${this.signature}`;
  }
}
