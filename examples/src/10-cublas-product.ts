// A cuBLAS matrix product on cuda-memory buffers. `enqueue` gives raw calls the ordering and lifetimes of a launch.
// It needs a GPU and cuBLAS 13: the simulator has no cuBLAS.
import assert from "node:assert/strict";
import { Context, DeviceBuffer } from "cuda-memory";
import { enumName } from "cuda-sys";
import {
  cublasCreate,
  cublasDestroy,
  cublasOperation_t,
  cublasSetStream,
  cublasSgemm,
  cublasStatus_t,
} from "cuda-sys/cublas";

const check = (status: cublasStatus_t) => assert.equal(enumName(cublasStatus_t, status), "CUBLAS_STATUS_SUCCESS");

// cuBLAS stores a matrix column by column. Small integers make the product exact.
const [m, n, k] = [192, 128, 256];
const left = Float32Array.from({ length: m * k }, (_, i) => (i % 7) - 3);
const right = Float32Array.from({ length: k * n }, (_, i) => (i % 5) - 2);
using a = await DeviceBuffer.from(left);
using b = await DeviceBuffer.from(right);
using c = DeviceBuffer.allocUnsafe("f32", m * n);

const { stream } = Context.default();
const handle = new BigUint64Array(1);
stream.enqueue({}, () => check(cublasCreate(handle)));
using _cublas = { [Symbol.dispose]: () => stream.enqueue({}, () => check(cublasDestroy(handle[0]))) };

stream.enqueue({ reads: [a, b], writes: [c] }, (rawStream) => {
  const [asIs, alpha, beta] = [cublasOperation_t.CUBLAS_OP_N, Float32Array.of(1), Float32Array.of(0)];
  check(cublasSetStream(handle[0], rawStream));
  check(cublasSgemm(handle[0], asIs, asIs, m, n, k, alpha, a.address, m, b.address, k, beta, c.address, m));
});

(await c.toArray()).forEach((actual, i) => {
  const [row, column] = [i % m, Math.floor(i / m)];
  let expected = 0;
  for (let j = 0; j < k; j++) expected += left[j * m + row] * right[column * k + j];
  assert.ok(actual === expected, `(${row}, ${column}) is ${actual}, not ${expected}`);
});
console.log(`OK: the product of ${m} × ${k} and ${k} × ${n} equals the CPU's`);
