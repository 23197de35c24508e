// Work that other processes take part in can fail on its own, and its kernels then end normally with nothing done. So
// each allocation and stream keeps a list of the operations of that kind that its contents depend on, which waits and
// reads check once the work is over.

/** What a `PeerResource` needs to know of the library that runs its operations. They finish in order. */
export interface PeerLink {
  /** How many operations have been queued. */
  readonly queued: number;
  /** How many are known to have succeeded. A failure freezes it. */
  readonly finished: number;
  /** Whether its failure has been thrown, or was asked for. */
  readonly reported: boolean;
  /** It calls each of these once it has failed, at the latest from the event loop. */
  readonly onFailure: Set<() => void>;
  /** It must throw before any operation that has not succeeded can end. */
  throwIfFailed(): void;
  /** Runs `launch`, which queues on `stream` a graph that has some of its operations. That counts as one. */
  replay(stream: bigint, launch: () => void): void;
  /** Comes after its operations, before anything else is queued on their stream or asked of it. */
  endRun(): void;
  /** Comes before an operation that may send what operation `number` of `other` gave, and must fail if that does. */
  dependOn(other: PeerLink, number: number): void;
  /** The program has given up a wait for its operations. */
  abandon(): void;
  /** Its last use is over. */
  close(): void;
}

/** A link, and whether the program still holds its resource. */
export interface Peers {
  readonly link: PeerLink;
  disposed: boolean;
}

/** An immutable list, which has the latest operation of each link that is in it. */
export type Dependencies = { readonly peers: Peers; readonly number: number; readonly next: Dependencies } | undefined;

function add(list: Dependencies, peers: Peers, number: number): Dependencies {
  if (list === undefined) return { peers, number, next: undefined };
  if (list.peers === peers) return list.number >= number ? list : { peers, number, next: list.next };
  const next = add(list.next, peers, number);
  return next === list.next ? list : { ...list, next };
}

export function merge(list: Dependencies, other: Dependencies): Dependencies {
  if (list === undefined || list === other) return other;
  return other === undefined ? list : merge(add(list, other.peers, other.number), other.next);
}

export function withLatest(list: Dependencies, peers: Peers): Dependencies {
  const { queued } = peers.link;
  return queued === 0 ? list : add(list, peers, queued);
}

function filter(list: Dependencies, keep: (peers: Peers, number: number) => boolean): Dependencies {
  if (list === undefined) return undefined;
  const next = filter(list.next, keep);
  if (!keep(list.peers, list.number)) return next;
  return next === list.next ? list : { ...list, next };
}

const isOpen = ({ link }: Peers, number: number): boolean => number > link.finished;
const concernsWaits = (peers: Peers, number: number): boolean =>
  !(peers.disposed && peers.link.reported) && isOpen(peers, number);

/** Without the operations that have succeeded. */
export const unfinished = (list: Dependencies): Dependencies => filter(list, isOpen);

/** For a stream, which is usable again once the program has seen the failure and disposed what failed. */
export const unfinishedOnStream = (list: Dependencies): Dependencies => filter(list, concernsWaits);

/** Before an operation of `peers` on data that has these dependencies. Other processes cannot check them. */
export function failTogether(peers: Peers, list: Dependencies): void {
  for (let entry = list; entry !== undefined; entry = entry.next)
    if (entry.peers !== peers) peers.link.dependOn(entry.peers.link, entry.number);
}

/** Throws if the program has been told that one of them has failed. */
export function throwIfReported(list: Dependencies): void {
  for (let entry = list; entry !== undefined; entry = entry.next) if (entry.peers.link.reported) throwIfFailed(list);
}

/** Once the work that the list was taken after is over, its not throwing means that all of it has succeeded. */
export function throwIfFailed(list: Dependencies): void {
  for (let entry = list; entry !== undefined; entry = entry.next)
    if (isOpen(entry.peers, entry.number)) entry.peers.link.throwIfFailed();
}
