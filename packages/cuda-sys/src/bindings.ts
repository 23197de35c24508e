// All that the generated entry points use.
export * from "./call/arguments.js";
export * from "./call/results.js";
export * from "./enumeration.js";
export { type Callback, type CallbackType, callbackCodec, callbackType } from "./host/callbacks.js";
export * from "./memory/codecs.js";
export { type Pointer, snapshot, type Target } from "./memory/pointer.js";
export type { Handle } from "./memory/scalars.js";
export * from "./memory/struct.js";
export { Bindings } from "./symbols.js";
