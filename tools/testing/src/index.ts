export * from "./backend.js";
export * from "./run-script.js";
export * from "./thread.js";
