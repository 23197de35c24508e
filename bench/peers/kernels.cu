extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

// What every copy moves. No two words of 4 GiB are equal, so a misplaced chunk shows.
__device__ unsigned pattern(unsigned index) { return (index + 1) * 2654435761u; }

extern "C" __global__ void write_pattern(unsigned* words, unsigned n) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) words[i] = pattern(i);
}

extern "C" __global__ void count_wrong(const unsigned* words, unsigned n, unsigned* wrong) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    if (words[i] != pattern(i)) atomicAdd(wrong, 1u);
  }
}

extern "C" __global__ void spin(long long cycles) {
  long long start = clock64();
  while (clock64() - start < cycles) __nanosleep(1000);
}
