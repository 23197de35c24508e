import { DeviceBuffer } from "cuda-memory";
import { Communicator } from "cuda-nccl";

Communicator.fromEnvironment().then(async (group) => {
  const [values, sums] = [await DeviceBuffer.from(Int32Array.of(1, 2, 3)), DeviceBuffer.alloc("i32", 3)];
  group.allReduce(values, { op: "sum", into: sums });
  console.log((await sums.toArray()).join());
  for (const resource of [values, sums, group]) resource.dispose();
});
