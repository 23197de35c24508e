#include "texture.h"

#include <deque>

#include "handles.h"

namespace cuda_sim::driver {
namespace {

constexpr size_t kQuarantinedTextures = 256;

void AddArrayLevel(TextureObject& object, const Array& array) {
  executor::Texture& texture = object.texture;
  texture.format = array.description.Format;
  texture.channels = array.description.NumChannels;
  texture.levels[texture.level_count++] = {array.bytes(),  array.description.Width, array.rows(),
                                           array.slices(), array.row_bytes(),       array.row_bytes() * array.rows()};
  object.memory = array.storage->region;
}

void AddLinearLevel(TextureObject& object, CUdeviceptr address, CUarray_format format, unsigned channels, size_t width,
                    size_t height, size_t pitch) {
  Require(address % kAllocationAlignment == 0 && FindAllocation(address));
  object.memory = FindAllocation(address)->region;
  object.texture.format = format;
  object.texture.channels = channels;
  object.texture.levels[object.texture.level_count++] = {reinterpret_cast<void*>(address), width, height, 1, pitch, 0};
}

std::shared_ptr<TextureObject> ObjectOver(const CUDA_RESOURCE_DESC* resource) {
  auto object = std::make_shared<TextureObject>();
  object->context = &CurrentContext();
  object->resource = Out(resource);
  object->texture.level_count = 0;
  Require(resource->flags == 0);
  switch (resource->resType) {
    case CU_RESOURCE_TYPE_ARRAY:
      Require(resource->res.array.hArray);
      AddArrayLevel(*object, *GetArray(resource->res.array.hArray));
      break;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      for (CUarray level : Handles<MipmappedArray>::Get(resource->res.mipmap.hMipmappedArray)->levels) {
        AddArrayLevel(*object, *GetArray(level));
      }
      break;
    case CU_RESOURCE_TYPE_LINEAR: {
      auto [address, format, channels, size] = resource->res.linear;
      size_t width = size / ElementBytes(format, channels);
      Require(width <= 1 << 28);
      AddLinearLevel(*object, address, format, channels, width, 1, size);
      break;
    }
    case CU_RESOURCE_TYPE_PITCH2D: {
      auto [address, format, channels, width, height, pitch] = resource->res.pitch2D;
      Require(width > 0 && width <= 131072 && height <= 65000 && pitch <= 2097120);
      Require(pitch % 32 == 0 && ElementBytes(format, channels) > 0);
      AddLinearLevel(*object, address, format, channels, width, height, pitch);
      break;
    }
    default:
      Fail(CUDA_ERROR_INVALID_VALUE);
  }
  return object;
}

void SetSampling(TextureObject& object, const CUDA_TEXTURE_DESC& description) {
  executor::Texture& texture = object.texture;
  object.description = description;
  std::ranges::copy(description.addressMode, texture.address_mode);
  std::ranges::copy(description.borderColor, texture.border_color);
  texture.filter_mode = description.filterMode;
  texture.flags = description.flags;
  texture.mipmap_filter_mode = description.mipmapFilterMode;
  texture.mipmap_level_bias = description.mipmapLevelBias;
  texture.min_mipmap_level_clamp = description.minMipmapLevelClamp;
  texture.max_mipmap_level_clamp = description.maxMipmapLevelClamp;
  Require(texture.flags < 2 * CU_TRSF_SEAMLESS_CUBEMAP);
  Require(std::ranges::max(texture.address_mode) <= CU_TR_ADDRESS_MODE_BORDER);
  Require(std::max(texture.filter_mode, texture.mipmap_filter_mode) <= CU_TR_FILTER_MODE_LINEAR);
}

uint64_t RegisterObject(const std::shared_ptr<TextureObject>& object) {
  object->lifetime = Region::Borrow(&object->texture, sizeof object->texture, object);
  return Handles<TextureObject>::Add<uint64_t>(object, reinterpret_cast<uint64_t>(&object->texture));
}

std::shared_ptr<TextureObject> GetTextureObject(uint64_t handle, bool is_surface) {
  CurrentContext();
  auto object = Handles<TextureObject>::Get(handle, CUDA_ERROR_INVALID_VALUE);
  Require(object->is_surface == is_surface);
  return object;
}

}  // namespace

void DestroyTextureObject(uint64_t handle) {
  auto object = Handles<TextureObject>::Get(handle);
  if (!object->lifetime->in_use()) object->texture.state = 0;
  std::exchange(object->lifetime, nullptr)->Retire();
  object->memory = nullptr;
  Handles<TextureObject>::Remove(handle);
  // Kept a while, so that a kernel with the stale handle finds it marked rather than reused.
  auto& quarantine = Immortal<std::deque<std::shared_ptr<TextureObject>>>();
  quarantine.push_back(object);
  if (quarantine.size() > kQuarantinedTextures) quarantine.pop_front();
}

}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuTexObjectCreate(CUtexObject* handle, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* description, const CUDA_RESOURCE_VIEW_DESC* view) {
  return Call([&] {
    auto object = ObjectOver(resource);
    Require(handle);
    if (view) Refuse("resource views");
    SetSampling(*object, Out(description));
    *handle = RegisterObject(object);
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* handle, const CUDA_RESOURCE_DESC* resource) {
  return Call([&] {
    auto object = ObjectOver(resource);
    Require(handle && resource->resType == CU_RESOURCE_TYPE_ARRAY);
    object->is_surface = true;
    *handle = RegisterObject(object);
  });
}

CUresult cuTexObjectDestroy(CUtexObject handle) {
  return Call([&] {
    if (handle && GetTextureObject(handle, false)) DestroyTextureObject(handle);
  });
}

CUresult cuSurfObjectDestroy(CUsurfObject handle) {
  return Call([&] {
    if (handle && GetTextureObject(handle, true)) DestroyTextureObject(handle);
  });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject handle) {
  return Call([&] { Out(resource) = GetTextureObject(handle, false)->resource; });
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* description, CUtexObject handle) {
  return Call([&] { Out(description) = GetTextureObject(handle, false)->description; });
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject handle) {
  return Call([&] { Out(resource) = GetTextureObject(handle, true)->resource; });
}
