import { compile, DeviceBuffer } from "cuda-memory";
import { expectResult } from "./protocol.js";
import { nanoseconds } from "./timing.js";
import type { Work } from "./work.js";

const out = DeviceBuffer.alloc("i32", 1);

/** Compiles and loads a kernel that no cache has seen unless `answer` is repeated, and gives the time for that. */
export async function timeCompile(answer: number): Promise<number> {
  const source = `__global__ void tell(int* out) { *out = ${answer}; }`;
  let compiling: ReturnType<typeof compile> | undefined;
  const time = await nanoseconds(1, () => {
    compiling = compile(source);
    return compiling;
  });
  using module = await compiling;
  module?.kernel("tell").launch({ threads: 1 }, out.fill(-1));
  expectResult((await out.toArray())[0] === answer, "the compiled kernel gives another answer");
  return time;
}

/** Random, because NVRTC keeps a cache of its own between runs. */
export function newAnswer(): number {
  return Math.floor(Math.random() * 2 ** 31);
}

export const compileWork: Record<string, Work> = {
  compileCold: () => timeCompile(newAnswer()),
  async compileWarm() {
    const answer = newAnswer();
    await timeCompile(answer);
    return timeCompile(answer);
  },
};
