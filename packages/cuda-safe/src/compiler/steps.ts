import { callOnThread } from "cuda-sys/host";
import { nvrtcCompileProgram } from "cuda-sys/nvrtc";
import { setImmediate } from "../values/clock.js";

/** The arguments of `nvrtcCompileProgram`, the one call that takes long. */
export type SlowCall = [program: bigint, count: number, options: string[]];

/**
 * Work written once for both the blocking and the asynchronous API. It yields a slow call and is resumed with the
 * status, or yields nothing to let the event loop have a turn.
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

async function perform(call: SlowCall | undefined): Promise<number> {
  return call ? callOnThread(nvrtcCompileProgram, ...call) : new Promise((resolve) => setImmediate(resolve, 0));
}

export async function runOffThread<Result>(steps: Steps<Result>): Promise<Result> {
  let step = steps.next();
  while (!step.done) {
    step = await perform(step.value).then(
      (status) => steps.next(status),
      (error) => steps.throw(error),
    );
  }
  return step.value;
}
