import type { ChildPeer, Peer, Reply, Request, ResultSample } from "../peer.js";

/** For a request that compiles, and for any other. */
const PATIENCE_MS = { verify: 40_000, time: 15_000, profile: 15_000 };

export interface CheckedPeerOptions {
  start(): ChildPeer;
  /** Throws if the result is wrong. */
  check(work: string, result: ResultSample | undefined): void;
  /** Whether any error replaces the process, as a fault would fail all its later work. */
  restartAfterError: boolean;
}

/** Times only work whose result has been checked. A process that hangs or dies is replaced for the next work. */
export class CheckedPeer implements Peer {
  readonly version: Promise<string>;
  readonly #options: CheckedPeerOptions;
  readonly #verified = new Map<string, Promise<unknown>>();
  #process: ChildPeer | undefined;

  constructor(options: CheckedPeerOptions) {
    this.#options = options;
    this.#process = options.start();
    this.version = this.#process.version;
  }

  /** Compiles, runs and checks `work` once, and remembers the outcome. */
  verify(work: string): Promise<unknown> {
    const outcome = this.#verified.get(work) ?? this.#askAndCheck({ work, bytes: 0, count: 1, mode: "verify" });
    this.#verified.set(work, outcome);
    return outcome;
  }

  /** Makes every request for `work` fail, unless it has been verified. */
  leaveOut(work: string, reason: string): void {
    if (this.#verified.has(work)) return;
    const outcome = Promise.reject(new Error(reason));
    outcome.catch(() => {});
    this.#verified.set(work, outcome);
  }

  async ask(request: Request): Promise<Reply> {
    const form = request.work.split(":")[1];
    if (form === "first") return this.#askAndCheck({ ...request, mode: "verify" });
    if (form === "compiles" || form === "kernels") return this.#send({ ...request, mode: "verify" });
    await this.verify(request.work);
    return this.#send({ ...request, mode: "time" });
  }

  stop(): void {
    this.#process?.stop();
    this.#process = undefined;
  }

  async #askAndCheck(request: Request): Promise<Reply> {
    const reply = await this.#send(request);
    this.#options.check(request.work, reply.result);
    return reply;
  }

  async #send(request: Request): Promise<Reply> {
    this.#process ??= this.#options.start();
    const current = this.#process;
    try {
      return await current.ask(request, PATIENCE_MS[request.mode]);
    } catch (error) {
      if (current.ended || this.#options.restartAfterError) this.stop();
      throw error;
    }
  }
}
