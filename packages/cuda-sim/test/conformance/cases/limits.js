import * as cu from "cuda-sys/driver";
import { ask, askOfHopper, MiB, openContext, readInt, readSize } from "../ask.js";

openContext();
// These two scale with the card's multiprocessors and cache, so only their status is compared.
const scalesWithCard = new Set([1, 6]);
for (let limit = 0; limit <= 10; limit++) {
  askOfHopper(`cuCtxGetLimit ${limit}`, () =>
    readSize(cu.cuCtxGetLimit, limit).slice(0, scalesWithCard.has(limit) ? 1 : 2),
  );
}
const wanted = [
  [0, 1025, 1024 * MiB, 0, 1, 2048],
  [1, 1000, 0, MiB + 1, 16 * MiB],
  [2, 1000, 32 * MiB, 0, 5 * MiB + 1],
  [3, 4],
  [4, 4096, 1, 100],
  [5, 33, 128, 256, 0],
  [6, 0, 1024 * MiB],
  [7, 1],
  [8, 1],
  [9, 1],
  [10, 1],
];
for (const [limit, ...values] of wanted) {
  for (const value of values) {
    askOfHopper(`cuCtxSetLimit ${limit} to ${value}`, () => cu.cuCtxSetLimit(limit, value));
    askOfHopper(`limit ${limit} after asking for ${value}`, () => readSize(cu.cuCtxGetLimit, limit));
  }
}
ask("cuCtxGetLimit into null", () => cu.cuCtxGetLimit(null, 0));
askOfHopper("cuCtxGetStreamPriorityRange", () => {
  const [least, greatest] = [new Int32Array(1), new Int32Array(1)];
  return [cu.cuCtxGetStreamPriorityRange(least, greatest), least[0], greatest[0]];
});
for (const preference of [2, 9]) ask(`cuCtxSetCacheConfig ${preference}`, () => cu.cuCtxSetCacheConfig(preference));
ask("cuCtxGetCacheConfig", () => readInt(cu.cuCtxGetCacheConfig));
