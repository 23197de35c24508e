// The JavaScript end of native/host/launches.cc, whose structs `Launch` and `Request` are laid out here.
import { addon } from "../addon.js";
import { cuCtxGetCurrent, cuCtxSetCurrent, cuLaunchKernel } from "../driver.js";
import { checkInteger } from "../memory/scalars.js";
import { checkAddress } from "./argument-checks.js";
import { callTable, optionalCall } from "./call-tables.js";
import { nativeHost } from "./completion-queue.js";

const request = new ArrayBuffer(24);
const requestWords = new BigUint64Array(request, 0, 2);
const statuses = new Int32Array(request, 16, 2);
let run: (() => void) | undefined;

type Sizes = readonly [x: number, y: number, z: number];

const checkSize = (value: unknown, name: string) => checkInteger(value, 0, 2 ** 32 - 1, "setShape", name);

/** Makes a context current and calls `cuLaunchKernel`, with the arguments that seldom change converted in advance. */
export class PreparedLaunch {
  readonly #words = new BigUint64Array(new ArrayBuffer(80));
  readonly #sizes = new Uint32Array(this.#words.buffer, 48, 7);
  readonly #address = addon().addressOf(this.#words);

  /** `parameters` is the address of the `kernelParams` table, which is read at each launch. */
  constructor(context: bigint, kernel: bigint, parameters: bigint) {
    checkAddress("PreparedLaunch: context", context);
    checkAddress("PreparedLaunch: kernel", kernel);
    checkAddress("PreparedLaunch: parameters", parameters);
    this.#words.set([
      ...callTable(cuCtxSetCurrent, cuLaunchKernel),
      optionalCall(cuCtxGetCurrent),
      context,
      kernel,
      parameters,
    ]);
    this.#sizes.fill(1, 0, 6);
    run ??= nativeHost().bindLaunches(request);
  }

  /** Holds for all later launches. At first there is one thread, with no dynamic shared memory. */
  setShape(grid: Sizes, block: Sizes, sharedMemoryBytes: number): void {
    const checked = [
      checkSize(grid?.[0], "grid[0]"),
      checkSize(grid[1], "grid[1]"),
      checkSize(grid[2], "grid[2]"),
      checkSize(block?.[0], "block[0]"),
      checkSize(block[1], "block[1]"),
      checkSize(block[2], "block[2]"),
      checkSize(sharedMemoryBytes, "sharedMemoryBytes"),
    ];
    for (let i = 0; i < checked.length; i++) this.#sizes[i] = checked[i];
  }

  /** Returns the launch's `CUresult`; or if the context could not be made current, that `CUresult` negated. */
  launch(stream: bigint): number {
    checkAddress("launch: stream", stream);
    requestWords[0] = this.#address;
    requestWords[1] = stream;
    (run as () => void)();
    return statuses[0] === 0 ? statuses[1] : -statuses[0];
  }
}
