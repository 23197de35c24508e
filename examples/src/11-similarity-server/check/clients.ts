// Clients that search without a pause, and keep what they were told.
import { EventEmitter, once } from "node:events";
import { get } from "node:http";
import { json } from "node:stream/consumers";
import { DIMENSIONS, SMALL } from "../matrix.js";
import type { Answer } from "../messages.js";

export const CLIENTS = SMALL ? 8 : 100;
export const QUERIES = Array.from({ length: SMALL ? 3 : 16 }, () =>
  Array.from({ length: DIMENSIONS }, () => Math.round((Math.random() - 0.5) * 1000)),
);

export interface Search {
  query: number;
  sent: number;
  answered: number;
  status: number;
  body: Answer;
}

export async function ask(endpoint: string, vector: unknown[]): Promise<Pick<Search, "status" | "body">> {
  const request = get(`${endpoint}?vector=${vector}`, { timeout: 60_000 });
  request.on("timeout", () => request.destroy(new Error("a request was left hanging")));
  const [response] = await once(request, "response");
  return { status: response.statusCode, body: (await json(response)) as Answer };
}

export class Clients implements AsyncDisposable {
  readonly searches: Search[] = [];
  readonly #events = new EventEmitter();
  readonly #loops: Promise<void>[];
  #stopped = false;

  constructor(endpoint: string) {
    this.#loops = Array.from({ length: CLIENTS }, (_, i) => this.#loop(endpoint, i));
  }

  /** Waits for that many more answers. */
  async answers(count: number): Promise<void> {
    for (const until = this.searches.length + count; this.searches.length < until; ) await once(this.#events, "answer");
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#loops);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  async #loop(endpoint: string, first: number): Promise<void> {
    for (let turn = first; !this.#stopped; turn++) {
      const [query, sent] = [turn % QUERIES.length, performance.now()];
      const outcome = await ask(endpoint, QUERIES[query]);
      this.searches.push({ query, sent, answered: performance.now(), ...outcome });
      this.#events.emit("answer");
    }
  }
}
