/// <reference lib="esnext.disposable" preserve="true" />
export { MissingLibraryError, MissingSymbolError } from "cuda-sys";
export {
  CudaArray,
  type MemoryRequirements,
  MipmappedArray,
  type MipmappedArrayOptions,
  TexelStorage,
} from "./array.js";
export { ArrayFormat, type ArrayOptions } from "./array-shape.js";
export type { CheckedEnum } from "./checked-enum.js";
export type { CompileOptions } from "./compiler/compile.js";
export { CompileError, type Diagnostic } from "./compiler/compile-error.js";
export type { DeclaredArguments, HandleArgument, KernelArguments, PointerArgument } from "./compiler/source-types.js";
export { Context } from "./context.js";
export { type FileOptions, memoryFromFile, memoryFromFileSync } from "./copy/file.js";
export type { HostData } from "./copy/host-bytes.js";
export {
  download,
  downloadAsync,
  type MemcpyOptions,
  memcpy,
  memcpyAsync,
  memcpyKind,
  type TransferOptions,
} from "./copy/memcpy.js";
export { type Memcpy3DOptions, memcpy3D, memcpy3DAsync, type RegionLike } from "./copy/memcpy-3d.js";
export { type MemsetOptions, memset } from "./copy/memset.js";
export type { Region } from "./copy/region.js";
export { trim } from "./core/reclaim.js";
export { type LiveResource, Resource, type ResourceKind } from "./core/resource.js";
export { type MemoryKind, type MemoryStats, memoryStats } from "./core/statistics.js";
export { Device, driverVersion } from "./device.js";
export * from "./enums.js";
export { CudaError, type CudaErrorCode, DisposedError } from "./errors.js";
export { CudaEvent, type WaitOptions } from "./event.js";
export { Graph } from "./graph.js";
export type { DeclaredType } from "./kernel/declared-type.js";
export type { Image } from "./kernel/image.js";
export { Kernel, type Occupancy } from "./kernel/kernel.js";
export type { CommonLaunchOptions, Extent, LaunchOptions } from "./kernel/launch-shape.js";
export { Module } from "./kernel/module.js";
export {
  type FieldType,
  PackedStruct,
  type StructFields,
  type StructInput,
  type StructOutput,
  StructType,
  struct,
} from "./kernel/struct.js";
export { AddressRange, MappedMemory } from "./memory/address-range.js";
export { type AllocateOptions, allocate, type MemoryOfKind } from "./memory/by-kind.js";
export { DeviceMemory } from "./memory/device-memory.js";
export { HostMemory, PinnedMemory } from "./memory/host-memory.js";
export { type Advice, type AdviceArguments, ManagedMemory, type MemoryLocation } from "./memory/managed-memory.js";
export { type BorrowOptions, Memory } from "./memory/memory.js";
export { type MemoryLike, memoryOf } from "./memory/memory-like.js";
export { PhysicalMemory } from "./memory/physical.js";
export { MemoryPool } from "./memory/pool.js";
export type { Operand, Operands } from "./operands.js";
export { type Own, scope } from "./scope.js";
export { Stream } from "./stream.js";
export { ArrayAccessor, Surface, Texture, type TextureOptions } from "./texture.js";
export {
  type ArrayOf,
  ELEMENT_TYPES,
  type ElementType,
  elementSize,
  type NewArrayOf,
  type ScalarOf,
} from "./values/element-type.js";
export { decode, encode, type HalfType } from "./values/half.js";
export type { VectorType } from "./values/vector.js";
