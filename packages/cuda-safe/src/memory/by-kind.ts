import type { Context } from "../context.js";
import { contextOrDefault } from "../core/home.js";
import type { MemoryKind } from "../core/statistics.js";
import { chooseLocalStream } from "../core/stream-choice.js";
import type { StreamHandle } from "../core/stream-handle.js";
import { Stream } from "../stream.js";
import { checkFlag, checkOptions } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { allocateDevice, allocateManaged, allocatePinned } from "./allocate.js";
import type { DeviceMemory } from "./device-memory.js";
import type { PinnedMemory } from "./host-memory.js";
import type { ManagedMemory } from "./managed-memory.js";

export type MemoryOfKind<K extends MemoryKind> = {
  device: DeviceMemory;
  pinned: PinnedMemory;
  managed: ManagedMemory;
}[K];

export interface AllocateOptions {
  /** The default is the stream's context, or else `Context.default()`. */
  context?: Context | undefined;
  /** The default stream of the memory's copies and fills. */
  stream?: Stream | undefined;
  /** Device memory only. `false` gives memory that other processes can open. */
  pooled?: boolean;
  /** Managed memory only. Allows more managed memory than the device has free. */
  oversubscribe?: boolean;
}

const OPTIONS = {
  device: ["context", "stream", "pooled"],
  pinned: ["context", "stream"],
  managed: ["context", "stream", "oversubscribe"],
};

function checkOptionsOfKind(doing: string, kind: MemoryKind, options: AllocateOptions | undefined): AllocateOptions {
  if (Object.hasOwn(OPTIONS, kind)) return checkOptions(doing, options, OPTIONS[kind]);
  throw new TypeError(`${describe(kind)} is not a kind of memory. Use "device", "pinned" or "managed".`);
}

function chooseContext(doing: string, named: unknown, stream: unknown): Context {
  return contextOrDefault(named ?? (stream instanceof Stream ? stream.context : undefined), doing);
}

/** `context.alloc`, `allocPinned` or `allocManaged`, for code that serves all three kinds. */
export function allocate<K extends MemoryKind>(kind: K, bytes: number, options?: AllocateOptions): MemoryOfKind<K> {
  const { context: named, stream, pooled, oversubscribe } = checkOptionsOfKind("alloc", kind, options);
  const context = chooseContext("alloc", named, stream);
  if (kind === "device") return context.alloc(bytes, options && { stream, pooled }) as MemoryOfKind<K>;
  if (kind === "pinned") return context.allocPinned(bytes, { stream }) as MemoryOfKind<K>;
  return context.allocManaged(bytes, { stream, oversubscribe }) as MemoryOfKind<K>;
}

/** @internal An allocation whose size is found later. Until `release()`, its context and stream outlast disposal. */
export class Placement<K extends MemoryKind> {
  readonly #context: Context;
  readonly #stream: Stream | undefined;
  readonly #on: StreamHandle;
  readonly #pooled: boolean;
  readonly #oversubscribe: boolean;

  constructor(
    doing: string,
    private readonly kind: K,
    options: AllocateOptions,
  ) {
    const { context, stream, pooled, oversubscribe } = checkOptionsOfKind(doing, kind, options);
    this.#pooled = checkFlag(`${doing}: pooled`, pooled, true);
    this.#oversubscribe = checkFlag(`${doing}: oversubscribe`, oversubscribe, false);
    this.#context = chooseContext(doing, context, stream);
    this.#stream = stream;
    this.#on = chooseLocalStream(doing, stream, this.#context.held.stream).retain();
    this.#context.held.retain();
  }

  allocate(bytes: number): MemoryOfKind<K> {
    const [context, stream, on] = [this.#context, this.#stream, this.#on];
    if (this.kind === "pinned") return allocatePinned(context, bytes, stream, on) as MemoryOfKind<K>;
    if (this.kind === "managed")
      return allocateManaged(context, bytes, stream, this.#oversubscribe, on) as MemoryOfKind<K>;
    return allocateDevice(
      context,
      bytes,
      stream,
      this.#pooled ? context.poolIfAny() : undefined,
      on,
    ) as MemoryOfKind<K>;
  }

  release(): void {
    this.#on.release();
    this.#context.held.release();
  }
}
