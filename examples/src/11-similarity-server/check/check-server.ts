// The server's check of itself: bad requests, swaps under load, and a Worker that fails.
import assert from "node:assert/strict";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { DIMENSIONS, loadMatrix, ROWS, SMALL } from "../matrix.js";
import type { SearchPool } from "../pool.js";
import { checkAnswers } from "./answers.js";
import { ask, CLIENTS, Clients, type Search } from "./clients.js";
import { expectCopies, MATRIX_BYTES } from "./copies.js";

const SWAPS = SMALL ? 3 : 5;
/** More than can be in flight, so that some are sent after each swap. */
const SEARCHES_BETWEEN = CLIENTS * (SMALL ? 2 : 6);

async function checkBadRequests(endpoint: string): Promise<void> {
  const ones: number[] = Array(DIMENSIONS).fill(1);
  for (const vector of [[], [1, 2], ones.map(() => 0), [...ones.slice(1), "1x"], [...ones.slice(1), ""]])
    assert.equal((await ask(endpoint, vector)).status, 400);
}

/** Swaps in a version, and says when. */
async function swapTo(pool: SearchPool, version: number, meanwhile?: () => Promise<void>) {
  using rows = loadMatrix(version);
  await expectCopies(2);
  const began = performance.now();
  const [addresses] = await Promise.all([pool.swap(rows, version), meanwhile?.()]);
  assert.deepEqual(new Set(addresses), new Set([rows.buffer.address]), "a Worker has a copy of its own");
  return { version, began, ended: performance.now() };
}

async function checkSwaps(endpoint: string, pool: SearchPool): Promise<Search[]> {
  await using clients = new Clients(endpoint);
  const [delay, start] = [monitorEventLoopDelay({ resolution: 1 }), performance.now()];
  const swaps = [];
  delay.enable();
  await clients.answers(SEARCHES_BETWEEN);
  for (let version = 2; version <= 1 + SWAPS; version++) {
    swaps.push(await swapTo(pool, version));
    await clients.answers(SEARCHES_BETWEEN);
    await expectCopies(1);
  }
  await clients.stop();
  delay.disable();

  const { searches } = clients;
  const rate = (searches.length * 1000) / (performance.now() - start);
  console.log(`${rate.toFixed(0)} searches a second from ${CLIENTS} clients, which run on the server's main thread`);
  console.log(`Event-loop delay there: ${(delay.percentile(99) / 1e6).toFixed(1)} ms at the 99th percentile`);
  for (const { status, body } of searches) assert.equal(status, 200, JSON.stringify(body));
  for (const { version, began, ended } of swaps) {
    const during = searches.filter(({ sent, answered }) => sent < ended && answered > began);
    const stale = searches.filter(({ sent, body }) => sent > ended && body.version < version);
    assert.ok(during.length > 0, `no search was in flight during the swap to version ${version}`);
    assert.equal(stale.length, 0, `searches that were sent after the swap to version ${version} saw an older one`);
  }
  return searches;
}

/** A Worker is terminated just as a swap begins. Its searches fail, and the other Workers carry on. */
async function checkFailure(endpoint: string, pool: SearchPool): Promise<Search[]> {
  await using clients = new Clients(endpoint);
  await clients.answers(CLIENTS);
  const { version, ended } = await swapTo(pool, SWAPS + 2, () => pool.running[0].terminate());
  await clients.answers(SEARCHES_BETWEEN);
  await clients.stop();
  await expectCopies(1);
  for (const { sent, status, body } of clients.searches) {
    if (sent > ended) assert.deepEqual([status, body.version], [200, version]);
    else if (status !== 200) assert.deepEqual(body, { error: "Error: A Worker ended: it was terminated" });
  }
  return clients.searches.filter(({ status }) => status === 200);
}

/** It ends the pool's Workers. */
export async function checkServer(endpoint: string, pool: SearchPool): Promise<void> {
  const workers = pool.running.length;
  await checkBadRequests(endpoint);
  await expectCopies(1);
  const searches = [...(await checkSwaps(endpoint, pool)), ...(await checkFailure(endpoint, pool))];
  await pool[Symbol.asyncDispose]();
  await expectCopies(0);
  console.log(`Device memory: one matrix of ${(MATRIX_BYTES / 1e6).toFixed(1)} MB, two during a swap, none at the end`);
  await checkAnswers(searches);
  console.log(
    `OK: ${workers} Workers gave ${searches.length} right answers from ${ROWS} rows, over ${SWAPS + 1} swaps`,
  );
}
