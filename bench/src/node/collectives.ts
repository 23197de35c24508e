// One rank's all-reduces. Its arguments are the path at which rank 0 puts the id, its rank, and the number of ranks.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { DeviceBuffer } from "cuda-memory";
import { Communicator } from "cuda-nccl";
import { answerRequests, expectResult } from "./protocol.js";
import { nanoseconds } from "./timing.js";

/** Few enough that no call waits for room in the stream. */
const BURST = 200;
const LENGTH = 1024;
const [path, rank, size] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];

async function sharedId(): Promise<Uint8Array> {
  if (rank === 0) {
    writeFileSync(`${path}.new`, Communicator.createId());
    renameSync(`${path}.new`, path);
  }
  while (!existsSync(path)) await setTimeout(10);
  return readFileSync(path);
}

using alone = await Communicator.join({ id: Communicator.createId(), rank: 0, size: 1 });
using together = await Communicator.join({ id: await sharedId(), rank, size, timeout: 60_000 });
using data = DeviceBuffer.alloc("f32", LENGTH);
using result = DeviceBuffer.alloc("f32", LENGTH);

// Two ranks on one GPU take turns too slowly to warm V8 up. NCCL drops an empty call, which takes the same path to it.
using empty = DeviceBuffer.alloc("f32", 0);
for (let i = 0; i < 150; i++) {
  queue(alone, BURST, empty, i % 2 ? empty : undefined);
  queue(together, BURST, empty, undefined);
  await together.finished();
}

await answerRequests(async ({ work, count }) => {
  const group = work === "twoRanks" ? together : alone;
  const into = work === "oneRank" ? result : undefined;
  data.fill(rank + 1);
  result.fill(0);
  let total = 0;
  for (let done = 0; done < count; done += BURST) {
    const burst = Math.min(BURST, count - done);
    total += burst * (await nanoseconds(burst, () => queue(group, burst, data, into)));
    group.context.stream.synchronize();
  }
  const greatest = group === together ? size : rank + 1;
  const values = await (into ?? data).toArray();
  expectResult(
    values.every((value) => value === greatest),
    "not the greatest of the ranks' values",
  );
  return { value: total / count };
});

function queue(group: Communicator, count: number, values: DeviceBuffer, into: DeviceBuffer | undefined): void {
  for (let i = 0; i < count; i++) group.allReduce(values, { op: "max", into });
}
