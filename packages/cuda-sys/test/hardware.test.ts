import { hasFunction, isAvailable, libraryInfo } from "cuda-sys";
import * as blas from "cuda-sys/cublas";
import * as rt from "cuda-sys/runtime";
import { needsGpu } from "cuda-testing";
import { expect, test } from "vitest";
import { described } from "./fixtures/described.js";

// cuBLAS has versions of its own: these came with 13.1, in the second update of CUDA 13.0.
const inLaterCublas = /FixedPointEmulation|EmulationSpecialValues/;

test.for(described)("$name: every symbol resolves in NVIDIA's library", ({ name, model, exports }, context) => {
  needsGpu(context, "NVIDIA's libraries");
  context.skip(!isAvailable(name as never), `needs the ${name} library`);
  const { version } = libraryInfo(name as never);
  const disabled = (process.env.CUDA_SYS_DISABLE ?? "").split(/[\s,]+/);
  const missing = model.description.functions
    .filter((entry) => (entry.since ?? 0) <= version && !(inLaterCublas.test(entry.name) && version < 13010))
    .filter(({ symbol }) => !disabled.includes(symbol) && !disabled.includes(symbol.replace(/_v\d+/, "")))
    .filter((entry) => !hasFunction(exports[entry.name]));
  expect(missing.map(({ symbol }) => symbol)).toEqual([]);
});

test("cublasSgemm multiplies matrices", (context) => {
  needsGpu(context, "cuBLAS");
  context.skip(!isAvailable("cublas") || !isAvailable("runtime"), "needs cuBLAS and the runtime of CUDA 13");
  const out = new BigUint64Array(1);
  // By columns: A is 2 by 3, B is 3 by 2, and C is 2 by 2.
  const [a, b, c] = [
    [1, 4, 2, 5, 3, 6],
    [7, 9, 11, 8, 10, 12],
    [1, 2, 3, 4],
  ].map((values) => {
    expect(rt.cudaMalloc(out, 4 * values.length)).toBe(0);
    expect(blas.cublasSetVector(values.length, 4, Float32Array.from(values), 1, out[0], 1)).toBe(0);
    return out[0];
  });
  expect(blas.cublasCreate(out)).toBe(0);
  const { CUBLAS_OP_N: plain } = blas.cublasOperation_t;
  const [alpha, beta] = [Float32Array.of(2), Float32Array.of(-1)];
  expect(blas.cublasSgemm(out[0], plain, plain, 2, 2, 3, alpha, a, 2, b, 3, beta, c, 2)).toBe(0);
  const product = new Float32Array(4);
  expect(blas.cublasGetVector(4, 4, c, 1, product, 1)).toBe(0);
  expect([...product]).toEqual([2 * 58 - 1, 2 * 139 - 2, 2 * 64 - 3, 2 * 154 - 4]);
  expect([blas.cublasDestroy(out[0]), ...[a, b, c].map(rt.cudaFree)]).toEqual([0, 0, 0, 0]);
});
