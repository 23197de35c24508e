export * from "./generated/driver.js";
