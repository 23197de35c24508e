import { isMainThread } from "node:worker_threads";
import { configure, environment } from "./environment.js";

// A Worker's process.env is a copy that the driver library cannot see, so its settings are handed over.
configure(process.env.CUDA_SIM ?? "", !isMainThread);
Object.assign(process.env, environment());
