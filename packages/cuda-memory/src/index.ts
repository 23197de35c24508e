/// <reference lib="esnext.disposable" preserve="true" />
export * from "cuda-safe";
export type { BufferClass, BufferOfKind, OptionsFor } from "./buffer-kind.js";
export type { BufferTicket } from "./buffer-ticket.js";
export { type CompileOnOptions, compile, compileFile, compileFileSync, compileSync, loadModule } from "./compile.js";
export { copy, copyKind, copySync, type SourceFor } from "./copy.js";
export { DeviceBuffer, PitchedBuffer } from "./device-buffer.js";
export type { Float16ArrayLike, HostArray, TypeOfArray, Values } from "./host-array.js";
export { HostBuffer, ManagedBuffer, PinnedBuffer } from "./host-buffer.js";
export type { FromOptions } from "./initial-contents.js";
export type { BufferLike, BufferOf, CopyArgument, CopyOperand } from "./operand.js";
export * from "./pitched-copy.js";
export { type OffsetOptions, TypedBuffer } from "./typed-buffer.js";
