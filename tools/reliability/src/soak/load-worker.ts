import { workerData } from "node:worker_threads";
import { runLoad } from "./load.js";

await runLoad(workerData);
