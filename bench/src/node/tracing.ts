// What profile() and profileRange() cost, and how profiled times compare with those of events.
import { profile, profileRange } from "cuda-memory";
import type { Reply } from "../peer.js";
import { launchWork } from "./launches.js";
import { expectResult } from "./protocol.js";
import { cyclesFor, spin } from "./spin.js";
import { nanoseconds } from "./timing.js";
import { stream, type Work } from "./work.js";

const KERNELS_IN_A_ROW = 5;

function ranges(count: number): void {
  for (let i = 0; i < count; i++) {
    using _ = profileRange("range");
  }
}

function rangesWithoutUsing(count: number): void {
  for (let i = 0; i < count; i++) profileRange("range").dispose();
}

function profiled(work: Work): Work {
  return async (request) => {
    let outcome: number | Reply = 0;
    await profile(async () => {
      outcome = await work(request);
    });
    return outcome;
  };
}

/** The profiled time of a kernel of about `microseconds`. The details are what events gave, in that run and in a plain one. */
async function kernelTime(microseconds: number, inGraph: boolean): Promise<Reply> {
  const cycles = await cyclesFor(microseconds / 1000);
  const launchAll = () => {
    for (let i = 0; i < KERNELS_IN_A_ROW; i++) spin(cycles);
  };
  using graph = inGraph ? stream.capture(launchAll) : undefined;
  let events = 0;
  const run = async () => {
    // The rest is queued while this runs, so the events do not count the host's time.
    spin(await cyclesFor(2));
    using start = stream.record({ timing: true });
    {
      using _ = profileRange("timed");
      if (graph) graph.launch();
      else launchAll();
    }
    using end = stream.record({ timing: true });
    await stream.finished();
    events = (1e6 * end.millisecondsSince(start)) / KERNELS_IN_A_ROW;
  };
  await run();
  const plainEvents = events;
  const report = await profile(run);
  expectResult(report.kernels[0].calls === KERNELS_IN_A_ROW + 1, "the profile lacks a kernel");
  return { value: (1e6 * report.ranges[0].gpuMilliseconds) / KERNELS_IN_A_ROW, details: { events, plainEvents } };
}

const range: Work = ({ count }) => nanoseconds(count, ranges);

export const tracingWork: Record<string, Work> = {
  range,
  rangeWithoutUsing: ({ count }) => nanoseconds(count, rangesWithoutUsing),
  rangeProfiled: profiled(range),
  launchProfiled: profiled(launchWork.launch),
  kernelTime: ({ count }) => kernelTime(count, false),
  kernelTimeInGraph: ({ count }) => kernelTime(count, true),
};
