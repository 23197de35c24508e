// CUPTI's activity records, of a kernel and of an NVTX range.
import { setTimeout as sleep } from "node:timers/promises";
import { libraryInfo } from "cuda-sys";
import * as cupti from "cuda-sys/cupti";
import { cuMemcpyHtoD } from "cuda-sys/driver";
import { activityCallbacks, addressOf, callOnThread, readString, takeActivityBuffers } from "cuda-sys/host";
import * as nvtx from "cuda-sys/nvtx";
import { expect, test } from "vitest";
import { allocate, architectureOption, compileSource, launch, ok, output, useGpu } from "./fixtures/gpu.js";

const kinds = cupti.CUpti_ActivityKind;

/** The bytes of each record of `kind` that `work` causes, with the times before and after it. */
async function record(kind: number, work: () => unknown) {
  ok(cupti.cuptiActivityRegisterCallbacks(...activityCallbacks()) || cupti.cuptiActivityEnable(kind));
  const before = output(cupti.cuptiGetTimestamp);
  await work();
  const after = output(cupti.cuptiGetTimestamp);
  ok(cupti.cuptiActivityDisable(kind));
  ok(cupti.cuptiActivityFlushAll(cupti.CUpti_ActivityFlag.CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  const records: Uint8Array[] = [];
  for (const buffer of takeActivityBuffers()) {
    const next = new BigUint64Array(1);
    while (cupti.cuptiActivityGetNextRecord(buffer, buffer.length, next) === 0) {
      records.push(buffer.subarray(Number(next[0] - addressOf(buffer))));
    }
  }
  return { records: records.filter((bytes) => cupti.CUpti_Activity.view(bytes).kind === kind), before, after };
}

test("CUPTI records a kernel's name, shape and times", async (context) => {
  useGpu(context, "cupti", "nvrtc");
  const source = 'extern "C" __global__ void mark(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }';
  const [cubin, values] = [compileSource(source, [architectureOption()]), allocate(4 * 7 * 96)];
  const { records, before, after } = await record(kinds.CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, async () => {
    // The GPU's times are only converted to the host's, so leave room on both sides.
    await sleep(20);
    launch(cubin, "mark", 7, 96, values);
    await sleep(20);
  });
  expect(records.length).toBe(1);
  const { name, gridX, gridY, blockX, start, end } = cupti.CUpti_ActivityKernel9.view(records[0]);
  expect([readString(name), gridX, gridY, blockX]).toEqual(["mark", 7, 1, 96]);
  expect([before < start, start < end, end < after]).toEqual([true, true, true]);
});

test("CUPTI records work that another thread queues", async (context) => {
  useGpu(context, "cupti");
  const values = allocate(12_345);
  const { records } = await record(kinds.CUPTI_ACTIVITY_KIND_MEMCPY, async () =>
    ok(await callOnThread(cuMemcpyHtoD, values, new Uint8Array(12_345), 12_345)),
  );
  expect(records.map((bytes) => cupti.CUpti_ActivityMemcpy5.view(bytes).bytes)).toEqual([12_345n]);
});

test("NVTX ranges reach a profiler, with their names and nesting", async (context) => {
  useGpu(context, "nvtx", "cupti");
  // NVTX reads this at its first call.
  process.env.NVTX_INJECTION64_PATH = libraryInfo("cupti").path;
  const { records, before, after } = await record(kinds.CUPTI_ACTIVITY_KIND_MARKER, () => {
    nvtx.nvtxRangePushA("outer");
    const inner = new nvtx.nvtxEventAttributes_t({
      version: nvtx.NVTX_VERSION,
      size: nvtx.NVTX_EVENT_ATTRIB_STRUCT_SIZE,
      messageType: nvtx.nvtxMessageType_t.NVTX_MESSAGE_TYPE_ASCII,
      message: { ascii: "inner" },
    });
    nvtx.nvtxRangeEnd(nvtx.nvtxRangeStartEx(inner));
    nvtx.nvtxRangePop();
  });
  const marks = records.map((bytes) => cupti.CUpti_ActivityMarker2.view(bytes));
  const starts = marks.filter(({ flags }) => flags & cupti.CUpti_ActivityFlag.CUPTI_ACTIVITY_FLAG_MARKER_START);
  const names = new Map(starts.map(({ id, name }) => [id, readString(name)]));
  expect(marks.map(({ id }) => names.get(id))).toEqual(["outer", "inner", "inner", "outer"]);
  const times = [before, ...marks.map(({ timestamp }) => timestamp), after];
  expect(times).toEqual(times.toSorted((a, b) => Number(a - b)));
});
