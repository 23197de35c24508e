import type { Context, Device } from "cuda-safe";
import {
  checkInteger,
  checkOptions,
  checkSignal,
  defaultContext,
  describe,
  refuseInCapture,
} from "cuda-safe/extension";
import { libraryInfo } from "cuda-sys";
import { bytesOf } from "cuda-sys/host";
import {
  NCCL_SPLIT_NOCOLOR,
  NCCL_UNIQUE_ID_BYTES,
  ncclGetLastError,
  ncclGetUniqueId,
  ncclUniqueId,
} from "cuda-sys/nccl";
import { checkRankContext, contextsOfDevices } from "./contexts.js";
import { ncclError } from "./errors.js";
import { Link, type LinkOptions } from "./link.js";
import { Membership } from "./membership.js";
import { joinWithSiblings } from "./siblings.js";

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

/** For the functions that are built on `join`. */
export interface JoinCaller {
  /** Its name in errors. */
  doing: string;
  /** Runs once NCCL has read the id and its variables, unless joining has failed before. */
  started?: () => void;
}

const DEFAULT_TIMEOUT = 300_000;
const MOST_RANKS = 2 ** 20;
/** The watchdog aborts inside a group, which older versions do differently. */
const LEAST_MINOR_VERSION = 26;

export function checkTimeout(doing: string, timeout: unknown, otherwise = DEFAULT_TIMEOUT): number {
  if (timeout === undefined) return otherwise;
  return timeout === Infinity ? timeout : checkInteger(`${doing}: timeout`, timeout, 1, 2 ** 31 - 1);
}

function checkLimits(doing: string, { signal, timeout }: LimitOptions, otherwise?: number) {
  refuseInCapture("Joining a group");
  const limits = { signal: checkSignal(doing, signal), timeout: checkTimeout(doing, timeout, otherwise) };
  limits.signal?.throwIfAborted();
  return limits;
}

function checkLibrary(): void {
  const { major, minor, path } = libraryInfo("nccl");
  if (major > 2 || minor >= LEAST_MINOR_VERSION) return;
  throw new Error(`cuda-nccl needs NCCL 2.${LEAST_MINOR_VERSION} or later, but ${path} is ${major}.${minor}.`);
}

function checkId(doing: string, id: unknown): Uint8Array {
  const wanted = `${doing}: id must be the ${NCCL_UNIQUE_ID_BYTES} bytes that createId() gave on one rank`;
  if (!ArrayBuffer.isView(id)) throw new TypeError(`${wanted}, in a Uint8Array, but got ${describe(id)}.`);
  if (id.byteLength !== NCCL_UNIQUE_ID_BYTES) throw new RangeError(`${wanted}, but it has ${id.byteLength}.`);
  const bytes = new Uint8Array(id.buffer, id.byteOffset, id.byteLength).slice();
  if (bytes.every((byte) => byte === 0)) throw new RangeError(`${wanted}, but all of its bytes are 0.`);
  return bytes;
}

export function createId(): Uint8Array {
  checkLibrary();
  const id = new ncclUniqueId();
  const status = ncclGetUniqueId(id);
  if (status !== 0) throw ncclError(status, ncclGetUniqueId.name, "create an id", ncclGetLastError(null));
  return bytesOf(id).slice();
}

async function connect(
  context: Context,
  groupName: string,
  options: Omit<LinkOptions, "device">,
): Promise<Membership | undefined> {
  const link = new Link({ ...options, device: context.device.ordinal });
  let member: Membership | undefined;
  try {
    await link.joined;
    if (link.handle !== 0n) member = new Membership(context, link, groupName);
    return member;
  } finally {
    if (!member) link.close();
  }
}

export async function join(options: JoinOptions, { doing, started }: JoinCaller = { doing: "join" }) {
  const given = checkOptions(doing, options, ["id", "rank", "size", "context", "signal", "timeout"]);
  const id = checkId(doing, given.id);
  const size = checkInteger(`${doing}: size`, given.size, 1, MOST_RANKS);
  const rank = checkInteger(`${doing}: rank`, given.rank, 0, size - 1);
  const limits = checkLimits(doing, given);
  const context = given.context === undefined ? defaultContext() : checkRankContext(doing, given.context);
  checkLibrary();
  const stage = {
    subject: `${doing}: rank ${rank} of ${size}`,
    call: "ncclCommInitRankConfig",
    doing: "join the other ranks",
    late:
      `gave up, because the ranks did not all join within ${limits.timeout} ms. Check that each is running, with ` +
      "the same new id and size and a rank of its own, or pass a longer { timeout }.",
    outcome: "",
  };
  const name = Buffer.from(id).toString("base64");
  const origin = { id, rank, size };
  return joinWithSiblings(
    name,
    () => connect(context, name, { ...limits, origin, stage, started }) as Promise<Membership>,
  );
}

export async function joinDevices(
  devices: readonly (Device | number | Context)[],
  options?: LimitOptions,
): Promise<Membership[]> {
  const doing = "forDevices";
  const { signal: callers, timeout } = checkLimits(doing, checkOptions(doing, options, ["signal", "timeout"]));
  const contexts = contextsOfDevices(devices);
  const id = createId();
  // The first failure ends the other ranks' joining, which then rejects with the same error.
  const failed = new AbortController();
  const signal = callers ? AbortSignal.any([callers, failed.signal]) : failed.signal;
  const results = await Promise.all(
    contexts.map((context, rank) =>
      join({ id, rank, size: contexts.length, context, signal, timeout }, { doing }).catch((error) =>
        failed.abort(error),
      ),
    ),
  );
  if (!failed.signal.aborted) return results as Membership[];
  for (const member of results) member?.dispose();
  throw failed.signal.reason;
}

/** With a `color` of null this rank joins no new group. Splits of one parent take turns. */
export async function split(
  parent: Membership,
  color: number | null,
  key: number,
  options: LimitOptions = {},
): Promise<Membership | undefined> {
  const link = parent.liveLink("split");
  const limits = checkLimits("split", options, link.timeout);
  link.throwIfFailed();
  if (process.env.NCCL_COMM_SPLIT_SHARE_RESOURCES === "1")
    throw new Error(
      "split: with NCCL_COMM_SPLIT_SHARE_RESOURCES=1, aborting one group would spoil the others' results unnoticed. Unset it.",
    );
  const stage = {
    subject: `split: rank ${parent.rank} of ${parent.size}`,
    call: "ncclCommSplit",
    doing: "split a communicator",
    late: `gave up, because the ranks did not all call split within ${limits.timeout} ms.`,
    outcome: " The communicator that was being split is aborted too.",
  };
  const name = `${parent.groupName}/${++parent.splits}/${color}`;
  const origin = { parent: link.native, color: color ?? NCCL_SPLIT_NOCOLOR, key };
  return joinWithSiblings(name, () =>
    link.alone(() => connect(parent.liveContext, name, { ...limits, origin, stage })),
  );
}
