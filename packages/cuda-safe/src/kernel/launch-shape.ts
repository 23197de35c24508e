import type { Device } from "../device/device.js";
import type { Operands } from "../ordering/operands.js";
import type { Stream } from "../stream/stream.js";
import { checkInteger } from "../values/checks.js";
import { describe } from "../values/describe.js";

/** A size in one, two or three dimensions. */
export type Extent = number | readonly number[];

export interface CommonLaunchOptions extends Operands {
  stream?: Stream | undefined;
  /** Dynamic shared memory for each block. More than 48 KiB is opted into for you. */
  sharedMemoryBytes?: number;
  /** Lets the kernel synchronize its whole grid, which must then fit on the device at once. */
  cooperative?: boolean;
  /** The blocks in each cluster. */
  cluster?: Extent;
}

/** Either `threads`, which covers at least that many and launches nothing for 0, or an exact `grid` and `block`. */
export type LaunchOptions = CommonLaunchOptions &
  ({ threads: Extent; block?: Extent; grid?: undefined } | { grid: Extent; block: Extent; threads?: undefined });

/** @internal */
export type Triple = [x: number, y: number, z: number];

/** @internal */
export interface Shape {
  readonly grid: Triple;
  readonly block: Triple;
  readonly empty: boolean;
}

const AXES = ["x", "y", "z"];
const UNBOUNDED: Triple = [Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER];

/** @internal Works out and checks the grids and blocks of one kernel. */
export class LaunchShapes {
  readonly #name: string;
  readonly #mostThreads: number;
  readonly #mostGrid: Triple;
  readonly #mostBlock: Triple;
  /** A loop launches one shape again and again. */
  #last?: { threads: unknown; grid: unknown; block: unknown; cluster: Triple | undefined; shape: Shape };

  constructor(name: string, device: Device, mostThreads: number) {
    this.#name = name;
    this.#mostThreads = mostThreads;
    this.#mostGrid = [device.constant("maxGridDimX"), device.constant("maxGridDimY"), device.constant("maxGridDimZ")];
    this.#mostBlock = [
      device.constant("maxBlockDimX"),
      device.constant("maxBlockDimY"),
      device.constant("maxBlockDimZ"),
    ];
  }

  resolve(threads: unknown, grid: unknown, block: unknown, cluster: Triple | undefined): Shape {
    const last = this.#last;
    if (
      last !== undefined &&
      last.threads === threads &&
      last.grid === grid &&
      last.block === block &&
      last.cluster === cluster
    ) {
      return last.shape;
    }
    const shape = this.#workOut(threads, grid, block, cluster);
    // An array may hold other numbers the next time.
    if (typeof threads !== "object" && typeof grid !== "object" && typeof block !== "object") {
      this.#last = { threads, grid, block, cluster, shape };
    }
    return shape;
  }

  #workOut(threads: unknown, givenGrid: unknown, givenBlock: unknown, cluster: Triple | undefined): Shape {
    let grid: Triple;
    let block: Triple;
    if (threads !== undefined && givenGrid === undefined) {
      const wanted = this.extent("threads", threads, 0);
      block = givenBlock === undefined ? this.#blockFor(wanted) : this.block(givenBlock);
      grid = this.#gridFor(wanted, block, cluster);
    } else if (threads === undefined && givenGrid !== undefined && givenBlock !== undefined) {
      block = this.block(givenBlock);
      grid = this.#grid(givenGrid, cluster);
    } else {
      throw new TypeError(
        `${this.#name}: the launch needs either { threads }, with or without block, or { grid, block }.`,
      );
    }
    return { grid, block, empty: grid[0] === 0 || grid[1] === 0 || grid[2] === 0 };
  }

  extent(option: string, value: unknown, least = 1, most: Triple = UNBOUNDED): Triple {
    if (typeof value === "number") return [this.#size(option, 0, value, least, most), 1, 1];
    if (!Array.isArray(value) || value.length < 1 || value.length > 3) {
      throw new TypeError(
        `${this.#name}: ${option} must be a number, or an array of one to three, but got ${describe(value)}.`,
      );
    }
    const size = (axis: number) => (axis < value.length ? this.#size(option, axis, value[axis], least, most) : 1);
    return [size(0), size(1), size(2)];
  }

  block(value: unknown): Triple {
    const block = this.extent("block", value, 1, this.#mostBlock);
    const threads = block[0] * block[1] * block[2];
    if (threads <= this.#mostThreads) return block;
    throw new RangeError(
      `${this.#name}: a block of ${threads} threads is too large. This kernel allows ${this.#mostThreads}.`,
    );
  }

  #grid(value: unknown, cluster: Triple | undefined): Triple {
    const grid = this.extent("grid", value, 0, this.#mostGrid);
    if (!cluster?.some((size, axis) => grid[axis] % size !== 0)) return grid;
    throw new RangeError(`${this.#name}: the grid [${grid}] must be a multiple of the cluster [${cluster}].`);
  }

  /** About 256 threads, but no more than were asked for or than the kernel allows. */
  #blockFor(threads: Triple): Triple {
    const usual = threads[2] > 1 ? [8, 8, 4] : threads[1] > 1 ? [16, 16, 1] : [256, 1, 1];
    const block = usual.map((size, axis) => Math.max(1, Math.min(size, threads[axis]))) as Triple;
    while (block[0] * block[1] * block[2] > this.#mostThreads) block[block[2] > 1 ? 2 : block[1] > 1 ? 1 : 0] >>= 1;
    return block;
  }

  #gridFor(threads: Triple, block: Triple, cluster: Triple | undefined): Triple {
    const grid: Triple = [0, 0, 0];
    for (let axis = 0; axis < 3; axis++) {
      const unit = cluster ? cluster[axis] : 1;
      grid[axis] = Math.ceil(threads[axis] / (block[axis] * unit)) * unit;
      if (grid[axis] <= this.#mostGrid[axis]) continue;
      throw new RangeError(
        `${this.#name}: ${threads[axis]} threads in ${AXES[axis]} need ${grid[axis]} blocks, but the device allows ` +
          `${this.#mostGrid[axis]}. Use a larger block, or a loop in the kernel.`,
      );
    }
    return grid;
  }

  #size(option: string, axis: number, value: unknown, least: number, most: Triple): number {
    if (Number.isInteger(value) && (value as number) >= least && (value as number) <= most[axis])
      return value as number;
    return checkInteger(`${this.#name}: ${option} ${AXES[axis]}`, value, least, most[axis]);
  }
}
