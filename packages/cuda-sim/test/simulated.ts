import { environment, type Settings } from "cuda-sim";
import { type Outcome, runScript } from "cuda-testing";
import { expect } from "vitest";

const fixture = (name: string) => JSON.stringify(new URL(`conformance/${name}.js`, import.meta.url).href);

/** What every script starts with: the driver as `cu`, the controls as `sim`, and the conformance suite's tools. */
export const prelude = `
  import assert from "node:assert/strict";
  import { setTimeout as sleep } from "node:timers/promises";
  import * as sim from "cuda-sim";
  import * as cu from "cuda-sys/driver";
  import * as host from "cuda-sys/host";
  import { attempt, download, make, MiB, must, newStream, openContext, otherThread, readInt, readSize } from ${fixture("ask")};
  import { latchOn, launch, loadKernels } from ${fixture("kernels")};
  import { accessOf, captured, mappedRange, newArray, newTexture } from ${fixture("resources")};
  const context = openContext();
  const [stream, other] = [newStream(), newStream()];
  const intAt = (address) => download(address, 1, Int32Array)[1];
  const freeBytes = () => make(cu.cuMemGetInfo, null);
`;

/** Runs a script on a simulated machine of its own, whichever backend the suite is on. */
export function simulate(script: string, settings: Settings = {}): Promise<Outcome> {
  return runScript(prelude + script, { env: environment(settings) });
}

/** The script makes its own assertions, and has to end quietly. */
export async function expectToPass(script: string, settings?: Settings): Promise<void> {
  expect(await simulate(script, settings)).toMatchObject({ code: 0, signal: null, stderr: "" });
}

/** The script queues faulty work, which has to end in an error and not in a dead process. */
export async function expectIllegalAddress(script: string, settings?: Settings): Promise<Outcome> {
  const outcome = await simulate(`${script}; console.log(cu.cuCtxSynchronize(), attempt(cu.cuMemAlloc, 1));`, settings);
  expect(outcome, outcome.stderr).toMatchObject({ code: 0, stdout: "700 700\n" });
  return outcome;
}

/** What a script with NCCL's ranks starts with. `isBusy` and `isPending` give the work time to finish. */
export const withRanks = `
  import * as nccl from "cuda-sys/nccl";
  import { asyncError, grouped, joinAll, ncclInt32, newId, Rank } from ${JSON.stringify(new URL("ranks.js", import.meta.url).href)};
  const { ncclInProgress, ncclInternalError, ncclInvalidArgument, ncclInvalidUsage, ncclRemoteError } = nccl.ncclResult_t;
  const isBusy = async (stream) => cu.cuStreamQuery(stream) === 600 && (await sleep(30), cu.cuStreamQuery(stream) === 600);
  const isPending = (promise) => Promise.race([promise.then(() => false), sleep(30, true)]);
  const POISON = 0xdbdbdbdb | 0;
`;
