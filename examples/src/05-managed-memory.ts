// Managed memory: host and kernel share one allocation, and hints tell the driver where its pages should be.
import assert from "node:assert/strict";
import { compile, Device, ManagedBuffer } from "cuda-memory";

const LENGTH = 1 << 16;
const device = Device.get(0);

using module = await compile(`
  __global__ void square(int n, const int* values, long long* squares) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) squares[i] = (long long)values[i] * values[i];
  }`);
using values = ManagedBuffer.alloc("i32", LENGTH);
using squares = ManagedBuffer.alloc("i64", LENGTH);

const input = await values.view();
for (let i = 0; i < LENGTH; i++) input[i] = i;

// Each hint returns false, and does nothing, on a device that takes none.
const takesHints = values.advise("setReadMostly");
squares.advise("setPreferredLocation", device);
values.prefetch(device);
squares.prefetch(device);
module.kernel("square").launch({ threads: LENGTH }, LENGTH, values, squares);
squares.prefetch("host");

// view() waits for the GPU's work on the buffer, and copies nothing.
const output = await squares.view();
assert.ok(output.every((square, i) => square === BigInt(i * i)));

if (takesHints) {
  assert.equal(values.advice().readMostly, true);
  assert.equal(squares.advice().preferredLocation, device);
  assert.equal(squares.advice().lastPrefetchLocation, "host");
  console.log("Advice on the squares:", squares.advice());
}
console.log(`OK: ${LENGTH} squares, ${takesHints ? "with" : "without"} hints`);
