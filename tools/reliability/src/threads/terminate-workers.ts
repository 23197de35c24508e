// node terminate-workers.js <main|worker> <count> <state>...
// With "worker", the main thread never loads the addon, and for a while no thread has it loaded.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { terminateGroup } from "./terminate-group.js";
import type { State } from "./victim.js";

const [overseenFrom, count, ...wanted] = process.argv.slice(2);
const states = Array.from({ length: Number(count) }, (_, i) => wanted[i % wanted.length] as State);

if (overseenFrom === "main") {
  await (await import("./overseer.js")).oversee(states);
} else {
  await terminateGroup(wanted as State[]);
  await once(new Worker(new URL("overseer.js", import.meta.url), { workerData: states }), "exit");
}
