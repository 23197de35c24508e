// The driver call behind a checked launch.

import {
  CUlaunchAttribute,
  CUlaunchAttributeID,
  CUlaunchConfig,
  cuCtxSetCurrent,
  cuLaunchKernel,
  cuLaunchKernelEx,
} from "cuda-sys/driver";
import { PreparedLaunch } from "cuda-sys/host";
import { CudaError } from "../device/errors.js";
import type { Shape, Triple } from "./launch-shape.js";

/** What only `cuLaunchKernelEx` takes. */
export interface LaunchAttributes {
  cooperative: boolean;
  cluster: Triple | undefined;
}

function isExtended(attributes: LaunchAttributes | undefined): attributes is LaunchAttributes {
  return Boolean(attributes?.cooperative || attributes?.cluster);
}

/** A negative `status` is one from making the context current, as `PreparedLaunch` gives it. */
export function launchError(status: number, name: string, shape: Shape, attributes?: LaunchAttributes): CudaError {
  if (status < 0) return new CudaError(-status, cuCtxSetCurrent.name, "make the context current");
  const call = isExtended(attributes) ? cuLaunchKernelEx : cuLaunchKernel;
  return new CudaError(status, call.name, `launch ${name} with grid [${shape.grid}] and block [${shape.block}]`);
}

function launchConfig(
  shape: Shape,
  sharedMemBytes: number,
  { cooperative, cluster }: LaunchAttributes,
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

export class LaunchCall {
  #prepared: PreparedLaunch | undefined = undefined;
  #shape: Shape | undefined = undefined;
  #shared = 0;

  constructor(
    private readonly context: bigint,
    private readonly kernel: bigint,
    private readonly table: bigint,
  ) {}

  /** For a launch without attributes. */
  prepare(shape: Shape, shared: number): PreparedLaunch {
    if (shape !== this.#shape || shared !== this.#shared) this.#setShape(shape, shared);
    return this.#prepared as PreparedLaunch;
  }

  #setShape(shape: Shape, shared: number): void {
    this.#prepared ??= new PreparedLaunch(this.context, this.kernel, this.table);
    this.#prepared.setShape(shape.grid, shape.block, shared);
    this.#shape = shape;
    this.#shared = shared;
  }

  /** Returns the status. */
  queue(stream: bigint, shape: Shape, shared: number, attributes: LaunchAttributes | undefined): number {
    if (!isExtended(attributes)) return this.prepare(shape, shared).launch(stream);
    return cuLaunchKernelEx(launchConfig(shape, shared, attributes, stream), this.kernel, this.table, null);
  }
}
