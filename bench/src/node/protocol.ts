// A peer's side of the requests and replies that ../peer.ts describes.
import { createInterface } from "node:readline";
import type { Reply, Request } from "../peer.js";

export async function answerRequests(answer: (request: Request) => Promise<Reply>): Promise<void> {
  console.log(JSON.stringify({ version: `Node ${process.versions.node}` }));
  for await (const line of createInterface({ input: process.stdin })) {
    const [work, bytes, count, mode] = line.split(" ");
    const request = { work, bytes: Number(bytes), count: Number(count), mode } as Request;
    console.log(JSON.stringify(await answer(request).catch((error) => ({ error: String(error) }))));
  }
}

export function expectResult(right: boolean, otherwise: string): void {
  if (!right) throw new Error(`wrong result: ${otherwise}`);
}
