// This project's side of the benchmark. ../peer.ts describes the requests and replies.
import { createInterface } from "node:readline";
import type { Reply, Request } from "../peer.js";
import { compileWork } from "./compiles.js";
import { copyWork } from "./copies.js";
import { withCpuProfile } from "./cpu-profile.js";
import { launchWork } from "./launches.js";
import { responsivenessWork } from "./responsiveness.js";

const works = { ...launchWork, ...copyWork, ...compileWork, ...responsivenessWork };

async function run(request: Request): Promise<Reply> {
  const outcome = await works[request.work](request);
  return typeof outcome === "number" ? { value: outcome } : outcome;
}

async function answer(line: string): Promise<Reply> {
  const [work, bytes, count, mode] = line.split(" ");
  const request = { work, bytes: Number(bytes), count: Number(count), mode } as Request;
  if (request.mode !== "profile") return run(request);
  const [{ value }, details] = await withCpuProfile(() => run(request));
  return { value, details };
}

console.log(JSON.stringify({ version: `Node ${process.versions.node}` }));
for await (const line of createInterface({ input: process.stdin })) {
  const reply = await answer(line).catch((error) => ({ error: String(error) }));
  // As the peers free their arrays: outside the timed part, and before the next peer's turn.
  if (line.startsWith("toArray")) globalThis.gc?.();
  console.log(JSON.stringify(reply));
}
