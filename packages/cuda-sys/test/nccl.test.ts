import { callOnThread } from "cuda-sys/host";
import * as nccl from "cuda-sys/nccl";
import { expect, test } from "vitest";
import { allocate, download, ok, range, upload, useGpu } from "./fixtures/gpu.js";

// NCCL opens sockets even for one rank. These keep them on loopback.
Object.assign(process.env, {
  NCCL_SOCKET_IFNAME: "lo",
  NCCL_IB_DISABLE: "1",
  NCCL_RAS_ENABLE: "0",
  NCCL_NET_PLUGIN: "none",
});

test("NCCL all-reduces over one rank", { timeout: 60_000 }, async (context) => {
  useGpu(context, "nccl");
  const values = range(1000).map((index) => index - 300);
  const [source, target] = [upload(Float32Array.from(values)), allocate(4 * values.length)];
  const { ncclFloat32 } = nccl.ncclDataType_t;
  const [id, out, number] = [new nccl.ncclUniqueId(), new BigUint64Array(1), new Int32Array(1)];
  ok(nccl.ncclGetUniqueId(id));
  const config = new nccl.ncclConfig_t({ ...nccl.NCCL_CONFIG_INITIALIZER, blocking: 1 });
  ok(await callOnThread(nccl.ncclCommInitRankConfig, out, 1, id, 0, config));
  const [communicator] = out;
  expect([nccl.ncclCommCount(communicator, number), number[0]]).toEqual([0, 1]);

  ok(nccl.ncclAllReduce(source, target, values.length, ncclFloat32, nccl.ncclRedOp_t.ncclSum, communicator, null));
  expect(download(target, new Float32Array(values.length))).toEqual(values);

  // A sum over one rank is a copy, but this one runs a kernel.
  const { ncclScalarHostImmediate } = nccl.ncclScalarResidence_t;
  ok(nccl.ncclRedOpCreatePreMulSum(number, Float32Array.of(2.5), ncclFloat32, ncclScalarHostImmediate, communicator));
  ok(nccl.ncclAllReduce(source, target, values.length, ncclFloat32, number[0], communicator, null));
  expect(download(target, new Float32Array(values.length))).toEqual(values.map((value) => 2.5 * value));
  ok(nccl.ncclRedOpDestroy(number[0], communicator) || nccl.ncclCommDestroy(communicator));
});
