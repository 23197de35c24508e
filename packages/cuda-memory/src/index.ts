export * from "cuda-safe";
export { type CompileOnOptions, compile, compileFile, compileFileSync, compileSync, loadModule } from "./compile.js";
export { copy, copyKind, copySync, type SourceFor } from "./copy.js";
export { DeviceBuffer, PitchedBuffer } from "./device-buffer.js";
export type { Float16ArrayLike, HostArray, TypeOfArray, Values } from "./host-array.js";
export { HostBuffer, ManagedBuffer, PinnedBuffer } from "./host-buffer.js";
export type { BufferOf, CopyOperand } from "./operand.js";
export {
  type Copy2DOptions,
  type Copy3DOptions,
  copy2D,
  copy2DSync,
  copy3D,
  copy3DSync,
  type Placed2D,
  type Placed3D,
  type Side2D,
  type Side3D,
} from "./pitched-copy.js";
export {
  type BufferClass,
  type BufferOfKind,
  type FromOptions,
  type OffsetOptions,
  type OptionsFor,
  TypedBuffer,
} from "./typed-buffer.js";
