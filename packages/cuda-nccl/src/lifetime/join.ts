import { Context, type Device } from "cuda-safe";
import { checkInteger, checkOptions, defaultContext, enqueue } from "cuda-safe/extension";
import { bytesOf, callOnThread } from "cuda-sys/host";
import {
  NCCL_SPLIT_NOCOLOR,
  ncclCommCount,
  ncclCommInitRank,
  ncclCommSplit,
  ncclCommUserRank,
  ncclGetUniqueId,
  ncclUniqueId,
} from "cuda-sys/nccl";
import { checkNccl } from "./errors.js";
import { Membership } from "./membership.js";

export interface LimitOptions {
  /** Gives up on joining. */
  signal?: AbortSignal | undefined;
  /** The milliseconds that joining, and later each collective, may wait for the other ranks. The default is 5 minutes. */
  timeout?: number | undefined;
}

export interface JoinOptions extends LimitOptions {
  /** What one rank's `createId()` gave. */
  id: Uint8Array;
  rank: number;
  size: number;
  /** The default is `Context.default()`. */
  context?: Context | undefined;
}

export const DEFAULT_TIMEOUT = 300_000;

export function checkTimeout(doing: string, timeout: unknown, otherwise = DEFAULT_TIMEOUT): number {
  if (timeout === undefined) return otherwise;
  return timeout === Infinity ? timeout : checkInteger(`${doing}: timeout`, timeout, 1, 2 ** 31 - 1);
}

export function createId(): Uint8Array {
  const id = new ncclUniqueId();
  checkNccl(ncclGetUniqueId(id), ncclGetUniqueId, "create an id");
  return bytesOf(id).slice();
}

export async function join(options: JoinOptions): Promise<Membership> {
  checkOptions("join", options, ["id", "rank", "size", "context", "signal", "timeout"]);
  const { rank, size, context = defaultContext() } = options;
  const [id, out] = [new ncclUniqueId(), new BigUint64Array(1)];
  bytesOf(id).set(options.id);
  enqueue({ context }, () => {});
  checkNccl(await callOnThread(ncclCommInitRank, out, size, id, rank), ncclCommInitRank, "join");
  return new Membership(context, out[0], rank, size, checkTimeout("join", options.timeout));
}

export async function joinDevices(
  devices: readonly (Device | number | Context)[],
  options?: LimitOptions,
): Promise<Membership[]> {
  const [id, size] = [createId(), devices.length];
  const contexts = devices.map((device) => (device instanceof Context ? device : Context.open(device)));
  const members = await Promise.all(contexts.map((context, rank) => join({ ...options, id, rank, size, context })));
  for (const member of members) member.siblings = members;
  return members;
}

/** With a `color` of null this rank joins no new group. */
export async function split(
  parent: Membership,
  color: number | null,
  key: number,
  options?: LimitOptions,
): Promise<Membership | undefined> {
  const [out, rank, size] = [new BigUint64Array(1), new Int32Array(1), new Int32Array(1)];
  checkNccl(
    await callOnThread(ncclCommSplit, parent.handle, color ?? NCCL_SPLIT_NOCOLOR, key, out, null),
    ncclCommSplit,
    "split",
  );
  if (color === null) return undefined;
  ncclCommUserRank(out[0], rank);
  ncclCommCount(out[0], size);
  return new Membership(
    parent.context,
    out[0],
    rank[0],
    size[0],
    checkTimeout("split", options?.timeout, parent.timeout),
  );
}
