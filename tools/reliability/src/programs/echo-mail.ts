import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Mail, Parcel } from "./parcel.js";

/** Mail to a Worker that answers each parcel. The answers are received in order, so a program is repeatable. */
export async function startEchoMail(): Promise<Mail & { close(): Promise<unknown> }> {
  const worker = new Worker(new URL("echo-worker.js", import.meta.url));
  await once(worker, "message");
  const answers: Promise<Parcel | Error>[] = [];
  const resolvers = new Map<number, (answer: Parcel | Error) => void>();
  let lastId = 0;
  worker.on("message", ([id, answer]: [number, Parcel | Error]) => {
    resolvers.get(id)?.(answer);
    resolvers.delete(id);
  });
  return {
    send(parcel) {
      answers.push(new Promise((resolve) => resolvers.set(++lastId, resolve)));
      worker.postMessage([lastId, parcel]);
    },
    receive: () => answers.shift()?.then((answer) => (answer instanceof Error ? Promise.reject(answer) : answer)),
    close: () => worker.terminate(),
  };
}
