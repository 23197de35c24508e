// Clusters points by k-means. Each rank holds a part of the points, and the ranks add up their sums after each step.
// It runs alone, or as several ranks: torchrun --standalone --nproc-per-node 4 --no-python node 18-k-means.js
import assert from "node:assert/strict";
import { Communicator } from "cuda-nccl";
import { arange, Random, where } from "cuda-tensor";

using group = await Communicator.fromEnvironment();
const { rank, size, context } = group;

const POINTS = context.device.name.includes("simulator") ? 2000 : 1_000_000;
const [CLUSTERS, DIMENSIONS, MOST_STEPS] = [5, 3, 100];

// The points are a formula, the same on every rank, which stores only its own rows of it.
const random = new Random(18, { context });
const sources = random.uniform([CLUSTERS, DIMENSIONS], { type: "f64" }).mul(10);
const noise = random.normal([POINTS, DIMENSIONS], { type: "f64" });
const everyPoint = sources.take(arange(POINTS, { context }).mod(CLUSTERS)).add(noise);
const firstRow = (part: number) => Math.floor((part * POINTS) / size);
using points = everyPoint.at([firstRow(rank), firstRow(rank + 1)]).eval();
using centres = everyPoint.at([0, CLUSTERS]).eval();
const initial = await centres.toArray();

let steps = 0;
for (let moved = Infinity; moved > 1e-9 && steps < MOST_STEPS; steps++) {
  using nearest = points.expandDims(1).sub(centres).square().sum({ axis: 2 }).argmin({ axis: 1 }).eval();
  const belongs = nearest.expandDims(1).eq(arange(CLUSTERS, { context })).expandDims(2);
  using sums = points.expandDims(1).mul(belongs).sum({ axis: 0 }).eval();
  using counts = belongs.sum({ axis: 0 }).eval();
  group.allReduce(sums);
  group.allReduce(counts);
  // Every rank gets the same sums, so all stop at the same step. A centre with no points stays where it is.
  using next = where(counts.gt(0), sums.div(counts), centres).eval();
  moved = await next.sub(centres).abs().max().item();
  centres.assign(next);
}

/** One step in plain JavaScript. */
function stepOnHost(all: Float64Array, from: Float64Array): Float64Array {
  const [sums, counts] = [new Float64Array(from.length), new Float64Array(CLUSTERS)];
  for (let at = 0; at < all.length; at += DIMENSIONS) {
    let [nearest, least] = [0, Infinity];
    for (let cluster = 0; cluster < CLUSTERS; cluster++) {
      let distance = 0;
      for (let i = 0; i < DIMENSIONS; i++) distance += (all[at + i] - from[cluster * DIMENSIONS + i]) ** 2;
      if (distance < least) [nearest, least] = [cluster, distance];
    }
    counts[nearest]++;
    for (let i = 0; i < DIMENSIONS; i++) sums[nearest * DIMENSIONS + i] += all[at + i];
  }
  return sums.map((sum, i) =>
    counts[Math.floor(i / DIMENSIONS)] ? sum / counts[Math.floor(i / DIMENSIONS)] : from[i],
  );
}

if (rank === 0) {
  const [all, found] = [await everyPoint.toArray(), await centres.toArray()];
  let expected: Float64Array = initial;
  for (let step = 0; step < steps; step++) expected = stepOnHost(all, expected);
  assert.ok(
    found.every((value, i) => Math.abs(value - expected[i]) < 1e-9),
    "the centres are not JavaScript's",
  );
  for (const centre of (await centres.toList()) as number[][]) console.log(centre.map((x) => x.toFixed(10)).join(" "));
  console.log(`OK: ${CLUSTERS} centres of ${POINTS.toLocaleString("en")} points in ${steps} steps, on ${size} rank(s)`);
}
