// One rank's all-reduces. Its arguments are the kernels' image, the path at which rank 0 puts the id, its rank, and the number of ranks.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { DeviceBuffer, loadModule } from "cuda-memory";
import { Communicator } from "cuda-nccl";
import { enqueue } from "cuda-safe/extension";
import { cuCtxSynchronize } from "cuda-sys/driver";
import { bytesOf } from "cuda-sys/host";
import { ncclAllReduce, ncclCommInitRank, ncclDataType_t, ncclRedOp_t, ncclUniqueId } from "cuda-sys/nccl";
import { answerRequests, expectResult } from "./protocol.js";
import { nanoseconds } from "./timing.js";

/** Few enough that no call waits for room in the stream. */
const BURST = 200;
const LENGTH = 1024;
const BUFFERS = 8;
const [idPath, rank, size] = [process.argv[3], Number(process.argv[4]), Number(process.argv[5])];

async function sharedId(path: string): Promise<Uint8Array> {
  if (rank === 0) {
    writeFileSync(`${path}.new`, Communicator.createId());
    renameSync(`${path}.new`, path);
  }
  while (!existsSync(path)) await setTimeout(10);
  return readFileSync(path);
}

using alone = await Communicator.join({ id: Communicator.createId(), rank: 0, size: 1 });
using together = await Communicator.join({ id: await sharedId(idPath), rank, size });
using kernels = loadModule(readFileSync(process.argv[2]));
const saxpy = kernels.kernel("saxpy", ["i32", "f32", "const f32*", "f32*"]);
const { stream } = together.context;
const buffers = Array.from({ length: BUFFERS }, () => DeviceBuffer.alloc("f32", LENGTH));
using result = DeviceBuffer.alloc("f32", LENGTH);

const [rawId, rawGroup] = [new ncclUniqueId(), new BigUint64Array(1)];
bytesOf(rawId).set(await sharedId(`${idPath}.raw`));
expectResult(
  enqueue({}, () => ncclCommInitRank(rawGroup, size, rawId, rank)) === 0,
  "the raw communicator was not made",
);

type Floats = DeviceBuffer<"f32">;

/** It adds nothing, but counts as a write. */
function launchOn(data: Floats): void {
  saxpy.launch({ grid: 1, block: 256 }, 0, 0, result, data);
}

function queue(group: Communicator, list: Floats[], into: Floats | undefined, launches: boolean): void {
  for (const data of list) {
    if (launches) launchOn(data);
    group.allReduce(data, { op: "max", into });
  }
}

function queueRaw(count: number, data: Floats): void {
  const [{ address, length }, [group]] = [data, rawGroup];
  enqueue({ writes: [data] }, (raw) => {
    for (let i = 0; i < count; i++)
      ncclAllReduce(address, address, length, ncclDataType_t.ncclFloat32, ncclRedOp_t.ncclMax, group, raw.stream);
  });
}

/** It spins in the driver, as C's wait does. A checked wait for a collective sleeps, which leaves the core cold. */
function wait(): void {
  if (!stream.done) cuCtxSynchronize();
  stream.synchronize();
}

/** The nanoseconds for each of `count` calls. */
async function burst(work: string, count: number, sources: Floats[], target: Floats): Promise<number> {
  const list = Array.from({ length: count }, (_, i) =>
    work === "newBuffers" ? sources[0].subarray() : sources[work === "inTurn" ? i % sources.length : 0],
  );
  const launches = work === "afterLaunch";
  const launchTime = launches ? await nanoseconds(count, () => list.forEach(launchOn)) : 0;
  wait();
  const group = work.startsWith("oneRank") ? alone : together;
  const time = await nanoseconds(count, () =>
    work === "raw"
      ? queueRaw(count, sources[0])
      : queue(group, list, work === "oneRank" ? target : undefined, launches),
  );
  wait();
  return time - launchTime;
}

// Two ranks on one GPU take turns too slowly to warm V8 up. NCCL drops an empty call, which takes the same path to it.
// That needs parts of the real buffers: an empty allocation is of another class, and V8 would discard its code at the first real one.
const empties = buffers.map((buffer) => buffer.subarray(0, 0));
for (let i = 0; size > 1 && i < 60; i++) {
  for (const buffer of buffers) buffer.fill(0);
  for (const work of ["oneRank", "oneRankInPlace"]) await burst(work, BURST, buffers, result);
  for (const work of ["raw", "twoRanks", "inTurn", "newBuffers", "afterLaunch"]) {
    await burst(work, BURST, empties, result);
    if (i === 0) await burst(work, BUFFERS, buffers, result);
  }
  await buffers[0].toArray();
}

await answerRequests(async ({ work, count }) => {
  for (const buffer of buffers) buffer.fill(rank + 1);
  result.fill(0);
  let total = 0;
  for (let done = 0; done < count; done += BURST) {
    const calls = Math.min(BURST, count - done);
    total += calls * (await burst(work, calls, buffers, result));
  }
  const greatest = work.startsWith("oneRank") ? rank + 1 : size;
  const values = await (work === "oneRank" ? result : buffers[0]).toArray();
  expectResult(
    values.every((value) => value === greatest),
    "not the greatest of the ranks' values",
  );
  return { value: total / count };
});

for (const buffer of buffers) buffer.dispose();
