import { readFileSync } from "node:fs";
import { Context, loadModule } from "cuda-memory";
import type { Reply, Request } from "../peer.js";

export type Work = (request: Request) => number | Reply | Promise<number | Reply>;

export const mostBytes = Number(process.argv[3]);
export const { stream } = Context.default();
export const kernels = loadModule(readFileSync(process.argv[2]));

export function expectResult(right: boolean, otherwise: string): void {
  if (!right) throw new Error(`wrong result: ${otherwise}`);
}

/** Times `loop`, which repeats an operation `count` times by itself, and gives the nanoseconds for each. */
export async function nanoseconds(count: number, loop: (count: number) => unknown): Promise<number> {
  const start = performance.now();
  const pending = loop(count);
  if (pending) await pending;
  return ((performance.now() - start) * 1e6) / count;
}
