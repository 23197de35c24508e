export * from "./backend.js";
export * from "./run-script.js";
