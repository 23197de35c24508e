// Workers that all search one copy of a matrix.
import { revokeTicket } from "cuda-memory";
import type { Tensor } from "cuda-tensor";
import type { Answer } from "./messages.js";
import { SearchWorker } from "./search-worker.js";

export class SearchPool implements AsyncDisposable {
  readonly #workers: SearchWorker[];
  #turn = 0;

  constructor(size: number) {
    this.#workers = Array.from({ length: size }, () => new SearchWorker());
  }

  get running(): SearchWorker[] {
    return this.#workers.filter((worker) => worker.running);
  }

  search(vector: number[]): Promise<Answer> {
    return this.#next().call("search", vector);
  }

  /**
   * Has every Worker search `rows` from now on, and gives its address in each. Searches go on meanwhile. Dispose `rows`
   * afterwards: it stays on the device until the last Worker has let go of it.
   */
  async swap(rows: Tensor<"f16">, version: number): Promise<bigint[]> {
    const opened = this.#workers.map(async (worker) => {
      const ticket = await rows.share();
      try {
        return [await worker.call("open", { version, ticket })];
      } catch (error) {
        // A ticket that was not opened would hold the matrix for good.
        revokeTicket(ticket);
        if (worker.running || this.running.length === 0) throw error;
        return [];
      }
    });
    return (await Promise.all(opened)).flat();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.terminate()));
  }

  #next(): SearchWorker {
    const { running } = this;
    // With none left, the call rejects with the reason that this one ended.
    return running[this.#turn++ % running.length] ?? this.#workers[0];
  }
}
