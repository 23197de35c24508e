import { Device } from "cuda-memory";
import { Random, type Tensor } from "cuda-tensor";

export const SMALL = Device.get(0).name.includes("simulator");
export const [ROWS, DIMENSIONS] = SMALL ? [1000, 64] : [1_000_000, 384];
export const MATCHES = 10;

/** Stands in for loading embeddings. Every row and query has length 1, so their product is their cosine similarity. */
export function loadMatrix(version: number): Tensor<"f16"> {
  const draws = new Random(version).normal([ROWS, DIMENSIONS]);
  const directions = draws.div(draws.square().sum({ axis: 1, keepDims: true }).sqrt());
  return directions.astype("f16").eval();
}
