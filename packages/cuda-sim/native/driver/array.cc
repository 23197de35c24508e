#include "array.h"

#include <bit>
#include <span>

#include "capture.h"
#include "handles.h"

namespace cuda_sim::driver {
namespace {

constexpr size_t kTileBytes = 1 << 16;

bool HasLayers(const CUDA_ARRAY3D_DESCRIPTOR& description) {
  return description.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP);
}

void CheckArrayShape(const CUDA_ARRAY3D_DESCRIPTOR& description, bool mipmapped) {
  auto [width, height, depth, format, channels, flags] = description;
  constexpr unsigned kUnmodelled = CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEPTH_TEXTURE | CUDA_ARRAY3D_COLOR_ATTACHMENT |
                                   CUDA_ARRAY3D_VIDEO_ENCODE_DECODE;
  Require(width > 0 && flags < 2 * CUDA_ARRAY3D_VIDEO_ENCODE_DECODE);
  if (flags & kUnmodelled) Refuse("sparse, depth, colour attachment and video arrays");
  if (flags & CUDA_ARRAY3D_TEXTURE_GATHER) Require(height > 0 && depth == 0 && width <= 32768 && height <= 32768);
  if (flags & CUDA_ARRAY3D_CUBEMAP) {
    Require(width == height && (flags & CUDA_ARRAY3D_LAYERED ? depth % 6 == 0 : depth == 6));
    Require(width <= 32768 && depth > 0 && depth <= 2046 * 6);
  } else if (flags & CUDA_ARRAY3D_LAYERED) {
    Require(width <= 32768 && height <= 32768 && depth > 0 && depth <= 2048);
  } else if (depth > 0) {
    Require(height > 0 &&
            (std::max({width, height, depth}) <= 16384 || (std::max(width, height) <= 8192 && depth <= 32768)));
  } else {
    Require(mipmapped ? std::max(width, height) <= 32768 : width <= 131072 && height <= 65536);
  }
  if ((flags & CUDA_ARRAY3D_SURFACE_LDST) && !HasLayers(description)) {
    Require(depth > 0 ? depth <= 16384 : height > 0 || width <= 32768);
  }
}

// Texels lie in groups of 64 bytes by 8 rows, and those in blocks that are no larger than the level needs.
// Each layer holds all its levels, and starts on a block of the first.
size_t TiledBytes(const std::vector<Array>& levels) {
  const CUDA_ARRAY3D_DESCRIPTOR& description = levels[0].description;
  const bool volume = description.Depth > 0 && !HasLayers(description);
  auto block_rows = [&](const Array& level) {
    return std::clamp<size_t>(std::bit_ceil(level.rows()), 8, volume ? 8 : 128);
  };
  size_t layer_bytes = 0;
  for (const Array& level : levels) {
    size_t slices = volume ? RoundUp(level.slices(), std::min<size_t>(std::bit_ceil(level.slices()), 16)) : 1;
    layer_bytes += RoundUp(level.row_bytes(), 64) * RoundUp(level.rows(), block_rows(level)) * slices;
  }
  return HasLayers(description) ? RoundUp(layer_bytes, 64 * block_rows(levels[0])) * description.Depth : layer_bytes;
}

std::vector<CUarray> CreateLevels(Context& context, CUDA_ARRAY3D_DESCRIPTOR description, size_t count, bool mipmapped) {
  size_t element_bytes = ElementBytes(description.Format, description.NumChannels);
  CheckArrayShape(description, mipmapped);
  ForbidDuringCapture();
  size_t longest = std::max({description.Width, description.Height, HasLayers(description) ? 0 : description.Depth});
  count = std::clamp<size_t>(count, 1, std::bit_width(longest));

  auto storage = std::make_shared<ArrayStorage>();
  std::vector<Array> levels;
  size_t linear_bytes = 0;
  auto halve = [](size_t& extent) { extent = extent > 1 ? extent / 2 : extent; };
  while (levels.size() < count) {
    Array& level = levels.emplace_back(Array{&context, description, element_bytes, storage, linear_bytes, mipmapped});
    linear_bytes += RoundUp(level.row_bytes() * level.rows() * level.slices(), 16);
    halve(description.Width);
    halve(description.Height);
    if (!HasLayers(description)) halve(description.Depth);
  }
  const size_t tiled_bytes = TiledBytes(levels);
  storage->required_bytes = RoundUp(tiled_bytes, kTileBytes);
  if (description.Flags & CUDA_ARRAY3D_DEFERRED_MAPPING) {
    storage->region = Region::Reserve(linear_bytes);
    storage->region->usable = false;
  } else {
    storage->charge = std::make_shared<Charge>(*context.device, tiled_bytes);
    storage->region = Region::Allocate(linear_bytes);
    storage->region->Fill(storage->region->begin(), linear_bytes, kPoison);
  }
  std::vector<CUarray> handles;
  for (Array& level : levels) handles.push_back(Handles<Array>::Add<CUarray>(std::make_shared<Array>(level)));
  return handles;
}

void DestroyLevels(const std::vector<CUarray>& levels) {
  auto first = GetArray(levels[0]);
  ForbidDuringCapture();
  DrainExclusively(*first->context);
  for (CUarray level : levels) Handles<Array>::Remove(level);
  first->storage->region->Retire();
  first->storage->charge = nullptr;
  first->storage->tiles = nullptr;
}

std::shared_ptr<Array> FirstLevel(CUmipmappedArray handle) {
  return GetArray(Handles<MipmappedArray>::Get(handle)->levels[0]);
}

void ReadRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* requirements, const Array& array) {
  Require(array.description.Flags & CUDA_ARRAY3D_DEFERRED_MAPPING);
  Out(requirements) = {array.storage->required_bytes, kTileBytes, {}};
}

Work MappingWork(const CUarrayMapInfo& info, const Stream& stream) {
  Require(info.resourceType == CU_RESOURCE_TYPE_ARRAY || info.resourceType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY);
  auto array =
      info.resourceType == CU_RESOURCE_TYPE_ARRAY ? GetArray(info.resource.array) : FirstLevel(info.resource.mipmap);
  Require(array->description.Flags & CUDA_ARRAY3D_DEFERRED_MAPPING);
  Require(info.flags == 0 && info.deviceBitMask == 1u << stream.context->device->ordinal);
  std::shared_ptr<PhysicalMemory> tiles;
  if (info.memOperationType != CU_MEM_OPERATION_TYPE_UNMAP) {
    Require(info.memOperationType == CU_MEM_OPERATION_TYPE_MAP && info.memHandleType == CU_MEM_HANDLE_TYPE_GENERIC);
    tiles = Handles<PhysicalMemory>::Get(info.memHandle.memHandle, CUDA_ERROR_INVALID_VALUE);
    Require(tiles->is_tile_pool() && info.offset % kTileBytes == 0);
    Require(info.offset <= tiles->size && array->storage->required_bytes <= tiles->size - info.offset);
  }
  auto run = [storage = array->storage, tiles, offset = info.offset](CUresult) {
    std::lock_guard guard(Lock());
    storage->region->usable = false;
    AwaitUnused(*storage->region);
    storage->tiles = tiles;
    storage->region->Unmap();
    try {
      if (tiles) storage->region->Map(tiles->pages, offset, Access::kReadWrite);
    } catch (const Failure& failure) {
      return failure.code;
    }
    storage->region->usable = tiles != nullptr;
    return CUDA_SUCCESS;
  };
  return {WorkKind::kHousekeeping, run};
}

}  // namespace

size_t ElementBytes(CUarray_format format, unsigned channels) {
  Require(channels == 1 || channels == 2 || channels == 4);
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
      return channels;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
      return 2 * channels;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
      return 4 * channels;
    default:
      Require(format >= CU_AD_FORMAT_UNORM_INT_101010_2 && format <= CU_AD_FORMAT_SNORM_INT16X4);
      Refuse("normalized, block-compressed and video formats");
  }
}

std::shared_ptr<Array> GetArray(CUarray handle) {
  auto array = Handles<Array>::Get(handle);
  array->context->device->CheckHealthy();
  return array;
}

}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuArrayCreate(CUarray* handle, const CUDA_ARRAY_DESCRIPTOR* description) {
  return Call([&] {
    Context& context = CurrentContext();
    Require(handle && description);
    auto [width, height, format, channels] = *description;
    *handle = CreateLevels(context, {width, height, 0, format, channels, 0}, 1, false)[0];
  });
}

CUresult cuArray3DCreate(CUarray* handle, const CUDA_ARRAY3D_DESCRIPTOR* description) {
  return Call([&] {
    Context& context = CurrentContext();
    Require(handle && description);
    *handle = CreateLevels(context, *description, 1, false)[0];
  });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* description, CUarray handle) {
  return Call([&] {
    auto [width, height, depth, format, channels, flags] = GetArray(handle)->description;
    Out(description) = {width, height, format, channels};
  });
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* description, CUarray handle) {
  return Call([&] { Out(description) = GetArray(handle)->description; });
}

CUresult cuArrayDestroy(CUarray handle) {
  return Call([&] {
    // A level belongs to its mipmapped array.
    if (!GetArray(handle)->is_level) DestroyLevels({handle});
  });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* handle, const CUDA_ARRAY3D_DESCRIPTOR* description, unsigned levels) {
  return Call([&] {
    Context& context = CurrentContext();
    Require(handle && description);
    auto array =
        std::make_shared<MipmappedArray>(MipmappedArray{&context, CreateLevels(context, *description, levels, true)});
    *handle = Handles<MipmappedArray>::Add<CUmipmappedArray>(array);
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray handle, unsigned level) {
  return Call([&] {
    const std::vector<CUarray>& levels = Handles<MipmappedArray>::Get(handle)->levels;
    Require(level < levels.size());
    Out(array) = levels[level];
  });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray handle) {
  return Call([&] {
    DestroyLevels(Handles<MipmappedArray>::Get(handle)->levels);
    Handles<MipmappedArray>::Remove(handle);
  });
}

CUresult cuArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* requirements, CUarray array, CUdevice) {
  return Call([&] { ReadRequirements(requirements, *GetArray(array)); });
}

CUresult cuMipmappedArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* requirements, CUmipmappedArray array,
                                               CUdevice) {
  return Call([&] { ReadRequirements(requirements, *FirstLevel(array)); });
}

CUresult cuMemMapArrayAsync(CUarrayMapInfo* infos, unsigned count, CUstream handle) {
  return Call([&] {
    StreamPointer stream = GetStream(handle);
    Require(infos && count > 0);
    ForbidCapturing(*stream);
    std::vector<Work> mappings;
    for (const CUarrayMapInfo& info : std::span(infos, count)) mappings.push_back(MappingWork(info, *stream));
    for (Work& mapping : mappings) Enqueue(*stream, std::move(mapping));
  });
}
