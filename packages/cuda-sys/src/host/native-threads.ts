export { adjustExternalMemory } from "./external-memory.js";
export {
  drainReleases,
  drainReleasesSync,
  hasQueuedReleases,
  PendingRelease,
  pauseReleases,
  type ReleaseOptions,
  resumeReleases,
} from "./releases.js";
export {
  FileReadError,
  preferHugePages,
  type SliceKind,
  type SliceResult,
  TransferEngine,
  writeBytes,
} from "./transfers.js";
export { arrayBufferAt, ExternalView } from "./views.js";
export { type EventWait, waitForEvent } from "./waits.js";
