// Every way to write to a tensor.
import { type Context, compileSync, copy, copySync, DeviceBuffer, type Module } from "cuda-memory";
import { Tensor } from "cuda-tensor";

export const userKernels = (context?: Context): Module =>
  compileSync(
    `__global__ void set_first(float* x, float value) { x[0] = value; }
     __global__ void twice(float* out, const float* in) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
     __global__ void flip_bits(bool* x) { x[threadIdx.x] = !x[threadIdx.x]; }`,
    { context },
  );

/**
 * Each prepares a write that sets the first of `x`'s four elements to 9, and returns the call that makes it. `own` is
 * given what must be disposed afterwards.
 */
type Write = (x: Tensor<"f32">, module: Module, own: <T extends Disposable>(value: T) => T) => () => unknown;

export const WRITES: Record<string, Write> = {
  assign: (x) => () => x.assign(9),
  "assign to a view": (x) => () => x.at([0, 1]).assign(9),
  "assign to another tensor over its buffer": (x) => () => Tensor.over(x.buffer).assign(9),
  put: (x) => () => x.put(0, 9),
  putAdd: (x) => () => x.putAdd(0, 8),
  fill: (x) => () => x.buffer.fill(9),
  "an upload": (x) => () => copy(x, Float32Array.of(9, 9, 9, 9)),
  "a blocking upload": (x) => () => x.buffer.writeSync(Float32Array.of(9)),
  "a copy": (x, _, own) => {
    const nines = own(DeviceBuffer.fromSync(Float32Array.of(9, 9, 9, 9)));
    return () => copySync(x, nines);
  },
  "a kernel": (x, module) => () => module.kernel("set_first").launch({ threads: 1 }, x, 9),
  "a kernel on another stream": (x, module, own) => {
    const stream = own(x.context.createStream());
    return () => module.kernel("set_first").launch({ threads: 1, stream }, x, 9);
  },
  "a replay": (x, _, own) => {
    const graph = own(x.context.stream.capture(() => void x.buffer.fill(9)));
    return () => graph.launch();
  },
};
