/// <reference lib="esnext.disposable" preserve="true" />
export { MissingLibraryError, MissingSymbolError } from "cuda-sys";
export type { CompileOptions } from "./compiler/compile.js";
export { CompileError, type Diagnostic } from "./compiler/compile-error.js";
export {
  type CompiledImage,
  type CompileImageOptions,
  compileImage,
  compileImageSync,
} from "./compiler/compile-image.js";
export type { Image } from "./compiler/image.js";
export { repeatWhile, runIf } from "./conditional/conditionals.js";
export { Context } from "./context/context.js";
export { type FileOptions, memoryFromFile, memoryFromFileSync } from "./copy/file.js";
export { type FromStreamOptions, memoryFromStream, type StreamSource } from "./copy/from-stream.js";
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
export { memoryToFile, memoryToFileSync, type SaveOptions } from "./copy/to-file.js";
export { memoryToStream } from "./copy/to-stream.js";
export { Device, driverVersion } from "./device/device.js";
export * from "./device/enums.js";
export { CudaError, type CudaErrorCode, DisposedError } from "./device/errors.js";
export { Graph } from "./graph/graph.js";
export type { DeclaredType } from "./kernel/declared-type.js";
export { Kernel } from "./kernel/kernel.js";
export type { CommonLaunchOptions, Extent, LaunchOptions } from "./kernel/launch-shape.js";
export { Module } from "./kernel/module.js";
export type { Occupancy } from "./kernel/occupancy.js";
export { PackedStruct } from "./kernel/packed-struct.js";
export type { DeclaredArguments, HandleArgument, KernelArguments, PointerArgument } from "./kernel/source-types.js";
export { StructType, struct } from "./kernel/struct.js";
export type { FieldType, StructFields, StructInput, StructOutput } from "./kernel/struct-fields.js";
export { type TensorMapOptions, tensorMap } from "./kernel/tensor-map.js";
export { AddressRange, MappedMemory } from "./memory/address-range.js";
export { type AllocateOptions, allocate, type MemoryOfKind } from "./memory/allocate.js";
export { DeviceMemory } from "./memory/device-memory.js";
export { HostMemory, PinnedMemory } from "./memory/host-memory.js";
export { type Advice, type AdviceArguments, ManagedMemory, type MemoryLocation } from "./memory/managed-memory.js";
export { Memory } from "./memory/memory.js";
export type { MemoryLike, MemoryOperand } from "./memory/memory-like.js";
export { PhysicalMemory } from "./memory/physical.js";
export { MemoryPool } from "./memory/pool.js";
export { trim } from "./memory/reclaim.js";
export { type BorrowOptions, ContextResource } from "./ordering/context-handle.js";
export { memoryOf, type Operand, type Operands, type StandsFor } from "./ordering/operands.js";
export type { LiveResource, ResourceKind } from "./ownership/owner-record.js";
export { Resource } from "./ownership/resource.js";
export { type MemoryKind, type MemoryStats, memoryStats } from "./ownership/statistics.js";
export { profile } from "./profiling/profile.js";
export { type ProfileRange, profileRange } from "./profiling/range.js";
export type { ProfileReport } from "./profiling/report.js";
export type { CopyTotal, KernelTotal, RangeTotal } from "./profiling/totals.js";
export type { OpenOptions } from "./sharing/open.js";
export { revokeTicket, type Ticket } from "./sharing/ticket.js";
export { CudaEvent } from "./stream/event.js";
export { Stream } from "./stream/stream.js";
export {
  CudaArray,
  MipmappedArray,
  type MipmappedArrayOptions,
  TexelStorage,
} from "./texture/array.js";
export type { MemoryRequirements } from "./texture/array-handle.js";
export { ArrayFormat, type ArrayOptions } from "./texture/array-shape.js";
export { ArrayAccessor, Surface, Texture, type TextureOptions } from "./texture/texture.js";
export type { CheckedEnum } from "./values/checked-enum.js";
export {
  type ArrayOf,
  ELEMENT_TYPES,
  type ElementType,
  elementSize,
  type NewArrayOf,
  type ScalarOf,
} from "./values/element-type.js";
export { decode, encode, type HalfType } from "./values/half.js";
export type { HostData } from "./values/host-bytes.js";
export { type Own, scope } from "./values/scope.js";
export type { VectorType } from "./values/vector.js";
export type { WaitOptions } from "./waiting/waiting.js";
