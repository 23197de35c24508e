import { compile, DeviceBuffer } from "cuda-memory";

using module = await compile(`
  __global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
  }`);
using x = await DeviceBuffer.from(Float32Array.of(1, 2, 3));
using y = DeviceBuffer.alloc("f32", 3);
module.kernel("saxpy").launch({ threads: 3 }, 3, 2, x, y);
console.log(await y.toArray());

export function misuse(doubles: DeviceBuffer<"f64">): void {
  // @ts-expect-error The published types tell an f64 buffer from `const float*`.
  module.kernel("saxpy").launch({ threads: 3 }, 3, 2, doubles, y);
}
