import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Context } from "cuda-memory";
import { staleHandleUses } from "cuda-sim";
import { type DataType, type Expr, type PlaceOptions, Tensor } from "cuda-tensor";
import { onSimulator } from "cuda-testing";
import { afterAll, afterEach, expect } from "vitest";

afterEach(() => {
  expect(Context.default().liveResources(), "left undisposed, so far in this file").toEqual([]);
  if (onSimulator) expect(staleHandleUses(), "calls on destroyed handles, so far in this file").toBe(0);
});

const maker =
  <T extends DataType>(type: T) =>
  (values: number | number[] | number[][], place?: PlaceOptions): Tensor<T> =>
    Tensor.fromSync(values, { type, ...place });

export const floats = maker("f32");
export const integers = maker("i32");

/** The values, flat. */
export const read = (expr: Expr) => Array.from<number | bigint>(expr.toArraySync());

/** For a file that needs the same kernels in many new contexts, even where the disk cache is turned off. */
export function keepKernelsOnDisk(): void {
  if (process.env.CUDA_SAFE_CACHE_BYTES !== "0") return;
  const folder = mkdtempSync(join(tmpdir(), "cuda-tensor-"));
  Object.assign(process.env, { CUDA_SAFE_CACHE_DIR: folder, CUDA_SAFE_CACHE_BYTES: String(2 ** 28) });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
}
