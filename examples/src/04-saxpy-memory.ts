// saxpy with cuda-memory: typed buffers, checked against the kernel's parameters by TypeScript and at the launch.
import assert from "node:assert/strict";
import { compile, DeviceBuffer } from "cuda-memory";

using module = await compile(`
  __global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
  }`);
using x = await DeviceBuffer.from(Float32Array.of(1, 2, 3));
using y = DeviceBuffer.alloc("f32", 3);
module.kernel("saxpy").launch({ threads: 3 }, 3, 2, x, y);
const result = await y.toArray();

using doubles = DeviceBuffer.alloc("f64", 3);
// @ts-expect-error An f64 buffer is no `float*`.
assert.throws(() => module.kernel("saxpy").launch({ threads: 3 }, 3, 2, x, doubles), TypeError);

assert.deepEqual(result, Float32Array.of(2, 4, 6));
console.log("OK:", result);
