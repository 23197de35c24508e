#include "part.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cuda_sim/narrow_formats.h"
#include "driver/region.h"
#include "library/narrow_float.h"

namespace cuda_sim::nccl {
namespace {

using Inputs = std::vector<const char*>;

template <class T>
T Load(const char* elements, size_t index) {
  T value;
  std::memcpy(&value, elements + index * sizeof value, sizeof value);
  return value;
}

// Sums and products wrap, and an average divides the wrapped sum.
template <class T>
T ReduceIntegers(const Inputs& inputs, size_t index, ncclRedOp_t op) {
  T total = Load<T>(inputs[0], index);
  for (size_t rank = 1; rank < inputs.size(); rank++) {
    const T value = Load<T>(inputs[rank], index);
    if (op == ncclMin || op == ncclMax) {
      total = op == ncclMin ? std::min(total, value) : std::max(total, value);
    } else {
      total = op == ncclProd ? uint64_t(total) * uint64_t(value) : uint64_t(total) + uint64_t(value);
    }
  }
  return op == ncclAvg ? total / static_cast<T>(inputs.size()) : total;
}

// Every step rounds to the type, and an average scales each input first.
template <class T>
T ReduceFloats(const Inputs& inputs, size_t index, ncclRedOp_t op) {
  auto input = [&](size_t rank) {
    const T value = Load<T>(inputs[rank], index);
    return op == ncclAvg ? T(double(value) * double(T(1.0 / inputs.size()))) : value;
  };
  T total = input(0);
  for (size_t rank = 1; rank < inputs.size(); rank++) {
    const double a = total, b = input(rank);
    total = T(op == ncclMin ? std::fmin(a, b) : op == ncclMax ? std::fmax(a, b) : op == ncclProd ? a * b : a + b);
  }
  return total;
}

template <class Format>
struct Float8 {
  Float8() = default;
  explicit Float8(double value) : bits(Format::Encode(value)) {}
  operator double() const { return Format::Decode(bits); }
  uint8_t bits;
};

struct ElementType {
  const char* name;
  size_t bytes;
  void (*reduce)(const Inputs& inputs, size_t index, ncclRedOp_t op, char* total);
};

template <class T>
constexpr ElementType TypeNamed(const char* name) {
  return {name, sizeof(T), [](const Inputs& inputs, size_t index, ncclRedOp_t op, char* total) {
            T value;
            if constexpr (std::is_integral_v<T>) {
              value = ReduceIntegers<T>(inputs, index, op);
            } else {
              value = ReduceFloats<T>(inputs, index, op);
            }
            std::memcpy(total, &value, sizeof value);
          }};
}

// In the order of ncclDataType_t.
constexpr ElementType kElementTypes[ncclNumTypes] = {
    TypeNamed<int8_t>("ncclInt8"),
    TypeNamed<uint8_t>("ncclUint8"),
    TypeNamed<int32_t>("ncclInt32"),
    TypeNamed<uint32_t>("ncclUint32"),
    TypeNamed<int64_t>("ncclInt64"),
    TypeNamed<uint64_t>("ncclUint64"),
    TypeNamed<library::NarrowFloat<10>>("ncclFloat16"),
    TypeNamed<float>("ncclFloat32"),
    TypeNamed<double>("ncclFloat64"),
    TypeNamed<library::NarrowFloat<7>>("ncclBfloat16"),
    TypeNamed<Float8<__cuda_sim::E4M3>>("ncclFloat8e4m3"),
    TypeNamed<Float8<__cuda_sim::E5M2>>("ncclFloat8e5m2"),
};

char* OutputOf(const Part& part) { return static_cast<char*>(const_cast<void*>(part.output.address)); }

const char* InputFor(const Part& source, size_t target_rank) {
  const size_t block = source.pattern & kSplitsInput ? target_rank : 0;
  return static_cast<const char*>(source.input.address) + block * source.block_bytes();
}

// The result is the block of input that is meant for `rank`, reduced over all ranks.
void ReduceFor(const std::vector<const Part*>& parts, size_t rank) {
  const Part& target = *parts[rank];
  const ElementType& type = kElementTypes[target.type];
  Inputs inputs;
  for (const Part* source : parts) inputs.push_back(InputFor(*source, rank));
  for (size_t index = 0; index < target.count; index++) {
    type.reduce(inputs, index, target.op, OutputOf(target) + index * type.bytes);
  }
}

void CopyTo(const std::vector<const Part*>& parts, size_t rank) {
  const Part& target = *parts[rank];
  const size_t bytes = target.block_bytes();
  for (size_t source = 0; source < parts.size(); source++) {
    if (parts[source]->input.bytes == 0) continue;
    const size_t block = target.pattern & kJoinsOutput ? source : 0;
    std::memmove(OutputOf(target) + block * bytes, InputFor(*parts[source], rank), bytes);
  }
}

}  // namespace

size_t ElementBytes(ncclDataType_t type) { return kElementTypes[type].bytes; }

size_t Part::block_bytes() const { return count * ElementBytes(type); }

std::string Part::Describe() const {
  constexpr const char* kOps[ncclNumOps] = {"ncclSum", "ncclProd", "ncclMax", "ncclMin", "ncclAvg"};
  std::string text = function + (" of " + std::to_string(count)) + " " + kElementTypes[type].name;
  if (pattern & kReduces) text += std::string(" with ") + kOps[op];
  if (pattern & (kFromRoot | kReceive)) text += " from rank " + std::to_string(root);
  if (pattern & (kToRoot | kSend)) text += " to rank " + std::to_string(root);
  return text;
}

void Perform(const std::vector<const Part*>& parts) {
  for (size_t rank = 0; rank < parts.size(); rank++) {
    const Part& part = *parts[rank];
    if (part.output.bytes == 0) continue;
    if (!(part.pattern & kReduces)) {
      CopyTo(parts, rank);
    } else if (rank == 0 || part.pattern != kReduces) {
      ReduceFor(parts, rank);
    } else {
      // In an all-reduce, rank 0 may have overwritten its input.
      std::memcpy(OutputOf(part), OutputOf(*parts[0]), part.output.bytes);
    }
  }
}

void PoisonOutput(const Part& part) {
  if (part.output.bytes > 0) std::memset(OutputOf(part), driver::kPoison, part.output.bytes);
}

}  // namespace cuda_sim::nccl
