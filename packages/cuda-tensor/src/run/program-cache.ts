// The programs of one context, kept for the next formula with the same signature.

import type { Context } from "cuda-memory";
import type { Request } from "../plan/fusion.js";
import { makePlan } from "../plan/plan.js";
import { kernelsOf } from "./kernel-cache.js";
import { Program } from "./program.js";
import { currentSignature, isCurrentSignature, sign } from "./signature.js";

const MOST_PROGRAMS = 1024;
/** The most that the signatures of all kept programs may add up to, which bounds their memory. */
const MOST_NUMBERS = 2 ** 19;

class ProgramCache {
  readonly #programs = new Map<number, Program>();
  readonly #multiprocessors: number;
  #numbers = 0;

  constructor(private readonly context: Context) {
    this.#multiprocessors = context.device.attribute("multiprocessorCount");
  }

  get(request: Request): Program {
    const hash = sign(request);
    const known = this.#programs.get(hash);
    if (known !== undefined && isCurrentSignature(known.signature)) return known;
    const program = new Program(currentSignature(), kernelsOf(this.context), makePlan(request, this.#multiprocessors));
    this.#forget(hash);
    this.#programs.set(hash, program);
    this.#numbers += program.signature.length;
    for (const oldest of this.#programs.keys()) {
      if (this.#programs.size <= MOST_PROGRAMS && this.#numbers <= MOST_NUMBERS) break;
      this.#forget(oldest);
    }
    return program;
  }

  #forget(hash: number): void {
    this.#numbers -= this.#programs.get(hash)?.signature.length ?? 0;
    this.#programs.delete(hash);
  }
}

const caches = new WeakMap<Context, ProgramCache>();

/** The request's nodes must be from the latest walk. */
export function programFor(context: Context, request: Request): Program {
  let cache = caches.get(context);
  if (cache === undefined) {
    cache = new ProgramCache(context);
    caches.set(context, cache);
  }
  return cache.get(request);
}
