import { inspect } from "node:util";
import { type Context, type Device, DeviceBuffer, type Stream, type WaitOptions } from "cuda-memory";
import { checkInteger, checkOptions, checkSignal, isCapturing, rejectInsteadOfThrow } from "cuda-safe/extension";
import { readCollective, readSendOrReceive } from "./calls/call.js";
import {
  ALL_GATHER,
  ALL_REDUCE,
  ALL_TO_ALL,
  BARRIER,
  BROADCAST,
  GATHER,
  RECEIVE,
  REDUCE,
  REDUCE_SCATTER,
  SCATTER,
  SEND,
} from "./calls/collectives.js";
import type { Data } from "./calls/operand.js";
import type { ReduceOp } from "./calls/reductions.js";
import { type EnvironmentOptions, joinEnvironment } from "./launchers/index.js";
import { createId, type JoinOptions, join, joinDevices, type LimitOptions, split } from "./lifetime/join.js";
import { Membership } from "./lifetime/membership.js";
import { isGrouping, queueCall, refuseInGroup } from "./queuing/group.js";
import { RepeatedCalls } from "./queuing/repeated-calls.js";

export interface QueueOptions {
  /** The default is the stream being captured, or else that of the communicator's context. */
  stream?: Stream | undefined;
}

export interface ResultOptions extends QueueOptions {
  /** Where the result goes. */
  into?: Data | undefined;
}

export interface ReduceOptions extends ResultOptions {
  /** The default is `"sum"`. */
  op?: ReduceOp | undefined;
}

export interface RootOptions extends ResultOptions {
  /** The default is rank 0. */
  root?: number | undefined;
}

export interface SplitOptions extends LimitOptions {
  /** The ranks with the same color form a group. One with `null` joins none. */
  color: number | null;
  /** Orders the ranks of the new group. The default keeps their order. */
  key?: number | undefined;
}

const MOST_INT = 2 ** 31 - 1;

/**
 * One rank of a group of GPUs. Every rank makes the same collective calls in the same order. Each call is queued and
 * ordered as a launch is.
 */
export class Communicator implements Disposable {
  readonly #member: Membership;
  readonly #allReduces: RepeatedCalls;

  private constructor(member: Membership) {
    if (!(member instanceof Membership))
      throw new TypeError("Make a Communicator with fromEnvironment(), join() or forDevices(), not with new.");
    this.#member = member;
    this.#allReduces = new RepeatedCalls(ALL_REDUCE, member);
  }

  /** This process's rank in the job that torchrun, Slurm or mpirun started. Without one, a group of one. */
  static fromEnvironment(options?: EnvironmentOptions): Promise<Communicator> {
    return rejectInsteadOfThrow(() => joinEnvironment(options).then((member) => new Communicator(member)));
  }

  /** The 128 bytes that name a new group. One rank makes them, and sends them to the others by any route. */
  static createId(): Uint8Array {
    return createId();
  }

  /** Resolves when all `size` ranks have joined. */
  static join(options: JoinOptions): Promise<Communicator> {
    return rejectInsteadOfThrow(() => join(options).then((member) => new Communicator(member)));
  }

  /** One rank for each device, all on this thread. Make their calls together, inside `grouped`. */
  static forDevices(devices: readonly (Device | number | Context)[], options?: LimitOptions): Promise<Communicator[]> {
    return rejectInsteadOfThrow(() =>
      joinDevices(devices, options).then((members) => members.map((member) => new Communicator(member))),
    );
  }

  /** From 0 to `size - 1`. */
  get rank(): number {
    return this.#member.rank;
  }

  /** The number of ranks. */
  get size(): number {
    return this.#member.size;
  }

  /** Where this rank's buffers belong. */
  get context(): Context {
    return this.#member.context;
  }

  /** Combines all ranks' `data`, element by element, and gives each the result: in place, or in `into`. */
  allReduce(data: Data, options?: ReduceOptions): void {
    this.#allReduces.queue(data, options);
  }

  /** As `allReduce`, but only the root gets the result. */
  reduce(data: Data, options?: ReduceOptions & RootOptions): void {
    queueCall(readCollective(REDUCE, this.#member, data, options));
  }

  /** As `allReduce`, but the result is cut into `size` parts, and each rank gets its own. */
  reduceScatter(data: Data, options: ReduceOptions & { into: Data }): void {
    queueCall(readCollective(REDUCE_SCATTER, this.#member, data, options));
  }

  /** Gives each rank the root's `data`: in place, or in `into`, with which only the root needs `data`. */
  broadcast(data: Data | undefined, options?: RootOptions): void {
    queueCall(readCollective(BROADCAST, this.#member, data, options));
  }

  /** Gives each rank the `data` of all ranks, one after another. */
  allGather(data: Data, options: ResultOptions & { into: Data }): void {
    queueCall(readCollective(ALL_GATHER, this.#member, data, options));
  }

  /** As `allGather`, but only the root gets the result, and only it needs `into`. */
  gather(data: Data, options?: RootOptions): void {
    queueCall(readCollective(GATHER, this.#member, data, options));
  }

  /** Cuts the root's `data` into `size` parts, and gives each rank its own. Only the root needs `data`. */
  scatter(data: Data | undefined, options: RootOptions & { into: Data }): void {
    queueCall(readCollective(SCATTER, this.#member, data, options));
  }

  /** Cuts `data` into `size` parts. Part `j` of rank `i` becomes part `i` of rank `j`: in place, or in `into`. */
  allToAll(data: Data, options?: ResultOptions): void {
    queueCall(readCollective(ALL_TO_ALL, this.#member, data, options));
  }

  /** Sends `data` to one rank, which calls `receive`. Ranks that send to each other do so inside `grouped`. */
  send(data: Data, options: QueueOptions & { to: number }): void {
    queueCall(readSendOrReceive(SEND, this.#member, data, options));
  }

  /** Fills `data` with what one rank sends, which must have the same type and length. */
  receive(data: Data, options: QueueOptions & { from: number }): void {
    queueCall(readSendOrReceive(RECEIVE, this.#member, data, options));
  }

  /** Resolves when every rank has called it, and has finished its earlier calls and its stream's earlier work. */
  barrier(options?: QueueOptions & WaitOptions): Promise<void> {
    return rejectInsteadOfThrow(() => {
      const { stream, signal } = checkOptions("barrier", options, ["signal", "stream"]);
      checkSignal("barrier", signal)?.throwIfAborted();
      using byte = DeviceBuffer.alloc("u8", 1, { context: this.#member.liveContext });
      queueCall(readCollective(BARRIER, this.#member, byte, { stream }));
      // A group that it is in has ended by the next microtask.
      if (isGrouping() && !isCapturing()) return Promise.resolve().then(() => this.finished({ signal }));
      return isCapturing() ? Promise.resolve() : this.finished({ signal });
    });
  }

  /** Divides the ranks into new groups. Every rank calls it. */
  split(options: SplitOptions & { color: number }): Promise<Communicator>;
  split(options: SplitOptions): Promise<Communicator | undefined>;
  split(options: SplitOptions): Promise<Communicator | undefined> {
    refuseInGroup("split");
    return rejectInsteadOfThrow(async () => {
      const {
        color,
        key = this.rank,
        ...limits
      } = checkOptions("split", options, ["color", "key", "signal", "timeout"]);
      const member = await split(
        this.#member,
        color === null ? null : checkInteger("split: color", color, 0, MOST_INT),
        checkInteger("split: key", key, -MOST_INT, MOST_INT),
        limits,
      );
      return member && new Communicator(member);
    });
  }

  /** Resolves when this rank's calls so far have finished. It rejects if a peer has died or the time limit has passed. */
  finished(options?: WaitOptions): Promise<void> {
    refuseInGroup("finished");
    return this.#member.finished(options);
  }

  /** Ends the calls in flight, and makes all later ones throw. */
  abort(): void {
    this.#member.abort();
  }

  get disposed(): boolean {
    return this.#member.disposed;
  }

  /** Never waits and never throws. Calls that are already queued are not affected. */
  dispose(): void {
    this.#member.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  get [Symbol.toStringTag](): string {
    return "Communicator";
  }

  /** @internal */
  [inspect.custom](): string {
    const { rank, size, context } = this;
    return `Communicator ${this.disposed ? "<disposed>" : inspect({ rank, size, device: context.device.ordinal })}`;
  }
}
