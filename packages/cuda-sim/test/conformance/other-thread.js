import { parentPort, workerData as reply } from "node:worker_threads";
import * as cu from "cuda-sys/driver";

const functions = new Map(Object.entries(cu));

parentPort.on("message", ({ name, parameters }) => {
  Atomics.store(reply, 0, functions.get(name)(...parameters));
  Atomics.notify(reply, 0);
});
