// Groups of threads: parts of a warp, blocks, clusters and the grid.
#pragma once

namespace __cuda_sim {

inline Bits Volume(dim3 size) { return Bits{size.x} * size.y * size.z; }
inline Bits Flatten(dim3 index, dim3 size) { return (Bits{index.z} * size.y + index.y) * size.x + index.x; }
inline dim3 Divide(dim3 a, dim3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
inline dim3 ClusterSize() { return {launch.cluster.x, launch.cluster.y, launch.cluster.z}; }

}  // namespace __cuda_sim

namespace cooperative_groups {

// Any group, for code that does not care which kind it has.
class thread_group {
 public:
  thread_group(__cuda_sim::Scope scope, unsigned lanes, unsigned long long rank, unsigned long long size)
      : scope_(scope), lanes_(lanes), rank_(rank), size_(size) {}

  void sync() const { lanes_ ? __syncwarp(lanes_) : static_cast<void>(__cuda_sim::services->barrier(scope_, false)); }
  unsigned long long thread_rank() const { return rank_; }
  unsigned long long num_threads() const { return size_; }
  unsigned long long size() const { return size_; }
  unsigned __lanes() const { return lanes_; }

 protected:
  __cuda_sim::Scope scope_;
  unsigned lanes_;  // 0 for a group that is not part of a warp
  unsigned long long rank_, size_;
};

// The groups smaller than a grid count in 32 bits.
class __small_group : public thread_group {
 public:
  using thread_group::thread_group;
  unsigned thread_rank() const { return rank_; }
  unsigned num_threads() const { return size_; }
  unsigned size() const { return size_; }
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(__cuda_sim::Scope::kBlock, 0, thread_rank(), size()) {}
  static void sync() { __syncthreads(); }
  static unsigned thread_rank() { return __cuda_sim::ThreadRank(); }
  static unsigned num_threads() { return __cuda_sim::Volume(blockDim); }
  static unsigned size() { return num_threads(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};

class cluster_group : public __small_group {
 public:
  cluster_group()
      : __small_group(__cuda_sim::Scope::kCluster, 0, block_rank() * thread_block::size() + thread_block::thread_rank(),
                      num_blocks() * thread_block::size()) {}
  static void sync() { __cuda_sim::services->barrier(__cuda_sim::Scope::kCluster, false); }
  static dim3 dim_blocks() { return __cuda_sim::ClusterSize(); }
  static unsigned num_blocks() { return __cuda_sim::Volume(dim_blocks()); }
  static dim3 block_index() {
    return {blockIdx.x % dim_blocks().x, blockIdx.y % dim_blocks().y, blockIdx.z % dim_blocks().z};
  }
  static unsigned block_rank() { return __cuda_sim::Flatten(block_index(), dim_blocks()); }
  static dim3 dim_threads() {
    return {dim_blocks().x * blockDim.x, dim_blocks().y * blockDim.y, dim_blocks().z * blockDim.z};
  }
  template <class Value>
  static Value* map_shared_rank(Value* address, int rank) {
    return static_cast<Value*>(__cuda_sim::services->shared_of_rank((const void*)address, rank));
  }
};

class grid_group : public thread_group {
 public:
  grid_group() : thread_group(__cuda_sim::Scope::kGrid, 0, thread_rank(), size()) {}
  static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  static unsigned long long size() { return num_threads(); }
  static bool is_valid() { return __cuda_sim::launch.cooperative; }
  static dim3 dim_threads() { return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z}; }
  static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }
  static unsigned long long num_blocks() { return __cuda_sim::Volume(gridDim); }
  static dim3 block_index() { return blockIdx; }
  static unsigned long long block_rank() { return __cuda_sim::Flatten(blockIdx, gridDim); }
  static dim3 dim_clusters() { return __cuda_sim::Divide(gridDim, __cuda_sim::ClusterSize()); }
  static unsigned long long num_clusters() { return __cuda_sim::Volume(dim_clusters()); }
  static dim3 cluster_index() { return __cuda_sim::Divide(blockIdx, __cuda_sim::ClusterSize()); }
  static unsigned long long cluster_rank() { return __cuda_sim::Flatten(cluster_index(), dim_clusters()); }
};

// Some lanes of one warp, ranked in lane order.
class coalesced_group : public __small_group {
 public:
  explicit coalesced_group(unsigned lanes, unsigned meta_rank = 0, unsigned meta_size = 1)
      : __small_group(__cuda_sim::Scope::kBlock, lanes, __popc(lanes & ((1u << __cuda_sim::Lane()) - 1)),
                      __popc(lanes)),
        meta_rank_(meta_rank),
        meta_size_(meta_size) {}

  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }

  template <class Value>
  Value shfl(Value value, unsigned rank) const {
    const int source = __lane(rank % size());
    for (size_t offset = 0; offset < sizeof value; offset += 8) {
      char* const part = reinterpret_cast<char*>(&value) + offset;
      const size_t bytes = min(sizeof value - offset, size_t{8});
      __cuda_sim::Bits bits = 0;
      memcpy(&bits, part, bytes);
      bits = __cuda_sim::Shuffle(lanes_, bits, source);
      memcpy(part, &bits, bytes);
    }
    return value;
  }
  template <class Value>
  Value shfl_up(Value value, unsigned delta) const {
    return shfl(value, delta <= rank_ ? rank_ - delta : rank_);
  }
  template <class Value>
  Value shfl_down(Value value, unsigned delta) const {
    return shfl(value, rank_ + delta < size_ ? rank_ + delta : rank_);
  }

  int any(int vote) const { return __any_sync(lanes_, vote); }
  int all(int vote) const { return __all_sync(lanes_, vote); }
  unsigned ballot(int vote) const { return ByRank(__ballot_sync(lanes_, vote)); }
  template <class Value>
  unsigned match_any(Value value) const {
    return ByRank(__match_any_sync(lanes_, value));
  }
  template <class Value>
  unsigned match_all(Value value, int& matched) const {
    return ByRank(__match_all_sync(lanes_, value, &matched));
  }

  int __lane(unsigned rank) const { return __fns(lanes_, 0, rank + 1); }

 private:
  unsigned ByRank(unsigned lanes) const {
    unsigned ranks = 0, rank = 0;
    for (unsigned left = lanes_; left; left &= left - 1) ranks |= unsigned{(lanes & left & -left) != 0} << rank++;
    return ranks;
  }

  unsigned meta_rank_, meta_size_;
};

// A tile is `size` neighbours by rank, which in a coalesced group need not be neighbouring lanes.
inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  unsigned lanes = 0;
  if (parent.__lanes() == 0) lanes = (size >= 32 ? ~0u : (1u << size) - 1) << (__cuda_sim::Lane() & -size);
  for (unsigned left = parent.__lanes(), rank = 0; left; left &= left - 1, ++rank) {
    if (rank / size == parent.thread_rank() / size) lanes |= left & -left;
  }
  return coalesced_group(lanes, parent.thread_rank() / size, (parent.size() + size - 1) / size);
}

template <unsigned kSize, class Parent = void>
class thread_block_tile : public coalesced_group {
  static_assert(kSize <= 32, "the simulator does not model tiles of more than 32 threads");
  static_assert(kSize > 0 && (kSize & (kSize - 1)) == 0, "a tile's size is a power of two");

 public:
  explicit thread_block_tile(const coalesced_group& lanes) : coalesced_group(lanes) {}
  template <class Other>
  thread_block_tile(const thread_block_tile<kSize, Other>& tile) : coalesced_group(tile) {}

  static constexpr unsigned size() { return kSize; }
  static constexpr unsigned num_threads() { return kSize; }
  template <class Value>
  Value shfl_xor(Value value, unsigned bits) const {
    return shfl(value, thread_rank() ^ bits);
  }
};

template <unsigned kSize, class Parent>
inline thread_block_tile<kSize, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<kSize, Parent>(tiled_partition(parent, kSize));
}

template <class Label>
inline coalesced_group labeled_partition(const coalesced_group& group, Label label) {
  return coalesced_group(__match_any_sync(group.__lanes(), label));
}
inline coalesced_group binary_partition(const coalesced_group& group, bool side) {
  return labeled_partition(group, +side);
}

__attribute__((always_inline)) inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
inline thread_block_tile<1> this_thread() { return tiled_partition<1>(thread_block()); }
inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }
#if __CUDA_ARCH__ >= 900
inline cluster_group this_cluster() { return {}; }
#endif

template <class Group>
inline auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class Group>
inline auto group_size(const Group& group) -> decltype(group.size()) {
  return group.size();
}
template <class Group, class Function, class... Arguments>
inline void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

inline void sync(const thread_group& group) { group.sync(); }
inline void synchronize(const thread_group& group) { group.sync(); }

}  // namespace cooperative_groups
