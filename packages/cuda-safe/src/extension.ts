// `cuda-safe/extension`: what a library needs in order to build on this package and keep its promises.
// This import provides the default context.
import "./context/context.js";

export { permanentContext } from "./context/permanent-context.js";
export { type FileLoader, type FileRanges, type InputFile, type LoadOptions, loadFiles } from "./copy/load-files.js";
export { carryErrorMark } from "./copy/marks.js";
export { type FilePart, saveParts, savePartsSync } from "./copy/to-file.js";
export { check as checkDriver } from "./device/errors.js";
export { LibraryError, type LibraryFailure } from "./device/library-error.js";
export { type StatusCheck, statusCheck } from "./device/status-check.js";
export { deferRead, finishDeferredReads } from "./memory/defer-read.js";
export { type EnqueueOptions, enqueue, enqueueAll, prepareEnqueue, type RawTarget } from "./memory/enqueue.js";
export {
  addErrorMark,
  type ErrorMarkKind,
  errorMarkOf,
  expectErrorMark,
  isWholeAllocation,
  markForCopy,
} from "./memory/error-mark.js";
export { noteOverwritten, refuseFailedData } from "./memory/failed-data.js";
export { checkWritable, retainMemory } from "./memory/memory.js";
export { onTrim } from "./memory/trim-listeners.js";
export { allocateGraphState } from "./memory/unlisted.js";
export { isCapturing, isCapturingBody, refuseInCapture, rejectInsteadOfThrow } from "./ordering/capture.js";
export { defaultContext } from "./ordering/context-handle.js";
export type { PeerLink } from "./ordering/dependencies.js";
export { keepWithContext } from "./ordering/keep-with-context.js";
export { NativeResource, type NativeResourceOptions } from "./ordering/native-resource.js";
export { accessCount, bufferOf, resolveBuffer, writeCount } from "./ordering/operands.js";
export { type OpenedMemory, openMemory } from "./sharing/open.js";
export { shareMemory, type TicketContents, transferMemory } from "./sharing/send.js";
export type { TicketLabel } from "./sharing/ticket.js";
export { abortable, listenForAbort, stopListening } from "./values/abort.js";
export { type BoxLayout, checkBox } from "./values/box.js";
export { checkFlag, checkFunction, checkInteger, checkOptions, checkPath, checkSignal } from "./values/checks.js";
export { describe } from "./values/describe.js";
export { arrayConstructor, parseElementType } from "./values/element-type.js";
export { valuesOf } from "./values/half.js";
export { recordCopy, recordedHalfType } from "./values/half-arrays.js";
export { refuseElementAccess } from "./values/no-element-access.js";
export { NOT_POSTABLE } from "./values/not-postable.js";
export { scalarError, scalarWriter } from "./values/scalar.js";
export { runAwaited, runBlocking, type Steps, step } from "./values/steps.js";
export { PeerResource } from "./waiting/peer-resource.js";
