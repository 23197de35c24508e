export const BLOCK = 256;

/** Adds the bytes to `counts`. A launch takes under 4 GiB, so only the running totals need 64 bits. */
export const SOURCE = `
  __device__ void countWord(unsigned* bins, unsigned word) {
    for (int shift = 0; shift < 32; shift += 8) atomicAdd(&bins[(word >> shift) & 255], 1u);
  }

  __global__ void histogram(const unsigned char* bytes, unsigned length, unsigned long long* counts) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();

    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    for (unsigned i = thread; i < length / 16; i += gridDim.x * blockDim.x) {
      uint4 words = reinterpret_cast<const uint4*>(bytes)[i];
      countWord(bins, words.x);
      countWord(bins, words.y);
      countWord(bins, words.z);
      countWord(bins, words.w);
    }
    if (thread < length % 16) atomicAdd(&bins[bytes[length - 1 - thread]], 1u);
    __syncthreads();

    atomicAdd(&counts[threadIdx.x], (unsigned long long)bins[threadIdx.x]);
  }`;
