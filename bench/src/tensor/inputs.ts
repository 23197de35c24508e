// The data that every peer reads.
import { type Input, sizeOf, type TensorWork } from "./works.js";

export type InputFiles = Record<Input["file"], Float32Array>;

/** Uniform in [-2, 2), by xorshift. */
function noise(length: number, seed: number): Float32Array {
  const values = new Float32Array(length);
  let state = seed | 0;
  for (let i = 0; i < length; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    values[i] = state / 2 ** 30;
  }
  return values;
}

export function inputFiles(works: TensorWork[]): InputFiles {
  const length = Math.max(1, ...works.flatMap(({ inputs }) => inputs.map(({ shape }) => sizeOf(shape))));
  const [x, y] = [noise(length, 0x9e3779b9), noise(length, 0x85ebca6b)];
  // So that argmax has one answer.
  x[Math.floor(0.7 * length)] = 3;
  return { x, y };
}
