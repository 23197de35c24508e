import { callOnThread } from "cuda-sys/host";
import { nvrtcCompileProgram } from "cuda-sys/nvrtc";
import { setImmediate } from "../values/clock.js";

/** The arguments of `nvrtcCompileProgram`, the one call that takes long. */
export type SlowCall = [program: bigint, count: number, options: string[]];

/**
 * A generator that both the blocking and the asynchronous API run. It yields a slow call and is resumed with that
 * call's status, or yields nothing to let the event loop run.
 */
export type Steps<Result> = Generator<SlowCall | undefined, Result, number>;

/** The compiler runs on a thread here too, as the caller's stack may be too small for it. */
export function runBlocking<Result>(steps: Steps<Result>): Result {
  let step = steps.next();
  while (!step.done) {
    let status: number;
    try {
      status = step.value ? callOnThread.sync(nvrtcCompileProgram, ...step.value) : 0;
    } catch (error) {
      step = steps.throw(error);
      continue;
    }
    step = steps.next(status);
  }
  return step.value;
}

export async function runOffThread<Result>(steps: Steps<Result>): Promise<Result> {
  const perform = async (call: SlowCall | undefined): Promise<number> =>
    call ? callOnThread(nvrtcCompileProgram, ...call) : new Promise((resolve) => setImmediate(resolve, 0));
  let step = steps.next();
  while (!step.done) step = await perform(step.value).then(steps.next.bind(steps), steps.throw.bind(steps));
  return step.value;
}
