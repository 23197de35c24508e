import * as cu from "cuda-sys/driver";
import { arrayBufferAt } from "cuda-sys/host";
import { needsSimulator } from "cuda-testing";
import { describe, expect, test } from "vitest";
import { architecture, build, check, evaluate, find, kernel, load, result, run, sequence } from "./kernels/device.js";

const groups = `#include <cooperative_groups.h>
  #include <cooperative_groups/reduce.h>
  #include <cooperative_groups/scan.h>
  namespace cg = cooperative_groups;`;

/** Checks each expression in each thread of a block against a function of the thread's index. */
function expectInThreads(cases: Record<string, (t: number) => number>, settings: Parameters<typeof evaluate>[1]) {
  const actual = evaluate(Object.keys(cases), settings);
  for (const [row, [expression, expected]] of Object.entries(cases).entries()) {
    expect.soft(actual[row], expression).toEqual(sequence(settings?.threads ?? 1, expected));
  }
}

describe("blocks", () => {
  test("every thread of a three-dimensional launch runs once, with its own indices", () => {
    const out = new Int32Array(2 * 3 * 4 * 5 * 3 * 7);
    const body = `
      int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
      __syncthreads();
      int i = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
      out[i] += i + gridDim.z;`;
    run(kernel("int* out", body), { grid: [2, 3, 4], block: [5, 3, 7] }, out);
    expect([...out]).toEqual(sequence(out.length, (index) => index + 4));
  });

  test("a grid-stride histogram in shared memory matches the CPU", () => {
    const bytes = Uint8Array.from(sequence(200_003, (index) => (index * index) % 251));
    const [counts, expected] = [new Uint32Array(256), sequence(256, () => 0)];
    for (const byte of bytes) expected[byte] = (expected[byte] ?? 0) + 1;
    const body = `
      __shared__ unsigned bins[256];
      bins[threadIdx.x] = 0;
      __syncthreads();
      for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) atomicAdd(&bins[bytes[i]], 1);
      __syncthreads();
      atomicAdd(counts + threadIdx.x, bins[threadIdx.x]);`;
    const histogram = kernel("const unsigned char* __restrict__ bytes, int n, unsigned* counts", body);
    run(histogram, { grid: [9], block: [256] }, bytes, bytes.length, counts);
    expect([...counts]).toEqual(expected);
  });

  test("a templated reduction uses dynamic shared memory in each of its types", () => {
    const source = `template <class T> __global__ void sum(T* data) {
      extern __shared__ __align__(8) unsigned char raw[];
      T* part = reinterpret_cast<T*>(raw);
      part[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
      #pragma unroll
      for (int step = 512; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
      }
      if (threadIdx.x == 0) data[blockIdx.x * blockDim.x] = part[0];
    }`;
    const { cubin, lowered } = build(source, { expressions: ["sum<int>", "sum<double>"] });
    for (const [index, Type] of [Int32Array, Float64Array].entries()) {
      const data = new Type(sequence(2048, (value) => value));
      run(find(load(cubin), lowered[index] ?? ""), { grid: [2], block: [1024], shared: 8192 }, data);
      expect([data[0], data[1024]]).toEqual([523_776, 1_572_352]);
    }
  });

  test("__shared__ takes every form of declaration", () => {
    const declarations = `
      template <class T, int N> struct Row { T cells[N]; };
      __shared__ int outer[4];
      __device__ __forceinline__ int& inner() { static __shared__ int value; return value; }`;
    const setup = `
      __shared__ float a[2][3], b, *c;
      volatile __shared__ short flag;
      Row<int, 4> __shared__ row;
      __shared__ union { int whole; char bytes[4]; } both;
      __shared__ alignas(64) char aligned[3];
      if (t == 3) a[1][2] = 1, b = 2, c = &b, flag = 3, row.cells[3] = 4, both.whole = 5, outer[1] = 6, inner() = 7;
      auto read = [] { return b; };
      __syncthreads();`;
    const expressions = ["a[1][2]", "*c", "flag", "row.cells[3]", "both.bytes[0]", "outer[1]", "inner()", "read()"];
    const values = evaluate([...expressions, "sizeof a", "(size_t)aligned % 64"], { threads: 4, declarations, setup });
    expect(values.map(([first]) => first)).toEqual([1, 2, 3, 4, 5, 6, 7, 2, 24, 0]);
  });

  test("shared memory is poisoned for each block", (context) => {
    needsSimulator(context, "poison");
    const out = new Uint32Array(4);
    const body = `
      __shared__ unsigned fixed;
      extern __shared__ unsigned dynamic[];
      out[2 * blockIdx.x] = fixed, out[2 * blockIdx.x + 1] = dynamic[0];
      fixed = dynamic[0] = 0;`;
    run(kernel("unsigned* out", body), { grid: [2], shared: 4 }, out);
    expect([...out]).toEqual(sequence(4, () => 0xdbdbdbdb));
  });

  test("barriers count votes", () => {
    expectInThreads(
      {
        "__syncthreads_count(t % 3 == 0)": () => 34,
        "!!__syncthreads_and(t < 99)": () => 0,
        "!!__syncthreads_and(t < 100)": () => 1,
        "!!__syncthreads_or(t == 99)": () => 1,
        "!!__syncthreads_or(0)": () => 0,
      },
      { threads: 100 },
    );
  });

  test("a barrier keeps local arrays, and does not wait for threads that have returned", () => {
    const out = new Int32Array(40);
    const body = `
      if (threadIdx.x >= 40) return;
      volatile int local[500];
      for (int i = 0; i < 500; i++) local[i] = i + threadIdx.x;
      __syncthreads();
      out[threadIdx.x] = local[threadIdx.x * 10];`;
    run(kernel("int* out", body), { block: [128] }, out);
    expect([...out]).toEqual(sequence(40, (t) => 11 * t));
  });
});

describe("warps", () => {
  test("shuffles, votes, matches and reductions", (context) => {
    context.skip(architecture < 80, "warp reductions need compute capability 8.0");
    const warp = (t: number) => t & ~31;
    expectInThreads(
      {
        "__shfl_sync(~0u, t, 5)": (t) => warp(t) + 5,
        "__shfl_sync(~0u, t * 0.5, 9, 8)": (t) => ((t & ~7) + 1) / 2,
        "__shfl_up_sync(~0u, (float)t, 3, 16)": (t) => (t % 16 < 3 ? t : t - 3),
        "__shfl_down_sync(~0u, (long long)t << 33, 2) >> 33": (t) => (t % 32 > 29 ? t : t + 2),
        "__shfl_xor_sync(~0u, t, 5)": (t) => t ^ 5,
        "__shfl_xor_sync(~0u, t, 8, 8)": (t) => (t & 8 ? t ^ 8 : t),
        "t & 1 ? __shfl_sync(0xaaaaaaaa, t, 1) : __shfl_sync(0x55555555, t, 2)": (t) => warp(t) + (t & 1 ? 1 : 2),
        "__ballot_sync(~0u, t % 4 == 0)": () => 0x11111111,
        "!!__any_sync(~0u, t == 40)": (t) => Number(t >= 32),
        "!!__all_sync(~0u, t != 40)": (t) => Number(t < 32),
        "__match_any_sync(~0u, t / 8)": (t) => (0xff << (t & 24)) >>> 0,
        "__match_all_sync(~0u, t / 40, &same)": (t) => (t < 32 ? 0xffffffff : 0),
        "__reduce_add_sync(~0u, t)": (t) => 496 + 32 * warp(t),
        "__reduce_min_sync(~0u, 7 - t)": (t) => -24 - warp(t),
        "__reduce_or_sync(~0u, (unsigned)t)": (t) => warp(t) + 31,
      },
      { threads: 64, setup: "int same;" },
    );
  });

  test("a partial warp has only its own lanes", () => {
    const lanes = (t: number) => (t < 32 ? 0xffffffff : 0xff);
    expectInThreads({ "__activemask()": lanes, "__ballot_sync(~0u, 1)": lanes }, { threads: 40 });
  });

  test("lanes are active together again between two branches on one condition", (context) => {
    needsSimulator(context, "a GPU is free to keep them apart");
    const out = new Uint32Array(64);
    const body = `unsigned t = threadIdx.x, value = 0;
      if (t < n) value = out[32 + t];
      unsigned active = __activemask();
      if (t < n) out[32 + t] = value + 1;
      out[t] = active;`;
    run(kernel("unsigned* out, int n", body), { block: [32] }, out, 7);
    expect([...out.subarray(0, 32)]).toEqual(sequence(32, () => 0xffffffff));
  });

  test("cooperative groups partition, reduce and scan", () => {
    expectInThreads(
      {
        "block.thread_rank() + block.size()": (t) => t + 64,
        "cg::this_grid().thread_index().x + cg::this_grid().dim_threads().x": (t) => t + 64,
        "tile.meta_group_rank() * 100 + tile.meta_group_size()": (t) => (t >> 3) * 100 + 8,
        "tile.shfl_down(t, 1)": (t) => (t % 8 === 7 ? t : t + 1),
        "tile.shfl(make_double3(1, 2, t), 2).z": (t) => (t & ~7) + 2,
        "tile.ballot(t % 2)": () => 0xaa,
        "cg::reduce(tile, t, cg::plus<int>())": (t) => 28 + 8 * (t & ~7),
        "cg::reduce(tile, (float)t, cg::greater<float>())": (t) => t | 7,
        "cg::exclusive_scan(tile, 2)": (t) => 2 * (t % 8),
        "cg::inclusive_scan(cg::binary_partition(tile, t % 2), 1)": (t) => ((t % 8) >> 1) + 1,
        "rankIn(cg::tiled_partition(block, 4))": (t) => t % 4,
      },
      {
        threads: 64,
        declarations: `${groups} __device__ int rankIn(cg::thread_group group) { group.sync(); return group.thread_rank(); }`,
        setup: "auto block = cg::this_thread_block(); cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);",
      },
    );
  });
});

describe("across blocks", () => {
  test("a grid barrier orders blocks, each keeping its shared memory", () => {
    const [slots, out] = [new Int32Array(4), new Int32Array(4)];
    const body = `
      __shared__ int own;
      if (threadIdx.x == 0) own = 100 * blockIdx.x, slots[blockIdx.x] = blockIdx.x + 1;
      cg::this_grid().sync();
      if (threadIdx.x == 63) out[blockIdx.x] = own + slots[3 - blockIdx.x];`;
    run(kernel("int* slots, int* out", body, groups), { grid: [4], block: [64], cooperative: true }, slots, out);
    expect([...out]).toEqual([4, 103, 202, 301]);
  });

  test("the blocks of a cluster reach each other's shared memory", (context) => {
    context.skip(architecture < 90, "clusters need compute capability 9.0");
    const source = `${groups}
      extern "C" __global__ void __cluster_dims__(2, 2) rotate(int* out) {
        __shared__ int value;
        auto cluster = cg::this_cluster();
        int block = blockIdx.y * gridDim.x + blockIdx.x;
        value = block;
        cluster.sync();
        out[block] = *cluster.map_shared_rank(&value, (cluster.block_rank() + 1) % cluster.num_blocks());
        cluster.sync();
      }`;
    const out = new Int32Array(8);
    run(find(load(build(source).cubin), "rotate"), { grid: [4, 2], block: [33] }, out);
    expect([...out]).toEqual([1, 4, 3, 6, 5, 0, 7, 2]);
  });

  test.for([
    "while (*(volatile int*)flag == 0);",
    "while (*(volatile int*)flag == 0) {}",
    "do {} while (!*(volatile int*)flag);",
    "for (int seen = 0; !seen;) seen = atomicAdd(flag, 0);",
    "while (*(volatile int*)flag == 0) __nanosleep(100);",
    "while (!__syncthreads_or(*(volatile int*)flag)) continue;",
  ])("earlier threads can wait for the last one with %s", (wait) => {
    const flag = new Int32Array(2);
    const body = `if (blockIdx.x == 1 && threadIdx.x == 32) atomicExch(flag, 1);\n${wait}\natomicAdd(flag + 1, 1);`;
    run(kernel("int* flag", body), { grid: [2], block: [33] }, flag);
    expect(flag[1]).toBe(66);
  });

  test("all the threads of a grid spin on the clock side by side", () => {
    const times = BigUint64Array.of(0n, 2n ** 63n);
    const body = `
      atomicMax(times, (unsigned long long)atomicAdd(started, 1) + 1);
      long long start = clock64();
      while (clock64() - start < 1000000 || *(volatile int*)started < 256) {}
      atomicMin(times + 1, (unsigned long long)(clock64() - start));`;
    run(kernel("unsigned long long* times, int* started", body), { grid: [4], block: [64] }, times, new Int32Array(1));
    expect(times[0]).toBe(256n);
    expect(times[1]).toBeGreaterThanOrEqual(1_000_000n);
  });

  test("a kernel that waits for the host does not hold up another stream", () => {
    const latch = kernel("volatile int* flag", "while (!*flag);");
    const other = kernel("", "");
    const flag = result((address) => cu.cuMemAllocHost(address, 4));
    const [held, free] = sequence(2, () => result((stream) => cu.cuStreamCreate(stream, 1))) as [bigint, bigint];
    const setFlag = (value: number) => new Int32Array(arrayBufferAt(flag, 4)).fill(value);
    setFlag(0);
    run(other, {});
    try {
      check(cu.cuLaunchKernel(latch, 1, 1, 1, 1, 1, 1, 0, held, [BigUint64Array.of(flag)], null));
      check(cu.cuLaunchKernel(other, 1, 1, 1, 1, 1, 1, 0, free, null, null));
      check(cu.cuStreamSynchronize(free));
      expect(cu.cuStreamQuery(held)).toBe(cu.CUresult.CUDA_ERROR_NOT_READY);
    } finally {
      setFlag(1);
    }
    check(cu.cuStreamSynchronize(held));
  });
});

describe("groups that are not whole warps", () => {
  test("a function that two branches call serves each branch's own counter", (context) => {
    needsSimulator(context, "a GPU may bring the two branches together");
    const declarations = `${groups}
      __device__ int take(int* counter) {
        auto group = cg::coalesced_threads();
        int first = group.thread_rank() == 0 ? atomicAdd(counter, group.size()) : 0;
        return group.shfl(first, 0) + group.thread_rank();
      }`;
    const counts = new Int32Array(2 + 2 * 64);
    const body = "int t = threadIdx.x; if (t & 1) out[2 + take(out)] = t; else out[66 + take(out + 1)] = 2 * t + 1;";
    run(kernel("int* out", body, declarations), { block: [64] }, counts);
    expect([counts[0], counts[1]]).toEqual([32, 32]);
  });

  test("tiles of a coalesced group count its members, not lanes", () => {
    const setup = `auto tile = cg::tiled_partition(cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), t & 1), 4);`;
    expectInThreads(
      { "tile.thread_rank()": (t) => (t >> 1) % 4, "tile.shfl(t, 0)": (t) => (t & ~7) + (t & 1) },
      { threads: 64, declarations: groups, setup },
    );
  });
});

test("shared variables may be declared again, and named by decltype", () => {
  const declarations = `extern __shared__ float cells[];
    __device__ __noinline__ int one() { return 1; }
    __device__ __attribute__((__noinline__)) int two() { return 2; }
    extern __shared__ float cells[];`;
  const setup = "__shared__ int x; if (t == 0) x = one(); __syncthreads(); decltype(x) copy = x; copy += two();";
  expectInThreads({ copy: () => 3 }, { threads: 64, declarations, setup });
});

test("a loop that assigns while it waits makes way", () => {
  const setup = `__shared__ volatile int flag; if (t == 0) flag = 0; __syncthreads();
    int seen = 5; if (t == 63) flag = 5; if (t == 0) while ((seen = flag) == 0);`;
  expectInThreads({ seen: () => 5 }, { threads: 64, setup });
});
