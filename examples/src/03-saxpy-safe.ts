// saxpy with cuda-safe: CUDA's own objects, with checked lifetimes, ordering and arguments. Memory is untyped bytes.
import assert from "node:assert/strict";
import { Context, memcpy, memset } from "cuda-safe";

using context = Context.open(0);
using module = await context.compile(`
  __global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
  }`);

const result = new Float32Array(3);
using x = context.alloc(result.byteLength);
using y = context.alloc(result.byteLength);
memcpy(x, Float32Array.of(1, 2, 3), { kind: "hostToDevice" });
memset(y, 0);

using stream = context.createStream();
module.kernel("saxpy").launch({ grid: 1, block: 32, stream }, 3, 2, x, y);
// The copy is on another stream than the kernel. It waits all the same, because both use y.
memcpy(result, y);

assert.deepEqual(result, Float32Array.of(2, 4, 6));
console.log("OK:", result);
