// Adds `values` to `*total`. Blocks must be whole warps.
__global__ void sum(int n, const int* values, long long* total) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  long long partial = i < n ? values[i] : 0;
  for (int distance = 16; distance > 0; distance /= 2) partial += __shfl_down_sync(0xffffffff, partial, distance);
  if (threadIdx.x % 32 == 0) atomicAdd((unsigned long long*)total, (unsigned long long)partial);
}
