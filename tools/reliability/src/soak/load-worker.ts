import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { runLoad } from "./load.js";

const port = parentPort as MessagePort;
port.postMessage("imported");
await runLoad(workerData, {
  send: (parcel) => port.postMessage(parcel),
  receive: () => receiveMessageOnPort(port)?.message,
});
