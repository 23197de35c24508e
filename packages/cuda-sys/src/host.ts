export { sharedInThread } from "./addon.js";
export { addressOf, bytesOf, readString } from "./host/addresses.js";
export { type Callback, type CallbackType, callback, type Notification, notification } from "./host/callbacks.js";
export { PreparedLaunch } from "./host/launches.js";
export * from "./host/native-threads.js";
export { callOnThread } from "./host/thread-call.js";
