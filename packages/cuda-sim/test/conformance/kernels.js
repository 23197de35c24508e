import * as cu from "cuda-sys/driver";
import { addressOf } from "cuda-sys/host";
import * as nvrtc from "cuda-sys/nvrtc";
import { make, must, readInt } from "./ask.js";

const source = `
  __device__ int counter = 7;
  __constant__ float table[16];
  extern "C" {
    __global__ void nothing() {}
    __global__ void saxpy(int n, float a, const float* x, float* y) { y[0] = n * a * x[0] + table[0] + counter; }
    __global__ void store(int* target, int value) { *target = value; }
    __global__ void load(int* target, const int* source) { *target = *source; }
    __global__ void padded(char a, double b, short c, int4 d) {}
    __global__ void __launch_bounds__(128) bounded() {}
    __global__ void sharing(int* target) {
      __shared__ int tile[256];
      tile[threadIdx.x] = *target;
      __syncthreads();
      *target = tile[255 - threadIdx.x];
    }
    __global__ void latch(volatile int* open, long long cycles) {
      // Counted in small steps, since the clock may jump when another process has had its turn on the GPU.
      for (long long last = clock64(); !*open && cycles > 0;) {
        long long step = clock64() - last;
        last += step;
        if (step > 0 && step < 10000000) cycles -= step;
      }
    }
  }`;

export function compileImage() {
  const program = new BigUint64Array(1);
  const [major, minor] = [75, 76].map((attribute) => readInt(cu.cuDeviceGetAttribute, attribute, 0)[1]);
  must(nvrtc.nvrtcCreateProgram(program, source, "kernels.cu", 0, null, null));
  must(nvrtc.nvrtcCompileProgram(program[0], 1, [`--gpu-architecture=sm_${major}${minor}`]));
  const size = new BigUint64Array(1);
  must(nvrtc.nvrtcGetCUBINSize(program[0], size));
  const image = new Uint8Array(Number(size[0]) + 1);
  must(nvrtc.nvrtcGetCUBIN(program[0], image));
  return image;
}

/** Loads the kernels into the current context, ahead of time, since a lazy load may wait for the GPU. */
export function loadKernels(image = compileImage()) {
  const module = make(cu.cuModuleLoadData, image);
  const kernels = { module, image };
  for (const name of ["nothing", "saxpy", "store", "load", "padded", "bounded", "sharing", "latch"]) {
    kernels[name] = make(cu.cuModuleGetFunction, module, name);
    must(cu.cuFuncLoad(kernels[name]));
  }
  return kernels;
}

/** Launches one thread. A bigint is passed as 64 bits, and a number as an int. */
export function launch(kernel, stream, ...values) {
  const parameters = values.map((value) => (typeof value === "bigint" ? BigUint64Array : Int32Array).of(value));
  return cu.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, parameters.length ? parameters : null, null);
}

/**
 * Gives a function that runs `action` while a kernel keeps `stream` busy. The kernel gives up by itself after
 * `cycles`, so an action that waits for it still returns.
 */
export function latchOn(kernels, stream) {
  const open = Int32Array.of(0);
  must(cu.cuMemHostRegister(open, 4, 0));
  return (action, cycles = 20_000_000_000n) => {
    Atomics.store(open, 0, 0);
    must(launch(kernels.latch, stream, addressOf(open), cycles));
    try {
      return action();
    } finally {
      Atomics.store(open, 0, 1);
      cu.cuStreamSynchronize(stream);
    }
  };
}
