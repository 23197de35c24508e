#include "executor/texture.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "cuda_sim/narrow_float.h"
#include "executor/services.h"

namespace cuda_sim::executor {
namespace {

enum Format : uint32_t { kU8 = 1, kU16 = 2, kU32 = 3, kI8 = 8, kI16 = 9, kI32 = 10, kHalf = 16, kFloat = 32 };
enum AddressMode : uint32_t { kWrap, kClamp, kMirror, kBorder };
enum Flag : uint32_t { kReadAsInteger = 1, kNormalizedCoordinates = 2, kSrgb = 16 };
enum BoundaryMode { kZero, kClampToEdge, kTrap };
constexpr uint32_t kLinear = 1;

// A double holds every channel's value exactly.
using Texel = std::array<double, 4>;
using Position = std::array<int64_t, 3>;

const Texture& Open(abi::Bits handle) {
  const auto* texture = reinterpret_cast<const Texture*>(handle);
  if (handle < 65536 || handle % alignof(Texture) != 0 || texture->state != Texture::kLive) {
    Abort(Status::kIllegalAddress, "used 0x%llx as a texture or surface, which it is not, or is no longer", handle);
  }
  return *texture;
}

size_t ChannelBytes(uint32_t format) {
  if (format == kU8 || format == kI8) return 1;
  if (format == kU16 || format == kI16 || format == kHalf) return 2;
  if (format == kU32 || format == kI32 || format == kFloat) return 4;
  Abort(Status::kNotSupported, "used an array of format 0x%x, which the simulator does not model", format);
}

Position SizeOf(const TextureLevel& level) {
  const auto at_least_one = [](size_t size) { return std::max<int64_t>(size, 1); };
  return {at_least_one(level.width), at_least_one(level.height), at_least_one(level.depth)};
}

char* Row(const TextureLevel& level, int64_t y, int64_t z) {
  return static_cast<char*>(level.data) + z * level.slice_pitch + y * level.row_pitch;
}

bool GivesFloats(const Texture& texture) {
  return texture.format >= kHalf || (!(texture.flags & kReadAsInteger) && ChannelBytes(texture.format) < 4);
}

double Decode(const Texture& texture, const char* address, int channel) {
  const size_t bytes = ChannelBytes(texture.format);
  uint32_t bits = 0;
  std::memcpy(&bits, address + channel * bytes, bytes);
  if (texture.format == kFloat) return abi::BitsAs<float>(bits);
  if (texture.format == kHalf) return abi::Widen<10>(static_cast<uint16_t>(bits));
  const double span = std::ldexp(1, 8 * static_cast<int>(bytes));
  const bool is_signed = texture.format >= kI8;
  const double value = is_signed && bits >= span / 2 ? bits - span : bits;
  if (!GivesFloats(texture)) return value;
  const double unit = std::max(-1.0, value / ((is_signed ? span / 2 : span) - 1));
  if (!(texture.flags & kSrgb) || texture.format != kU8 || channel == 3) return unit;
  return unit <= 0.04045 ? unit / 12.92 : std::pow((unit + 0.055) / 1.055, 2.4);
}

Texel Read(const Texture& texture, const TextureLevel& level, Position at) {
  const char* address = Row(level, at[1], at[2]) + at[0] * texture.channels * ChannelBytes(texture.format);
  Texel texel{};
  for (uint32_t channel = 0; channel < texture.channels; ++channel) texel[channel] = Decode(texture, address, channel);
  return texel;
}

// The index that `mode` puts in place of one outside the texture, or -1 for the border.
int64_t Confine(int64_t index, int64_t size, uint32_t mode, bool normalized) {
  if (index >= 0 && index < size) return index;
  if (mode == kBorder) return -1;
  if (mode == kClamp || !normalized) return std::clamp<int64_t>(index, 0, size - 1);
  const int64_t period = mode == kMirror ? 2 * size : size, phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

Texel ReadConfined(const Texture& texture, const TextureLevel& level, Position at, int dimensions) {
  const Position size = SizeOf(level);
  for (int axis = 0; axis < dimensions; ++axis) {
    at[axis] = Confine(at[axis], size[axis], texture.address_mode[axis], texture.flags & kNormalizedCoordinates);
    if (at[axis] >= 0) continue;
    Texel border{};
    for (uint32_t channel = 0; channel < texture.channels; ++channel) {
      const float color = texture.border_color[channel];
      border[channel] = GivesFloats(texture) ? double{color} : abi::BitsAs<int32_t>(color);
    }
    return border;
  }
  return Read(texture, level, at);
}

// The hardware keeps eight fractional bits of a filter's weights.
double Quantize(double value) { return std::floor(value * 256 + 0.5) / 256; }

void Accumulate(Texel* sum, const Texel& texel, double weight) {
  for (int channel = 0; channel < 4; ++channel) (*sum)[channel] += weight * texel[channel];
}

Texel SampleLevel(const Texture& texture, const TextureLevel& level, const abi::Fetch& fetch) {
  const Position size = SizeOf(level);
  const bool linear = texture.filter_mode == kLinear && GivesFloats(texture);
  Position first = {0, 0, std::clamp<int64_t>(fetch.layer, 0, size[2] - 1)};
  double fraction[3] = {};
  for (int axis = 0; axis < fetch.dimensions; ++axis) {
    double place = std::isnan(fetch.position[axis]) ? 0 : fetch.position[axis];
    if (texture.flags & kNormalizedCoordinates) place *= static_cast<double>(size[axis]);
    place = std::clamp(linear ? Quantize(place - 0.5) : place, -1e15, 1e15);
    first[axis] = static_cast<int64_t>(std::floor(place));
    fraction[axis] = place - std::floor(place);
  }
  if (!linear) return ReadConfined(texture, level, first, fetch.dimensions);

  Texel sum{};
  for (int corner = 0; corner < 1 << fetch.dimensions; ++corner) {
    Position at = first;
    double weight = 1;
    for (int axis = 0; axis < fetch.dimensions; ++axis) {
      at[axis] += corner >> axis & 1;
      weight *= corner >> axis & 1 ? fraction[axis] : 1 - fraction[axis];
    }
    if (weight > 0) Accumulate(&sum, ReadConfined(texture, level, at, fetch.dimensions), weight);
  }
  return sum;
}

Texel SampleMipmap(const Texture& texture, const abi::Fetch& fetch) {
  if (texture.level_count <= 1) return SampleLevel(texture, texture.levels[0], fetch);
  double level = std::fmax(fetch.level + texture.mipmap_level_bias, texture.min_mipmap_level_clamp);
  level = std::clamp<double>(std::fmin(level, texture.max_mipmap_level_clamp), 0, texture.level_count - 1);
  level = texture.mipmap_filter_mode == kLinear && GivesFloats(texture) ? Quantize(level) : std::floor(level + 0.5);
  const int lower = static_cast<int>(level);
  if (level == lower) return SampleLevel(texture, texture.levels[lower], fetch);
  Texel sum{};
  Accumulate(&sum, SampleLevel(texture, texture.levels[lower], fetch), lower + 1 - level);
  Accumulate(&sum, SampleLevel(texture, texture.levels[lower + 1], fetch), level - lower);
  return sum;
}

}  // namespace

void Sample(abi::Bits handle, const abi::Fetch* fetch, unsigned* channels) {
  const Texture& texture = Open(handle);
  Texel texel{};
  if (fetch->dimensions > 0) {
    texel = SampleMipmap(texture, *fetch);
  } else if (fetch->layer >= 0 && fetch->layer < SizeOf(texture.levels[0])[0]) {
    texel = Read(texture, texture.levels[0], {fetch->layer, 0, 0});
  }
  for (int channel = 0; channel < 4; ++channel) {
    channels[channel] = GivesFloats(texture) ? abi::BitsAs<unsigned>(static_cast<float>(texel[channel]))
                                             : static_cast<unsigned>(static_cast<int64_t>(texel[channel]));
  }
}

void* LocateTexel(abi::Bits handle, int x, int y, int z, size_t bytes, int boundary_mode) {
  const Texture& surface = Open(handle);
  const auto step = static_cast<int64_t>(bytes);
  if (x % step != 0) {
    Abort(Status::kMisalignedAddress, "accessed %zu bytes of a surface at x = %d. x counts bytes, not texels", bytes,
          x);
  }
  Position size = SizeOf(surface.levels[0]), at = {x / step, y, z};
  size[0] = size[0] * surface.channels * ChannelBytes(surface.format) / step;
  for (int axis = 0; axis < 3; ++axis) {
    if (at[axis] >= 0 && at[axis] < size[axis]) continue;
    if (boundary_mode == kZero) return nullptr;
    if (boundary_mode != kClampToEdge || size[axis] == 0) {
      Abort(Status::kIllegalAddress, "accessed a surface outside its bounds, at byte %d, row %d, slice %d", x, y, z);
    }
    at[axis] = std::clamp<int64_t>(at[axis], 0, size[axis] - 1);
  }
  return Row(surface.levels[0], at[1], at[2]) + at[0] * step;
}

}  // namespace cuda_sim::executor
