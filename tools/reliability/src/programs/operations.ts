// What a random program is made of. Operands are numbers that pick among whatever is live when the operation
// runs, so every sequence is a valid program, and stays one while fast-check shrinks it.
import { hasFunction } from "cuda-sys";
import { cuMemAllocManaged } from "cuda-sys/driver";
import fc from "fast-check";

const pick = fc.nat(63);
const salt = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const waiting = fc.constantFrom("unawaited", "unawaited", "unawaited", "awaited", "blocking");

function weighted<T>(...choices: [number, fc.Arbitrary<T>][]): fc.Arbitrary<T> {
  return fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
}

function operation<const Name extends string, Fields>(
  name: Name,
  fields: { [K in keyof Fields]: fc.Arbitrary<Fields[K]> },
): fc.Arbitrary<{ name: Name } & Fields> {
  return fc.record({ name: fc.constant(name), ...fields }, { noNullPrototype: true }) as never;
}

// A few common lengths make the allocator reuse blocks. The largest take several of the transfer engine's threads.
const length = weighted(
  [40, fc.constantFrom(16, 256, 1024)],
  [20, fc.integer({ min: 0, max: 3000 })],
  [1, fc.integer({ min: 60_000, max: 400_000 })],
);
const kind = weighted<"pooled" | "plain" | "pinned" | "managed">(
  [7, fc.constant("pooled")],
  [1, fc.constant("plain")],
  [2, fc.constant("pinned")],
  [1, fc.constant(hasFunction(cuMemAllocManaged) ? "managed" : "pooled")],
);

const fill = operation("fill", { target: pick, stream: pick, salt });
const passing = fc.constantFrom("arguments", "arguments", "arguments", "struct", "addresses");
const launch = operation("launch", { target: pick, source: pick, stream: pick, salt, lingers: fc.nat(7), passing });
const launchOnVariable = operation("launchOnVariable", { salt, lingers: fc.nat(1) });
const copy = operation("copy", { target: pick, source: pick, stream: pick, waiting });
const copyByTemporary = operation("copyByTemporary", { target: pick, source: pick, stream: pick, raw: fc.boolean() });
const capturable = fc.oneof(fill, launch, launch, copy, copyByTemporary);
const capturedWork = fc.array(capturable, { minLength: 1, maxLength: 6 });
/** The body is followed by an earlier graph, if one is picked. */
const loop = fc.record({ turns: fc.nat(3), body: capturedWork, graph: fc.option(pick) }, { noNullPrototype: true });
const owner = fc.constantFrom("buffer", "buffer", "buffer", "buffer", "graph", "stream");

const OPERATIONS = [
  [60, operation("allocate", { kind, length, stream: pick, salt, contents: fc.constantFrom("zeros", "fill", "from") })],
  [20, operation("slice", { source: pick, start: pick, end: pick })],
  [50, operation("write", { target: pick, stream: pick, salt, waiting, plain: fc.boolean() })],
  [50, operation("read", { source: pick, stream: pick, waiting, plain: fc.boolean() })],
  [30, fill],
  [150, launch],
  [50, copy],
  [15, copyByTemporary],
  [8, operation("changeOwner", { source: pick })],
  [10, operation("share", { source: pick })],
  [14, operation("transfer", { source: pick })],
  [12, operation("open", { ticket: pick, stream: pick })],
  [9, operation("post", { ticket: pick })],
  [10, operation("receive", { stream: pick })],
  [3, operation("revoke", { ticket: pick, drops: fc.boolean() })],
  [12, launchOnVariable],
  [8, operation("readVariable", { waiting })],
  [4, operation("useVariable", {})],
  [6, operation("giveViewToNode", { source: pick })],
  [15, operation("view", { source: pick, salt, blocking: fc.boolean(), writes: fc.boolean() })],
  [8, operation("capture", { stream: pick, work: capturedWork, loop: fc.option(loop, { freq: 2 }) })],
  [25, operation("replay", { graph: pick, stream: pick })],
  [8, operation("createStream", {})],
  [6, operation("signal", { from: pick, to: pick })],
  [8, operation("finish", { stream: pick, waiting })],
  [45, operation("dispose", { owner, which: pick })],
  [8, operation("drop", { owner, which: pick })],
  [6, operation("yield", {})],
  [1, operation("reclaim", { by: fc.constantFrom("collector", "trim") })],
] as const;

type ValueOf<A> = A extends fc.Arbitrary<infer T> ? T : never;

export type Operation = ValueOf<(typeof OPERATIONS)[number][1]>;
export type OperationNamed<Name> = Extract<Operation, { name: Name }>;
export type Work = ValueOf<typeof capturable>;
export type Waiting = ValueOf<typeof waiting>;

export const programs: fc.Arbitrary<Operation[]> = fc.array(
  fc.noBias(weighted(...(OPERATIONS as unknown as [number, fc.Arbitrary<Operation>][]))),
  { maxLength: 400, size: "max" },
);
