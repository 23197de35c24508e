import { enumName } from "cuda-sys";
import * as cu from "cuda-sys/driver";
import { ask, attempt, MiB, make, must, newStream, openContext, otherThread, readInt } from "../ask.js";
import { launch, loadKernels } from "../kernels.js";
import { arrayOf, newArray, physicalOf } from "../resources.js";

const context = openContext();
const kernels = loadKernels();
const elsewhere = otherThread();
must(elsewhere("cuCtxSetCurrent", context));
const here = (name, ...parameters) => new Map(Object.entries(cu)).get(name)(...parameters);
const [global, threadLocal, relaxed] = [0, 1, 2];
const out = new BigUint64Array(1);
const memory = make(cu.cuMemAlloc, 64);
const newEvent = () => make(cu.cuEventCreate, 0);
const end = (stream) => cu.cuStreamEndCapture(stream, out);
const statusOf = (stream) => readInt((status) => cu.cuStreamIsCapturing(stream, status));

/** `prepare` runs before the capture and returns what runs inside it. The answer is that status, then the capture's. */
function during(name, prepare, mode = threadLocal, flags = 1) {
  ask(name, () => {
    const [stream, other] = [make(cu.cuStreamCreate, flags), newStream()];
    const action = prepare(stream, other);
    must(cu.cuStreamBeginCapture(stream, mode));
    const statuses = [action(), end(stream)].flat();
    return [0, ...statuses.map((status) => enumName(cu.CUresult, status))];
  });
}
const simply = (action) => (stream, other) => () => action(stream, other);
const calling =
  (name, parameters, on = here) =>
  (stream, other) => {
    const values = parameters(stream, other);
    return () => on(name, ...values);
  };
function recordedOn(stream) {
  const event = newEvent();
  must(cu.cuEventRecord(event, stream));
  return event;
}
function finishedOn(stream) {
  const event = recordedOn(stream);
  must(cu.cuEventSynchronize(event));
  return event;
}
const fork = (from, to) => cu.cuStreamWaitEvent(to, recordedOn(from), 0);

ask("cuStreamBeginCapture on the null stream", () => cu.cuStreamBeginCapture(null, global));
ask("cuStreamBeginCapture in mode 3", () => cu.cuStreamBeginCapture(newStream(), 3));
ask("cuStreamEndCapture with none open", () => end(newStream()));

const unsafe = {
  cuMemAlloc: () => [out, 16],
  cuMemFree: () => [make(cu.cuMemAlloc, 16)],
  cuStreamQuery: (_, other) => [other],
  cuStreamSynchronize: (_, other) => [other],
  cuEventQuery: (_, other) => [finishedOn(other)],
  cuEventSynchronize: (_, other) => [finishedOn(other)],
  cuMemAllocAsync: (_, other) => [out, 16, other],
  cuMemFreeAsync: (_, other) => [make(cu.cuMemAllocAsync, 16, other), other],
  cuCtxSynchronize: () => [],
};
for (const [name, parameters] of Object.entries(unsafe)) {
  for (const [modeName, mode] of Object.entries({ global, threadLocal, relaxed })) {
    during(`${name} beside a ${modeName} capture`, calling(name, parameters), mode);
    during(`${name} on another thread beside a ${modeName} capture`, calling(name, parameters, elsewhere), mode);
  }
}
for (const [name, parameters] of Object.entries({
  cuMemHostAlloc: () => [out, 16, 0],
  cuMemFreeHost: () => [make(cu.cuMemAllocHost, 16)],
  cuMemGetInfo: () => [out, out],
  cuMemCreate: () => [out, 2 * MiB, physicalOf(), 0],
  cuMemPoolTrimTo: () => [make(cu.cuDeviceGetDefaultMemPool, 0), 0],
  cuArray3DCreate: () => [out, arrayOf({ Width: 4 })],
  cuArrayDestroy: () => [newArray({ Width: 4 })],
  cuStreamCreate: () => [out, 1],
  cuStreamDestroy: (_, other) => [other],
  cuEventCreate: () => [out, 0],
  cuEventDestroy: () => [newEvent()],
  cuEventElapsedTime: (_, other) => [new Float32Array(1), finishedOn(other), finishedOn(other)],
  cuModuleLoadData: () => [out, kernels.image],
  cuModuleUnload: () => [make(cu.cuModuleLoadData, kernels.image)],
  cuFuncSetAttribute: () => [kernels.nothing, 8, 1024],
  cuMemcpyHtoD: () => [memory, out, 8],
  cuMemcpyDtoH: () => [out, memory, 8],
  cuMemcpyDtoHAsync: (_, other) => [out, memory, 8, other],
  cuMemsetD8: () => [memory, 0, 8],
  cuGraphInstantiateWithFlags: () => [out, make(cu.cuGraphCreate, 0), 0],
  cuGraphExecDestroy: () => [make(cu.cuGraphInstantiateWithFlags, make(cu.cuGraphCreate, 0), 0)],
})) {
  during(`${name} beside a capture`, calling(name, parameters));
}
for (const [name, parameters] of Object.entries({
  cuStreamSynchronize: (stream) => [stream],
  cuStreamQuery: (stream) => [stream],
  cuStreamBeginCapture: (stream) => [stream, threadLocal],
  cuMemcpyHtoDAsync: (stream) => [memory, new Uint8Array(8), 8, stream],
  cuMemcpyDtoHAsync: (stream) => [new Uint8Array(8), memory, 8, stream],
  cuMemcpyPeerAsync: (stream) => [memory, context, memory + 32n, context, 8, stream],
  cuMemFreeAsync: (stream) => [make(cu.cuMemAllocAsync, 16, stream), stream],
  cuLaunchKernel: (stream) => [kernels.nothing, 0, 1, 1, 1, 1, 1, 0, stream, null, null],
  cuGraphLaunch: (stream) => [make(cu.cuGraphInstantiateWithFlags, make(cu.cuGraphCreate, 0), 0), stream],
})) {
  during(`${name} on the capturing stream`, calling(name, parameters));
}
during(
  "waiting for an event from before the capture",
  calling("cuStreamWaitEvent", (stream, other) => [stream, finishedOn(other), 0]),
);
during(
  "waiting for an event never recorded",
  calling("cuStreamWaitEvent", (stream) => [stream, newEvent(), 0]),
);
during(
  "cuEventQuery of a captured event",
  simply((stream) => cu.cuEventQuery(recordedOn(stream))),
);
during(
  "cuEventSynchronize of a captured event",
  simply((stream) => cu.cuEventSynchronize(recordedOn(stream))),
);
during(
  "a launch after the capture is spoiled",
  simply((stream) => [cu.cuStreamQuery(stream), launch(kernels.nothing, stream)]),
);
during(
  "the null stream beside a non-blocking capture",
  simply(() => launch(kernels.nothing, null)),
);
during(
  "the null stream beside a blocking capture",
  simply(() => launch(kernels.nothing, null)),
  threadLocal,
  0,
);
during(
  "cuStreamIsCapturing of the null stream beside a blocking capture",
  simply(() => statusOf(null)[0]),
  threadLocal,
  0,
);
during(
  "a fork that is joined",
  simply((stream, other) => fork(stream, other) || launch(kernels.nothing, other) || fork(other, stream)),
);
during(
  "a fork that is not joined",
  simply((stream, other) => fork(stream, other) || launch(kernels.nothing, other)),
);
during(
  "an idle fork that is not joined",
  simply((stream, other) => launch(kernels.nothing, stream) || fork(stream, other)),
);
during(
  "a fork to the null stream",
  simply((stream) => fork(stream, null)),
);
during(
  "ending on the fork",
  simply((stream, other) => fork(stream, other) || end(other)),
);
during(
  "joining two captures",
  simply((stream, other) => [cu.cuStreamBeginCapture(other, threadLocal) || fork(stream, other), end(other)]),
);
during(
  "cuMemAlloc on a thread that has relaxed its mode",
  simply(() => {
    const mode = Int32Array.of(relaxed);
    return [
      cu.cuThreadExchangeStreamCaptureMode(mode),
      attempt(cu.cuMemAlloc, 16),
      cu.cuThreadExchangeStreamCaptureMode(mode),
    ];
  }),
);

const stream = newStream();
ask("capture status: before, during, spoiled, after", () => {
  const steps = [
    () => 0,
    () => cu.cuStreamBeginCapture(stream, threadLocal),
    () => cu.cuStreamQuery(stream),
    () => end(stream),
  ];
  return [0, ...steps.map((step) => [step(), statusOf(stream)[1]][1])];
});
ask(
  "the stream works after a spoiled capture",
  () => launch(kernels.nothing, stream) || cu.cuStreamSynchronize(stream),
);
must(cu.cuStreamBeginCapture(stream, threadLocal));
const captured = recordedOn(stream);
must(end(stream));
ask("cuEventQuery of a captured event afterwards", () => cu.cuEventQuery(captured));
ask("cuStreamWaitEvent for a captured event afterwards", () => cu.cuStreamWaitEvent(stream, captured, 0));
ask("recording it again", () => cu.cuEventRecord(captured, stream) || cu.cuEventSynchronize(captured));
for (const mode of [relaxed, threadLocal]) {
  during(
    `ending a capture of mode ${mode} on another thread`,
    calling("cuStreamEndCapture", (stream) => [stream, out], elsewhere),
    mode,
  );
}
