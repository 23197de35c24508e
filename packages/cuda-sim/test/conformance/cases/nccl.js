// What one rank can show. A send to oneself takes the same path as work with peers.
import { setTimeout as sleep } from "node:timers/promises";
import * as cu from "cuda-sys/driver";
import { callOnThread } from "cuda-sys/host";
import * as nccl from "cuda-sys/nccl";
import { asyncError, grouped, ncclInt32, newId } from "../../ranks.js";
import { ask as askAny, attempt, download, make, must, newStream, openContext, readInt } from "../ask.js";
import { latchOn, loadKernels } from "../kernels.js";
import { conditionalGraph, deviceCopyOf } from "../resources.js";

// NCCL opens sockets even for one rank. These keep them on loopback.
Object.assign(process.env, {
  NCCL_SOCKET_IFNAME: "lo",
  NCCL_IB_DISABLE: "1",
  NCCL_RAS_ENABLE: "0",
  NCCL_NET_PLUGIN: "none",
});

const ask = (name, question) => askAny(name, question, nccl.ncclResult_t);
const { ncclCommAbort, ncclCommDestroy, ncclCommFinalize } = nccl;
const context = openContext();
const [stream, other] = [newStream(), newStream()];
const whileBusy = latchOn(loadKernels(), other);
const [input, output] = [deviceCopyOf(Int32Array.of(1, 2, 3)), deviceCopyOf(new Int32Array(3))];

const configOf = (fields) => new nccl.ncclConfig_t({ ...nccl.NCCL_CONFIG_INITIALIZER, ...fields });
const join = (handle, fields) => nccl.ncclCommInitRankConfig(handle, 1, newId(), 0, configOf(fields));
const splitOf = (parent, color = 0) => make((out) => nccl.ncclCommSplit(parent, color, 0, out, null));
const describe = (handle) =>
  [nccl.ncclCommCount, nccl.ncclCommUserRank, nccl.ncclCommCuDevice].flatMap((call) =>
    readInt((out) => call(handle, out)),
  );
function settled(handle) {
  while (asyncError(handle) === nccl.ncclResult_t.ncclInProgress);
  return asyncError(handle);
}

ask("the version into null", () => nccl.ncclGetVersion(null));
ask("an id into null", () => nccl.ncclGetUniqueId(null));
for (const [size, rank] of [
  [0, 0],
  [1, 1],
  [1, -1],
]) {
  ask(`joining as rank ${rank} of ${size}`, () => attempt(nccl.ncclCommInitRank, size, newId(), rank));
}
ask("joining into null", () => nccl.ncclCommInitRank(null, 1, newId(), 0));
ask("a configuration with no magic number", () => attempt(join, { magic: 0 }));
ask("a configuration with blocking 2", () => attempt(join, { blocking: 2 }));
for (const devices of [[0, 0], [-1], [99]]) {
  ask(`joining devices ${devices}`, () =>
    nccl.ncclCommInitAll(new BigUint64Array(2), devices.length, Int32Array.from(devices)),
  );
}
ask("joining -1 devices", () => attempt(nccl.ncclCommInitAll, -1, null));
ask("two ranks on one device, then aborting them", () => {
  const [id, handles] = [newId(), [0, 1].map(() => new BigUint64Array(1))];
  const joinAs = (rank) => nccl.ncclCommInitRankConfig(handles[rank], 2, id, rank, null);
  return [0, grouped(() => must(joinAs(0) || joinAs(1))), ...handles.map(([handle]) => ncclCommAbort(handle))];
});

const communicator = make(nccl.ncclCommInitAll, 1, null);
const on = [communicator, stream];
const reduce = ({ count = 2, type = ncclInt32, op = 0, root = 0, handle = communicator } = {}) =>
  nccl.ncclReduce(input, output, count, type, op, root, handle, stream);
const send = (handle = communicator, where = stream) => nccl.ncclSend(input, 2, ncclInt32, 0, handle, where);
const receive = (handle = communicator, where = stream) => nccl.ncclRecv(output, 2, ncclInt32, 0, handle, where);
const exchange = (handle, from, to) => grouped(() => send(handle, from) || receive(handle, to));
/** The status of `queue`, whatever it is, and then the output. */
function outcome(queue) {
  must(cu.cuMemsetD32Async(output, 0, 3, stream));
  return [0, queue(), ...download(output, 3, Int32Array)];
}
function capture(queue) {
  must(cu.cuStreamBeginCapture(stream, 1) || queue());
  return make((graph) => cu.cuStreamEndCapture(stream, graph));
}

ask("count, rank and device", () => describe(communicator));
ask("the count of null", () => nccl.ncclCommCount(null, new Int32Array(1)));
ask("the count into null", () => nccl.ncclCommCount(communicator, null));
for (const [name, release] of Object.entries({ ncclCommFinalize, ncclCommDestroy, ncclCommAbort })) {
  ask(`${name} of null`, () => release(null));
}
for (const [name, call, ...rest] of [
  ["ncclAllReduce", nccl.ncclAllReduce, nccl.ncclRedOp_t.ncclAvg],
  ["ncclReduceScatter", nccl.ncclReduceScatter, nccl.ncclRedOp_t.ncclProd],
  ["ncclBroadcast", nccl.ncclBroadcast, 0],
  ["ncclAllGather", nccl.ncclAllGather],
]) {
  ask(name, () => outcome(() => call(input, output, 2, ncclInt32, ...rest, ...on)));
}
for (const options of [{}, { count: 0 }, { root: 1 }, { root: -1 }, { type: 12 }, { count: 0, root: 1 }]) {
  ask(`ncclReduce with ${JSON.stringify(options)}`, () => outcome(() => reduce(options)));
}
ask("a collective of null", () => reduce({ handle: null }));
ask("nothing, from and to null", () => nccl.ncclAllReduce(null, null, 0, ncclInt32, 0, ...on));
ask("a send to rank 1", () => nccl.ncclSend(input, 1, ncclInt32, 1, ...on));

ask("ending no group", () => nccl.ncclGroupEnd());
ask("an empty group", () => grouped(() => {}));
ask("a send to oneself", () => outcome(exchange));
ask("a send of nothing to oneself", () =>
  grouped(() => nccl.ncclSend(null, 0, ncclInt32, 0, ...on) || nccl.ncclRecv(null, 0, ncclInt32, 0, ...on)),
);
ask("a collective of one rank does not wait for its group", () => {
  let seen;
  return [grouped(() => (seen = outcome(reduce))), ...seen];
});
ask("an inner group waits for the outer one", () => {
  let seen;
  return [grouped(() => (seen = outcome(exchange))), ...seen, ...download(output, 3, Int32Array)];
});
ask("a bad call fails its group", () => outcome(() => grouped(() => [send(), reduce({ root: 1 }), receive()])));
ask("the status after that", () => asyncError(communicator));
for (const [name, queue] of [
  ["a group on two streams waits for both", () => exchange(communicator, other)],
  ["work waits for the communicator's on another stream", () => exchange(communicator, other, other) || exchange()],
]) {
  ask(name, () => whileBusy(() => [queue(), cu.cuStreamQuery(stream)]));
}
ask("whether the primary context replaces a created one", () => {
  const created = make(cu.cuCtxCreate, null, 0, 0);
  const answer = [exchange(), make(cu.cuCtxGetCurrent) === context];
  must(cu.cuCtxDestroy(created) || cu.cuCtxSetCurrent(context));
  return answer;
});

const spare = splitOf(communicator);
ask("a split", () => describe(spare));
ask("a split with no color", () => [0, splitOf(communicator, nccl.NCCL_SPLIT_NOCOLOR)]);
ask("a group with a captured stream and another", () => {
  must(cu.cuStreamBeginCapture(stream, 1));
  const status = exchange(spare, other);
  must(cu.cuGraphDestroy(make((graph) => cu.cuStreamEndCapture(stream, graph))));
  return status;
});
ask("finalizing twice", () => [ncclCommFinalize(spare), ncclCommFinalize(spare)]);
ask("releasing waits for another stream", () =>
  whileBusy(() => [ncclCommAbort(spare), cu.cuStreamQuery(other)], 100_000_000n),
);

for (const [name, queue] of [
  ["a collective", reduce],
  ["a send", exchange],
]) {
  const graph = capture(queue);
  const executable = make(cu.cuGraphInstantiate, graph, 0);
  ask(`replaying ${name}`, () => outcome(() => cu.cuGraphLaunch(executable, stream)));
  askAny(`${name} in a conditional body`, () =>
    attempt(cu.cuGraphInstantiate, conditionalGraph(context, 0, 1, graph), 0),
  );
}
for (const [name, release] of Object.entries({ ncclCommDestroy, ncclCommAbort })) {
  const child = splitOf(communicator);
  const graph = capture(() => exchange(child));
  const released = callOnThread(release, child);
  const early = await Promise.race([released, sleep(100, "waits")]);
  must(cu.cuGraphDestroy(graph));
  const status = await Promise.race([released, sleep(10_000, "hangs", { ref: false })]);
  ask(`${name} while a graph holds its work`, () => [status, early]);
}
ask("a send to oneself with no receive", send);

const handle = new BigUint64Array(1);
ask("joining without blocking", () => [0, join(handle, { blocking: 0 }), settled(handle[0])]);
ask("a collective of one rank without blocking", () => outcome(() => reduce({ handle: handle[0] })));
ask("a send without blocking", () => outcome(() => [exchange(handle[0]), settled(handle[0])].join(" ")));
ask("a split without blocking", () => {
  const child = new BigUint64Array(1);
  return [nccl.ncclCommSplit(handle[0], 0, 0, child, null), settled(handle[0]), ...describe(child[0])];
});
ask("a bad argument without blocking, and what follows", () => [
  0,
  reduce({ handle: handle[0], root: 1 }),
  asyncError(handle[0]),
  reduce({ handle: handle[0] }),
  ncclCommAbort(handle[0]),
]);
