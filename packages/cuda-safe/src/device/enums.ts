// Each is derived from cuda-sys's enum, so the two cannot drift apart.

import {
  CUaddress_mode,
  CUdevice_attribute,
  CUfilter_mode,
  CUfunc_cache,
  CUfunction_attribute,
  CUlimit,
  CUmem_advise,
  CUmemAccess_flags,
} from "cuda-sys/driver";
import type * as runtime from "cuda-sys/runtime";
import { type CheckedEnum, checkedEnum, type NamesOf } from "../values/checked-enum.js";

// Loading the runtime's bindings for these two would slow the import. Their types hold every name and value.
const cudaMemcpyKind: typeof runtime.cudaMemcpyKind = {
  cudaMemcpyHostToHost: 0,
  cudaMemcpyHostToDevice: 1,
  cudaMemcpyDeviceToHost: 2,
  cudaMemcpyDeviceToDevice: 3,
  cudaMemcpyDefault: 4,
};
const cudaTextureReadMode: typeof runtime.cudaTextureReadMode = {
  cudaReadModeElementType: 0,
  cudaReadModeNormalizedFloat: 1,
};

export type MemAdvise = NamesOf<typeof CUmem_advise, "CU_MEM_ADVISE_">;
export const MemAdvise: CheckedEnum<MemAdvise> = checkedEnum("MemAdvise", CUmem_advise, "CU_MEM_ADVISE_");

export type MemcpyKind = NamesOf<typeof runtime.cudaMemcpyKind, "cudaMemcpy">;
export const MemcpyKind: CheckedEnum<MemcpyKind> = checkedEnum("MemcpyKind", cudaMemcpyKind, "cudaMemcpy");

export type Limit = NamesOf<typeof CUlimit, "CU_LIMIT_">;
export const Limit: CheckedEnum<Limit> = checkedEnum("Limit", CUlimit, "CU_LIMIT_");

export type DeviceAttribute = NamesOf<typeof CUdevice_attribute, "CU_DEVICE_ATTRIBUTE_">;
export const DeviceAttribute: CheckedEnum<DeviceAttribute> = checkedEnum(
  "DeviceAttribute",
  CUdevice_attribute,
  "CU_DEVICE_ATTRIBUTE_",
);

export type KernelAttribute = NamesOf<typeof CUfunction_attribute, "CU_FUNC_ATTRIBUTE_">;
export const KernelAttribute: CheckedEnum<KernelAttribute> = checkedEnum(
  "KernelAttribute",
  CUfunction_attribute,
  "CU_FUNC_ATTRIBUTE_",
);

export type CachePreference = NamesOf<typeof CUfunc_cache, "CU_FUNC_CACHE_PREFER_">;
export const CachePreference: CheckedEnum<CachePreference> = checkedEnum(
  "CachePreference",
  CUfunc_cache,
  "CU_FUNC_CACHE_PREFER_",
);

export type AddressMode = NamesOf<typeof CUaddress_mode, "CU_TR_ADDRESS_MODE_">;
export const AddressMode: CheckedEnum<AddressMode> = checkedEnum("AddressMode", CUaddress_mode, "CU_TR_ADDRESS_MODE_");

export type FilterMode = NamesOf<typeof CUfilter_mode, "CU_TR_FILTER_MODE_">;
export const FilterMode: CheckedEnum<FilterMode> = checkedEnum("FilterMode", CUfilter_mode, "CU_TR_FILTER_MODE_");

export type ReadMode = NamesOf<typeof runtime.cudaTextureReadMode, "cudaReadMode">;
export const ReadMode: CheckedEnum<ReadMode> = checkedEnum("ReadMode", cudaTextureReadMode, "cudaReadMode");

export type MemoryAccess = NamesOf<typeof CUmemAccess_flags, "CU_MEM_ACCESS_FLAGS_PROT_">;
export const MemoryAccess: CheckedEnum<MemoryAccess> = checkedEnum(
  "MemoryAccess",
  CUmemAccess_flags,
  "CU_MEM_ACCESS_FLAGS_PROT_",
);
