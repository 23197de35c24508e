export * from "./controls.js";
export { environment, isActive, type Settings } from "./environment.js";
