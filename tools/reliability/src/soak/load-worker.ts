import { parentPort, workerData } from "node:worker_threads";
import { runLoad } from "./load.js";

parentPort?.postMessage("imported");
await runLoad(workerData);
