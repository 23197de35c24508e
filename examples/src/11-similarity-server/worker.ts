// One Worker. Searches that arrive together share one matrix product and one top-k.
import { type MessagePort, parentPort } from "node:worker_threads";
import { evalAll, Tensor } from "cuda-tensor";
import { DIMENSIONS, MATCHES, SMALL } from "./matrix.js";
import type { Answer, Calls, Reply, Request } from "./messages.js";

const LARGEST_BATCH = SMALL ? 2 : 32;

let current: { rows: Tensor<"f16">; version: number };

async function searchAll(vectors: number[][]): Promise<Answer[]> {
  using queries = await Tensor.from(vectors, { type: "f16" });
  // Nothing is awaited from here until the product is queued, so no swap comes in between.
  const { rows, version } = current;
  using best = evalAll(queries.matmul(rows.T).topK(MATCHES));
  const [indices, scores] = await Promise.all([best.indices.toArray(), best.values.toArray()]);
  const matches = Array.from(indices, (row, i) => ({ row, score: scores[i] }));
  return vectors.map((_, i) => ({ version, matches: matches.slice(i * MATCHES, (i + 1) * MATCHES) }));
}

/** Runs each size of batch once, so that no request waits for the compiler. */
async function warmUp(): Promise<void> {
  for (let size = 1; size <= LARGEST_BATCH; size++) await searchAll(Array(size).fill(Array(DIMENSIONS).fill(0)));
}

/** The searches that have no answer yet. Those at the front are on the GPU. */
const queue: { vector: number[]; resolve(answer: Promise<Answer>): void }[] = [];

/** One batch runs at a time, and the next gathers meanwhile. */
async function drain(): Promise<void> {
  while (queue.length > 0) {
    const batch = queue.slice(0, LARGEST_BATCH);
    const answers = searchAll(batch.map(({ vector }) => vector));
    for (const [i, { resolve }] of batch.entries()) resolve(answers.then((all) => all[i]));
    await Promise.allSettled([answers]);
    queue.splice(0, batch.length);
  }
}

const calls: Calls = {
  search: (vector) =>
    new Promise((resolve) => {
      if (queue.push({ vector, resolve }) === 1) setImmediate(drain);
    }),
  async open({ ticket, version }) {
    const [previous, rows] = [current?.rows, Tensor.open(ticket)];
    const { address } = rows.buffer;
    current = { rows, version };
    // A batch may still be reading the previous matrix. Its memory stays until that work has finished.
    if (previous) previous.dispose();
    else await warmUp();
    return address;
  },
};

const port = parentPort as MessagePort;
port.on("message", ({ id, name, input }: Request) =>
  calls[name](input).then(
    (output) => port.postMessage({ id, output } satisfies Reply),
    (error) => port.postMessage({ id, error } satisfies Reply),
  ),
);
