import { type Context, type Module, struct } from "cuda-memory";
import { isActive } from "cuda-sim";

const SOURCE = `
  __device__ void spin(long long cycles) {
    if (cycles == 0) return;
    for (long long start = clock64(); clock64() - start < cycles;) __nanosleep(1000);
  }
  __global__ void linger(long long cycles) { spin(cycles); }
  __global__ void scramble(unsigned* target, int n, unsigned salt, long long cycles) {
    spin(cycles);
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
      target[i] = target[i] * 31u + salt;
  }
  __global__ void blend(unsigned* target, const unsigned* source, int n, unsigned salt, long long cycles) {
    spin(cycles);
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
      target[i] = target[i] * 31u + (source[i] ^ salt);
  }
  struct Blend { unsigned* target; const unsigned* source; int n; unsigned salt; };
  __global__ void blendStruct(Blend b, long long cycles) {
    spin(cycles);
    for (int i = threadIdx.x; i < b.n; i += blockDim.x) b.target[i] = b.target[i] * 31u + (b.source[i] ^ b.salt);
  }
  __global__ void decrement(unsigned* count) { --*count; }
  __device__ unsigned table[64];
  __global__ void scrambleTable(unsigned salt, long long cycles) {
    spin(cycles);
    table[threadIdx.x] = table[threadIdx.x] * 31u + salt;
  }`;

/** A GPU is quick enough to hide a missing dependency unless kernels linger. The simulator delays work by itself. */
export const LINGER_CYCLES = isActive() ? 0 : 200_000;

export const Blend = struct({ target: "u32*", source: "const u32*", n: "i32", salt: "u32" });

export type Kernels = Module<typeof SOURCE>;

/** Kernels whose results depend on the order in which they run. Each can first linger for some clock cycles. */
export function loadKernels(context: Context): Promise<Kernels> {
  return context.compile(SOURCE);
}

/** What `scramble` does, or with a source, `blend`. */
export function blendOnHost(target: Uint32Array, source: Uint32Array | undefined, salt: number): void {
  for (let i = 0; i < target.length; i++) target[i] = Math.imul(target[i], 31) + (source ? source[i] ^ salt : salt);
}

export function pattern(length: number, salt: number): Uint32Array<ArrayBuffer> {
  const values = new Uint32Array(length);
  for (let i = 0; i < length; i++) values[i] = Math.imul(i + 1, 0x9e3779b1) ^ salt;
  return values;
}

/** Throws at the first element that differs. */
export function compare(doing: string, actual: Uint32Array, expected: Uint32Array): void {
  const bytes = (values: Uint32Array) => Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  if (bytes(actual).equals(bytes(expected))) return;
  const at = expected.findIndex((value, i) => actual[i] !== value);
  const [got, wanted] = [actual, expected].map((values) => `0x${values[at]?.toString(16)}`);
  throw new Error(`${doing}: element ${at} of ${actual.length} is ${got}, but the model has ${wanted}.`);
}
