/// <reference lib="esnext.disposable" preserve="true" />
export type { Data } from "./calls/operand.js";
export type { ReduceOp } from "./calls/reductions.js";
export {
  Communicator,
  type QueueOptions,
  type ReduceOptions,
  type ResultOptions,
  type RootOptions,
  type SplitOptions,
} from "./communicator.js";
export type { EnvironmentOptions } from "./launchers/index.js";
export { CommunicatorError, type FailureReason } from "./lifetime/errors.js";
export type { JoinOptions, LimitOptions } from "./lifetime/join.js";
export { grouped } from "./queuing/group.js";
