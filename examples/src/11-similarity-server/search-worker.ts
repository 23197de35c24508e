// The main thread's end of one Worker.
import { Worker } from "node:worker_threads";
import type { Calls, Reply } from "./messages.js";

export class SearchWorker {
  readonly #thread = new Worker(new URL("worker.js", import.meta.url));
  readonly #pending = new Map<number, { resolve(output: unknown): void; reject(error: Error): void }>();
  #lastId = 0;
  #failure: Error | undefined;

  constructor() {
    this.#thread.on("message", ({ id, output, error }: Reply) => {
      const call = this.#pending.get(id);
      this.#pending.delete(id);
      if (error) call?.reject(error);
      else call?.resolve(output);
    });
    let cause: unknown = "it was terminated";
    this.#thread.on("error", (error) => {
      cause = error;
    });
    this.#thread.on("exit", () => {
      this.#failure = new Error(`A Worker ended: ${cause}`, { cause });
      for (const { reject } of this.#pending.values()) reject(this.#failure);
      this.#pending.clear();
    });
  }

  get running(): boolean {
    return this.#failure === undefined;
  }

  /** Rejects if the Worker ends before it has answered. */
  call<Name extends keyof Calls>(name: Name, input: Parameters<Calls[Name]>[0]): ReturnType<Calls[Name]> {
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      this.#thread.postMessage({ id: ++this.#lastId, name, input });
      this.#pending.set(this.#lastId, { resolve, reject });
    }) as ReturnType<Calls[Name]>;
  }

  async terminate(): Promise<void> {
    await this.#thread.terminate();
  }
}
