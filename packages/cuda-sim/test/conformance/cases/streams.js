import * as cu from "cuda-sys/driver";
import { ask, askOfHopper, attempt, download, make, newStream, openContext, read, readInt, readSize } from "../ask.js";
import { latchOn, launch, loadKernels } from "../kernels.js";

const context = openContext();
const kernels = loadKernels();
const [stream, other, blocking] = [newStream(), newStream(), make(cu.cuStreamCreate, 0)];
const newEvent = (flags = 0) => make(cu.cuEventCreate, flags);
const elapsed = (start, end) => cu.cuEventElapsedTime(new Float32Array(1), start, end);

ask("cuStreamCreate with flags 2", () => attempt(cu.cuStreamCreate, 2));
for (const priority of [-100, -1, 100]) {
  askOfHopper(`priority after asking for ${priority}`, () =>
    readInt((value) => cu.cuStreamGetPriority(make(cu.cuStreamCreateWithPriority, 0, priority), value)),
  );
}
for (const [name, handle] of Object.entries({ null: 0n, legacy: 1n, "per-thread": 2n, created: stream })) {
  ask(`cuStreamGetFlags of the ${name} stream`, () => read(Uint32Array, (flags) => cu.cuStreamGetFlags(handle, flags)));
  ask(`the ${name} stream's context is ours`, () => [
    0,
    readSize((out) => cu.cuStreamGetCtx(handle, out))[1] === context,
  ]);
  ask(`cuStreamQuery of the idle ${name} stream`, () => cu.cuStreamQuery(handle));
}
ask("cuStreamDestroy of the null stream", () => cu.cuStreamDestroy(null));
for (const flags of [1, 3, 4, 6, 8]) ask(`cuEventCreate with flags ${flags}`, () => attempt(cu.cuEventCreate, flags));
ask("cuEventQuery null", () => cu.cuEventQuery(null));
ask("cuEventDestroy null", () => cu.cuEventDestroy(null));
ask("cuEventRecord null", () => cu.cuEventRecord(null, stream));
ask("cuStreamWaitEvent null", () => cu.cuStreamWaitEvent(stream, null, 0));
ask("cuLaunchHostFunc null", () => cu.cuLaunchHostFunc(stream, null, null));
const [start, end, untimed] = [newEvent(), newEvent(), newEvent(2)];
ask("cuEventQuery never recorded", () => cu.cuEventQuery(start));
ask("cuEventSynchronize never recorded", () => cu.cuEventSynchronize(start));
ask("cuStreamWaitEvent never recorded", () => cu.cuStreamWaitEvent(stream, start, 0));
ask("cuEventElapsedTime never recorded", () => elapsed(start, end));
for (const flags of [1, 2]) {
  ask(`cuStreamWaitEvent with flags ${flags}`, () => cu.cuStreamWaitEvent(stream, start, flags));
  ask(`cuEventRecordWithFlags ${flags}`, () => cu.cuEventRecordWithFlags(start, stream, flags));
}

const whileBusy = latchOn(kernels, stream);
whileBusy(() => {
  for (const event of [start, end, untimed]) cu.cuEventRecord(event, stream);
  ask("cuStreamQuery busy", () => cu.cuStreamQuery(stream));
  ask("cuEventQuery pending", () => cu.cuEventQuery(end));
  ask("cuEventElapsedTime pending", () => elapsed(start, end));
  ask("cuEventElapsedTime pending and untimed", () => elapsed(start, untimed));
  ask("the null stream beside a busy non-blocking one", () => cu.cuStreamQuery(null));
  ask("another stream finishes meanwhile", () => launch(kernels.nothing, other) || cu.cuStreamSynchronize(other));
  ask("a stream that waits for the event", () => cu.cuStreamWaitEvent(other, end, 0) || cu.cuStreamQuery(other));
  ask(
    "it still waits once the event is recorded elsewhere",
    () => cu.cuEventRecord(end, blocking) || cu.cuStreamQuery(other),
  );
  ask("the event follows its latest record", () => cu.cuEventSynchronize(end) || cu.cuStreamQuery(stream));
});
ask("cuEventElapsedTime backwards is negative", () => {
  const [status, milliseconds] = read(Float32Array, cu.cuEventElapsedTime, start, end);
  return [status, milliseconds < 0];
});
ask("cuEventElapsedTime untimed", () => elapsed(start, untimed));
ask("cuEventElapsedTime into null", () => cu.cuEventElapsedTime(null, start, end));
latchOn(
  kernels,
  blocking,
)(() => {
  ask("the null stream beside a busy blocking one", () => cu.cuStreamQuery(null));
  ask("work on the null stream behind it", () => launch(kernels.nothing, null) || cu.cuStreamQuery(null));
});
latchOn(
  kernels,
  null,
)(() => {
  ask("a blocking stream beside the busy null stream", () => cu.cuStreamQuery(blocking));
  ask("work on a blocking stream behind it", () => launch(kernels.nothing, blocking) || cu.cuStreamQuery(blocking));
});
ask("work outlives its stream and event", () => {
  const [doomed, event, target] = [newStream(), newEvent(), make(cu.cuMemAlloc, 4)];
  whileBusy(() => {
    cu.cuEventRecord(event, stream);
    cu.cuStreamWaitEvent(doomed, event, 0);
    launch(kernels.store, doomed, target, 41);
    cu.cuEventDestroy(event);
    cu.cuStreamDestroy(doomed);
  });
  return download(target, 1, Int32Array);
});

const [deviceWords, hostWords] = [make(cu.cuMemAlloc, 8), make(cu.cuMemHostAlloc, 8, 0)];
for (const [place, words] of Object.entries({ device: deviceWords, pinned: hostWords })) {
  ask(`cuStreamWriteValue32 to ${place} memory, after a fill`, () => [
    cu.cuMemsetD32Async(words, 1, 2, stream) || cu.cuStreamWriteValue32(stream, words + 4n, 7, 0),
    ...download(words, 2, Int32Array).slice(1),
  ]);
}
for (const flags of [1, 2]) {
  ask(`cuStreamWriteValue32 with flags ${flags}`, () => cu.cuStreamWriteValue32(stream, deviceWords, 7, flags));
}
ask("cuStreamWriteValue32 to a misaligned address", () => cu.cuStreamWriteValue32(stream, deviceWords + 2n, 7, 0));
ask("cuStreamWriteValue32 to null", () => cu.cuStreamWriteValue32(stream, 0n, 7, 0));
