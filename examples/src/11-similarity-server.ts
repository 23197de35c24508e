// An HTTP similarity search over an f16 matrix that stays on the GPU. Nothing in a request blocks the event loop.
// It serves a free port on 127.0.0.1, sends itself 200 searches and ends.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { compile, DeviceBuffer } from "cuda-memory";

const [ROWS, DIMENSIONS] = [8192, 64];
const [CLIENTS, SEARCHES_EACH] = [8, 25];

// Stored dimension by dimension, so that neighbouring threads read neighbouring values.
using module = await compile(`
  #include <cuda_fp16.h>
  __global__ void score(int rows, int dimensions, const __half* matrix, const float* query, float* scores) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float dot = 0, rowSquares = 0, querySquares = 0;
    for (int d = 0; d < dimensions; d++) {
      float value = __half2float(matrix[d * rows + row]);
      dot += value * query[d];
      rowSquares += value * value;
      querySquares += query[d] * query[d];
    }
    scores[row] = dot * rsqrtf(rowSquares * querySquares);
  }`);
const embeddings = Float32Array.from({ length: ROWS * DIMENSIONS }, () => Math.random() - 0.5);
using matrix = await DeviceBuffer.from("f16", embeddings);

/** The row with the greatest cosine similarity. Buffers come from a pool, so each request can afford its own. */
async function search(vector: Float32Array) {
  using query = await DeviceBuffer.from(vector);
  using scores = DeviceBuffer.allocUnsafe("f32", ROWS);
  module.kernel("score").launch({ threads: ROWS }, ROWS, DIMENSIONS, matrix, query, scores);
  const all = await scores.toArray();
  const row = all.reduce((best, score, i) => (score > all[best] ? i : best), 0);
  return { row, score: all[row] };
}

async function respond({ url = "" }: IncomingMessage): Promise<[status: number, body: object]> {
  const { pathname, searchParams } = new URL(url, "http://localhost");
  if (pathname !== "/search") return [404, { error: "Use /search?vector=0.1,0.2,..." }];
  const vector = Float32Array.from(searchParams.get("vector")?.split(",") ?? [], Number.parseFloat);
  if (vector.length === DIMENSIONS && vector.every(Number.isFinite) && vector.some(Boolean))
    return [200, await search(vector)];
  return [400, { error: `vector must be ${DIMENSIONS} numbers, not all zero.` }];
}

await using server = createServer(async (request, response) => {
  const [status, body] = await respond(request).catch((error) => [500, { error: String(error) }] as const);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}/search`;
assert.equal((await fetch(`${endpoint}?vector=1,2`)).status, 400);

/** Each search is for a row with noise added, and must find that row. */
async function client(): Promise<void> {
  for (let i = 0; i < SEARCHES_EACH; i++) {
    const row = Math.floor(Math.random() * ROWS);
    const vector = Array.from(
      { length: DIMENSIONS },
      (_, d) => embeddings[d * ROWS + row] + (Math.random() - 0.5) / 10,
    );
    const found = (await (await fetch(`${endpoint}?vector=${vector}`)).json()) as { row: number; score: number };
    assert.ok(found.row === row && found.score > 0.95, `looked for row ${row}, but got ${JSON.stringify(found)}`);
  }
}

const delay = monitorEventLoopDelay({ resolution: 1 });
delay.enable();
const start = performance.now();
await Promise.all(Array.from({ length: CLIENTS }, client));
const milliseconds = performance.now() - start;
delay.disable();

console.log(`Event-loop delay, clients included: ${(delay.percentile(99) / 1e6).toFixed(1)} ms at the 99th percentile`);
console.log(
  `OK: ${CLIENTS * SEARCHES_EACH} searches of ${ROWS} rows found their row, in ${milliseconds.toFixed(0)} ms`,
);
