import { readFileSync } from "node:fs";
import { Context, loadModule } from "cuda-memory";
import type { Reply, Request } from "../peer.js";

export type Work = (request: Request) => number | Reply | Promise<number | Reply>;

export const mostBytes = Number(process.argv[3]);
export const { stream } = Context.default();
export const kernels = loadModule(readFileSync(process.argv[2]));
