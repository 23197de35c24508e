// Passes each parcel that a thread of the soak sends to another one, which may be terminated before it opens it.
import type { Worker } from "node:worker_threads";
import { revokeTicket } from "cuda-memory";
import type { Mail, Parcel } from "../programs/parcel.js";

/** It lives on the main thread, and is that thread's mail. */
export class Exchange implements Mail {
  passed = 0;
  /** How many tickets their receiver never opened. */
  revoked = 0;
  readonly #inbox: Parcel[] = [];
  /** The tickets that each Worker was given. */
  readonly #given = new Map<Worker, Parcel["ticket"][]>();

  constructor(private readonly random: (bound: number) => number) {}

  connect(worker: Worker): void {
    const given: Parcel["ticket"][] = [];
    this.#given.set(worker, given);
    worker.on("message", (message: Parcel | "imported") => message === "imported" || this.#pass(message, worker));
    worker.on("exit", () => {
      this.#given.delete(worker);
      this.#revoke(given);
    });
  }

  send(parcel: Parcel): void {
    this.#pass(parcel, undefined);
  }

  receive(): Parcel | undefined {
    return this.#inbox.shift();
  }

  revokeUnreceived(): void {
    this.#revoke(this.#inbox.splice(0).map(({ ticket }) => ticket));
  }

  /** Undefined stands for the main thread. */
  #pass(parcel: Parcel, from: Worker | undefined): void {
    const others = [undefined, ...this.#given.keys()].filter((thread) => thread !== from);
    const to = others[this.random(others.length)];
    this.passed++;
    if (!to) return void this.#inbox.push(parcel);
    this.#given.get(to)?.push(parcel.ticket);
    to.postMessage(parcel);
  }

  #revoke(tickets: Parcel["ticket"][]): void {
    for (const ticket of tickets) if (revokeTicket(ticket)) this.revoked++;
  }
}
