// The JavaScript end of native/host/mailbox.h: results from native threads arrive here by ticket.
import { isMainThread } from "node:worker_threads";
import { addon, sharedInThread } from "../addon.js";
import { hasFunction, symbolAddress } from "../symbols.js";

export type Binding = (...args: never[]) => unknown;

type MoveSlice = (
  engine: number,
  kind: number,
  address: bigint,
  array: ArrayBufferView,
  bytes: number,
  microseconds: number,
) => number;

interface NativeHost {
  openEnvironment(receive: (ticket: number, value: number) => void, isWorker: boolean): void;
  armExitGuard(): void;
  keepProcessAlive(keep: boolean): void;
  adjustExternalMemory(bytes: number): void;
  startWaiter(calls: BigUint64Array): void;
  waitForEvent(context: bigint, event: bigint, ticket: number): void;
  bindReleases(calls: BigUint64Array): void;
  addRelease(context: bigint, release: bigint, style: number, extra: bigint, handle: bigint): number;
  releaseSlot(id: number): bigint;
  releaseHandle(id: number): bigint;
  forgetRelease(id: number): void;
  runRelease(id: number): number;
  runReleaseAs(id: number, release: bigint, extra: bigint): number;
  beginWork(id: number, stream: bigint): void;
  endWork(id: number): number;
  queueRelease(id: number): number;
  isReleaseQueued(job: number): boolean;
  reclaimRelease(job: number): number;
  prioritizeRelease(job: number): void;
  hasQueuedReleases(): boolean;
  /** `0n` stands for all contexts. */
  pauseReleases(context: bigint): void;
  resumeReleases(): void;
  drainReleases(ticket: number): void;
  drainReleasesSync(): void;
  bindLaunches(request: ArrayBuffer): () => void;
  createView(
    address: bigint,
    bytes: number,
    releaseId: number,
    ticket: number,
    isNodeWorker: boolean,
  ): [ArrayBuffer, object] | undefined;
  revokeView(buffer: ArrayBuffer, lease: object): boolean;
  closeView(lease: object): void;
  openEngine(calls: BigUint64Array, context: bigint, lanes: number): number;
  moveSlice: MoveSlice;
  moveSmallSlice: MoveSlice;
  readFileSlice(
    engine: number,
    kind: number,
    address: bigint,
    file: number,
    position: number,
    bytes: number,
    ticket: number,
  ): number;
  settleEngine(engine: number, microseconds: number): number;
  engineStream(engine: number): bigint;
  writeBytes(address: bigint, bytes: Uint8Array): void;
  preferHugePages(buffer: ArrayBuffer): void;
}

interface Mailbox {
  readonly host: NativeHost;
  readonly receivers: Map<number, (value: number) => void>;
  readonly keepingAlive: Set<number>;
  lastTicket: number;
}

let mailbox: Mailbox | undefined;

function open(): Mailbox {
  const host = (addon() as unknown as { host: NativeHost }).host;
  const receivers: Mailbox["receivers"] = new Map();
  host.openEnvironment((ticket, value) => {
    const receive = receivers.get(ticket);
    discard(ticket);
    receive?.(value);
  }, !isMainThread);
  if (isMainThread) process.on("exit", host.armExitGuard);
  return { host, receivers, keepingAlive: new Set(), lastTicket: 0 };
}

function opened(): Mailbox {
  mailbox ??= sharedInThread("cuda-sys mailbox", open);
  return mailbox;
}

export function nativeHost(): NativeHost {
  return (mailbox ?? opened()).host;
}

/** Returns a ticket for one result. */
export function expect(receive: (value: number) => void): number {
  const ticket = ++opened().lastTicket;
  opened().receivers.set(ticket, receive);
  return ticket;
}

export function discard(ticket: number): void {
  opened().receivers.delete(ticket);
  keepAlive(ticket, false);
}

/** Sets whether an outstanding ticket keeps the process alive. */
export function keepAlive(ticket: number, keep: boolean): void {
  const { host, receivers, keepingAlive } = opened();
  const before = keepingAlive.size > 0;
  if (keep && receivers.has(ticket)) keepingAlive.add(ticket);
  else keepingAlive.delete(ticket);
  if (before !== keepingAlive.size > 0) host.keepProcessAlive(!before);
}

/** Starts native work that posts one result, and keeps the process alive for it. */
export function awaitResult(start: (ticket: number) => void): Promise<number> {
  return new Promise((resolve) => {
    const ticket = expect(resolve);
    try {
      start(ticket);
    } catch (error) {
      discard(ticket);
      throw error;
    }
    keepAlive(ticket, true);
  });
}

/** The addresses of `functions`, for one of the tables in native/host/driver_calls.h. */
export function callTable(...functions: Binding[]): BigUint64Array {
  return BigUint64Array.from(functions, (fn) => symbolAddress(fn));
}

/** The address of a function that native code can do without: 0 if it is missing or disabled. */
export function optionalCall(fn: Binding): bigint {
  return hasFunction(fn) ? symbolAddress(fn) : 0n;
}

export function checkAddress(what: string, value: unknown): asserts value is bigint {
  if (typeof value !== "bigint") throw new TypeError(`${what} must be a bigint, but got ${typeof value}.`);
  if (BigInt.asUintN(64, value) !== value) throw new RangeError(`${what} must fit in 64 bits, but got ${value}.`);
}

export function checkCount(what: string, value: unknown): asserts value is number {
  if (typeof value !== "number") throw new TypeError(`${what} must be a number, but got ${typeof value}.`);
  if (!Number.isSafeInteger(value) || value < 0) {
    throw new RangeError(`${what} must be a whole number that is not negative, but got ${value}.`);
  }
}
