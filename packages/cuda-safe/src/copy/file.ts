// Reads a file straight into the transfer engine's pinned chunks, so host memory stays small whatever its size.
// The memory is handed out only when it is full, so nothing has to be ordered with the threads that fill it.

import { closeSync, constants, fstatSync, openSync, type Stats } from "node:fs";
import { open, stat } from "node:fs/promises";
import { cuMemcpyHtoDAsync } from "cuda-sys/driver";
import { FileReadError, type SliceResult, type TransferEngine } from "cuda-sys/host";
import {
  type AllocateOptions,
  allocateAt,
  checkPlacement,
  type MemoryOfKind,
  type Placement,
} from "../memory/allocate.js";
import { checkMove, drainEngine } from "../memory/host-copies.js";
import type { Memory } from "../memory/memory.js";
import { refuseInCapture, rejectInsteadOfThrow } from "../ordering/capture.js";
import { perContext } from "../ownership/driver-context.js";
import type { MemoryKind } from "../ownership/statistics.js";
import { checkFunction, checkInteger, checkOptions, checkSignal } from "../values/checks.js";
import { setTimeout } from "../values/clock.js";
import { describe } from "../values/describe.js";
import { type ElementType, elementSize, parseElementType } from "../values/element-type.js";
import { Semaphore } from "../values/semaphore.js";
import { giveWayToTransfers } from "../waiting/transfer.js";
import { awaitGpu } from "../waiting/waiting.js";

export interface FileOptions extends AllocateOptions {
  /** Where to start in the file, in bytes, as in `fs.read`. */
  position?: number;
  /** How many elements to read. The default is the rest of the file. */
  length?: number;
  /** Called after each part with the bytes read so far and in all. */
  onProgress?: (done: number, total: number) => void;
  signal?: AbortSignal | undefined;
}

const PART_BYTES = 32 << 20;
const DRAIN_MICROSECONDS = 1000;
const OPTIONS = ["position", "length", "onProgress", "signal", "context", "stream", "pooled", "oversubscribe"];
/** Opening a pipe that has no writer would otherwise block. */
const READ_ONLY = constants.O_RDONLY | (constants.O_NONBLOCK ?? 0);

class FileLoad<K extends MemoryKind> {
  readonly #options: FileOptions;
  readonly #placement: Placement<K>;
  #memory?: MemoryOfKind<K>;
  #done = 0;
  #retried = false;
  #holdsEngine = false;
  /** Whether a part may still be in flight. */
  #unsettled = false;

  constructor(
    private readonly kind: K,
    private readonly type: ElementType,
    private readonly path: string | URL,
    options: FileOptions | undefined,
  ) {
    refuseInCapture("Reading a file");
    parseElementType(type);
    if (typeof path !== "string" && !(path instanceof URL)) {
      throw new TypeError(`fromFile: expected a path or a file URL, but got ${describe(path)}.`);
    }
    this.#options = { ...checkOptions("fromFile", options, OPTIONS) };
    const { position = 0, length = 0, onProgress, signal, ...placement } = this.#options;
    checkInteger("fromFile: position", position);
    checkInteger("fromFile: length", length);
    if (onProgress !== undefined) checkFunction("fromFile: onProgress", onProgress);
    checkSignal("fromFile", signal)?.throwIfAborted();
    this.#placement = checkPlacement("fromFile", kind, placement);
    // The size is known only later, when the caller may have disposed these.
    this.#placement.on.retain();
    this.#placement.context.held.retain();
  }

  close(): void {
    this.#placement.on.release();
    this.#placement.context.held.release();
  }

  begin(stats: Stats): Memory {
    const { position = 0, length } = this.#options;
    if (!stats.isFile())
      throw new TypeError(`fromFile: ${this.path} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`);
    const size = elementSize(this.type);
    const bytes = length === undefined ? Math.max(0, stats.size - position) : length * size;
    if (position + bytes > stats.size) {
      const wanted = length === undefined ? "" : ` ${length} ${this.type} elements (${bytes} bytes) at`;
      throw new RangeError(
        `fromFile: ${this.path} has ${stats.size} bytes, too short for${wanted} position ${position}.`,
      );
    }
    if (bytes % size !== 0) {
      throw new RangeError(
        `fromFile: the ${bytes} bytes of ${this.path} are not whole ${this.type} elements. Pass a length.`,
      );
    }
    this.#memory = allocateAt(this.#placement, bytes);
    this.#memory.held.driver.transfers++;
    this.#memory.held.history.count(true);
    this.#holdsEngine = true;
    return this.#memory;
  }

  /** The arguments of the next read, if there is one. */
  next(fd: number): Parameters<TransferEngine["readFile"]> | undefined {
    const memory = this.#memory as Memory;
    this.#options.signal?.throwIfAborted();
    if (this.#done === memory.byteLength) return undefined;
    this.#unsettled = true;
    const kind = this.kind === "pinned" ? "writePinned" : "upload";
    const position = (this.#options.position ?? 0) + this.#done;
    return [
      kind,
      memory.start + BigInt(this.#done),
      fd,
      position,
      Math.min(PART_BYTES, memory.byteLength - this.#done),
    ];
  }

  took({ status, bytes, settled }: SliceResult): void {
    if (checkMove(status, cuMemcpyHtoDAsync, `copy ${this.path} to the GPU`, this.#retried)) {
      this.#retried = true;
      return;
    }
    this.#unsettled = !settled;
    this.#done += bytes;
    this.#options.onProgress?.(this.#done, (this.#memory as Memory).byteLength);
  }

  finish(): MemoryOfKind<K> {
    const memory = this.#memory as MemoryOfKind<K>;
    if (this.#holdsEngine) memory.held.driver.transfers--;
    this.#holdsEngine = false;
    return memory;
  }

  /** After a failure, waits for the parts in flight and returns whether they have ended. 0 waits without a limit. */
  drain(microseconds: number): boolean {
    return !this.#unsettled || drainEngine((this.#memory as Memory).held.driver, microseconds);
  }

  /** Once drained, frees what was allocated, and returns the error to throw. */
  abandon(error: unknown): unknown {
    if (this.#memory) this.finish().dispose();
    if (!(error instanceof FileReadError)) return error;
    const cause = error.code === "EOF" ? "it became shorter while it was being read" : error.code;
    return Object.assign(new Error(`fromFile: cannot read ${this.path}: ${cause}.`), { code: error.code });
  }
}

/** Loads share a limited number of descriptors, and take turns with each context's engine. */
const openFiles = new Semaphore(64);
const readerOf = perContext(() => new Semaphore(1));

/** Allocates memory of `kind` and fills it from a file, on threads of ours. `type` is the unit of `length`. */
export function memoryFromFile<K extends MemoryKind>(
  kind: K,
  type: ElementType,
  path: string | URL,
  options?: FileOptions,
): Promise<MemoryOfKind<K>> {
  /** Returns false if the file is no longer the one that `expected` describes. */
  async function fill(load: FileLoad<K>, { driver }: Memory["held"], expected: Stats): Promise<boolean> {
    const readPart = async (fd: number): Promise<boolean> => {
      const part = load.next(fd);
      if (!part) return false;
      load.took(await driver.engine.readFile(...part));
      await giveWayToTransfers();
      return true;
    };
    const file = await open(path, READ_ONLY);
    try {
      const found = await file.stat();
      if (found.ino !== expected.ino && found.size !== expected.size) return false;
      while (await readerOf(driver).run(() => readPart(file.fd), options?.signal));
      return true;
    } finally {
      await file.close();
    }
  }
  // The file is opened only after the wait for its stream, so that loads on a busy stream hold up no others.
  async function read(load: FileLoad<K>): Promise<MemoryOfKind<K>> {
    try {
      for (;;) {
        const stats = await stat(path);
        const { held } = load.begin(stats);
        await awaitGpu(held.stream, options?.signal);
        if (await openFiles.run(() => fill(load, held, stats), options?.signal)) return load.finish();
        load.finish().dispose();
      }
    } catch (error) {
      while (!load.drain(DRAIN_MICROSECONDS)) await new Promise((resolve) => setTimeout(resolve, 1));
      throw load.abandon(error);
    }
  }
  return rejectInsteadOfThrow(() => {
    const load = new FileLoad(kind, type, path, options);
    return read(load).finally(() => load.close());
  });
}

/** The blocking twin of `memoryFromFile`. */
export function memoryFromFileSync<K extends MemoryKind>(
  kind: K,
  type: ElementType,
  path: string | URL,
  options?: FileOptions,
): MemoryOfKind<K> {
  const load = new FileLoad(kind, type, path, options);
  let fd: number | undefined;
  try {
    fd = openSync(path, READ_ONLY);
    const { driver, stream } = load.begin(fstatSync(fd)).held;
    stream.synchronize();
    for (let part = load.next(fd); part; part = load.next(fd)) load.took(driver.engine.readFileSync(...part));
    return load.finish();
  } catch (error) {
    load.drain(0);
    throw load.abandon(error);
  } finally {
    load.close();
    if (fd !== undefined) closeSync(fd);
  }
}
