import { Context, download } from "cuda-safe";
import { CUresult, cuCtxGetCurrent, cuCtxSetCurrent } from "cuda-sys/driver";
import { addressOf, PreparedLaunch } from "cuda-sys/host";
import { runScript } from "cuda-testing";
import { expect, test } from "vitest";

const SOURCE = `
  __global__ void shape(unsigned* out) {
    unsigned sizes[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
    for (int i = 0; i < 6; i++) out[i] = sizes[i];
  }`;

test("a PreparedLaunch runs under its context, with its last valid shape and the table's present values", async () => {
  const context = Context.default();
  using module = await context.compile(SOURCE);
  using out = context.alloc(48);
  const table = new BigUint64Array(new ArrayBuffer(16));
  table.set([addressOf(table) + 8n, out.address]);
  const prepared = new PreparedLaunch(context.handle, module.kernel("shape").handle, addressOf(table));
  const stream = context.stream.handle;
  const current = new BigUint64Array(1);

  expect([cuCtxSetCurrent(null), prepared.launch(stream), cuCtxGetCurrent(current)]).toEqual([0, 0, 0]);
  expect(current[0]).toBe(context.handle);
  prepared.setShape([1, 1, 1], [5000, 1, 1], 0);
  expect(prepared.launch(stream)).toBe(CUresult.CUDA_ERROR_INVALID_VALUE);
  prepared.setShape([2, 3, 4], [5, 6, 7], 0);
  expect(() => prepared.setShape([9, 9, 9], [1, 1, -1], 0)).toThrow("`block[2]` must be an integer");
  table[1] += 24n;
  expect(prepared.launch(stream)).toBe(0);
  expect([...download(out, "u32")]).toEqual([1, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 7]);
});

test("a PreparedLaunch refuses bad input", () => {
  expect(() => new PreparedLaunch(1, 0n, 0n)).toThrow("context must be a bigint");
  expect(() => new PreparedLaunch(0n, -1n, 0n)).toThrow("kernel must fit in 64 bits");
  const prepared = new PreparedLaunch(0n, 0n, 0n);
  expect(() => prepared.launch(null)).toThrow("stream must be a bigint");
  expect(() => prepared.setShape(undefined, [1, 1, 1], 0)).toThrow("`grid[0]` must be a number");
  expect(() => prepared.setShape([1, 1, 1], [1, 1, 1], 2 ** 32)).toThrow(RangeError);
});

test("a PreparedLaunch honours CUDA_SYS_DISABLE", async () => {
  const source = `import { PreparedLaunch } from "cuda-sys/host"; new PreparedLaunch(0n, 0n, 0n);`;
  const env = { CUDA_SYS_DISABLE: `${process.env.CUDA_SYS_DISABLE ?? ""},cuLaunchKernel` };
  expect((await runScript(source, { env })).stderr).toContain("cuLaunchKernel is disabled by CUDA_SYS_DISABLE");
});
