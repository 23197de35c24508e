import * as cu from "cuda-sys/driver";
import { ask, attempt, download, make, must, newStream, openContext, readInt, readSize } from "../ask.js";
import { launch, loadKernels } from "../kernels.js";

openContext();
const kernels = loadKernels();
const [stream, other] = [newStream(), newStream()];
const [first, second, pinned] = [make(cu.cuMemAlloc, 64), make(cu.cuMemAlloc, 64), make(cu.cuMemAllocHost, 64)];
const event = make(cu.cuEventCreate, 2);

function capture(...steps) {
  must(cu.cuStreamBeginCapture(stream, 1));
  for (const step of steps) must(step());
  return make((graph) => cu.cuStreamEndCapture(stream, graph));
}
const instantiate = (graph) => make(cu.cuGraphInstantiateWithFlags, graph, 0);
const replay = (executable) => cu.cuGraphLaunch(executable, stream) || download(first, 2, Int32Array);
const store =
  (value, on = stream, offset = 0n) =>
  () =>
    launch(kernels.store, on, first + offset, value);
const fill =
  (count, address = first) =>
  () =>
    cu.cuMemsetD32Async(address, 9, count, stream);
const fillRows = (rows) => () => cu.cuMemsetD2D8Async(first, 8, 1, 4, rows, stream);
const copy =
  (target, source, size = 8) =>
  () =>
    cu.cuMemcpyAsync(target, source, size, stream);
const order = (from, to) => () => cu.cuEventRecord(event, from) || cu.cuStreamWaitEvent(to, event, 0);
const forked = [order(stream, other), store(1), store(2, other, 4n), order(other, stream)];

ask("an empty graph", () => cu.cuMemsetD32Async(first, 0, 16, stream) || replay(instantiate(capture())));
ask("capturing runs nothing", () => capture(store(3)) && download(first, 2, Int32Array));
ask("a graph outlives what it was made from", () => {
  const graph = capture(store(3));
  const executable = instantiate(graph);
  return cu.cuGraphDestroy(graph) || replay(executable);
});
ask("a launch outlives its graph", () => {
  const executable = instantiate(capture(store(4)));
  return cu.cuGraphLaunch(executable, stream) || cu.cuGraphExecDestroy(executable) || download(first, 1, Int32Array);
});
ask("a graph over two streams", () => replay(instantiate(capture(...forked))));
ask("its roots", () => readSize((count) => cu.cuGraphGetRootNodes(capture(...forked), null, count)));
ask("the types of a graph's nodes", () => {
  const [nodes, count] = [new BigUint64Array(5), BigUint64Array.of(5n)];
  const status = cu.cuGraphGetNodes(
    capture(store(1), fill(1), copy(second, first), fill(0), copy(second, first, 0)),
    nodes,
    count,
  );
  return [
    status,
    ...[...nodes.subarray(0, Number(count[0]))].map((node) => readInt((type) => cu.cuGraphNodeGetType(node, type))[1]),
  ];
});
ask("a captured copy reads ordinary memory when it runs", () => {
  const values = new Int32Array(new ArrayBuffer(256));
  const executable = instantiate(capture(() => cu.cuMemcpyHtoDAsync(first, values, 8, stream)));
  values.set([11, 12]);
  return [...replay(executable), values.length];
});
for (const flags of [1, 2, 8, 64])
  ask(`instantiating with flags ${flags}`, () => attempt(cu.cuGraphInstantiateWithFlags, capture(store(1)), flags));
ask("instantiating null", () => attempt(cu.cuGraphInstantiateWithFlags, null, 0));
ask("cuGraphLaunch null", () => cu.cuGraphLaunch(null, stream));
ask("cuGraphDestroy null", () => cu.cuGraphDestroy(null));
ask("cuGraphExecDestroy null", () => cu.cuGraphExecDestroy(null));
ask("cuGraphCreate with flags", () => attempt(cu.cuGraphCreate, 1));

const cooperative = () => cu.cuLaunchCooperativeKernel(kernels.nothing, 1, 1, 1, 1, 1, 1, 0, stream, null);
const blocksOf = (blocks) => () => cu.cuLaunchKernel(kernels.nothing, blocks, 1, 1, 1, 1, 1, 0, stream, null, null);
for (const [change, before, after] of [
  ["another kernel", [store(1)], [blocksOf(1)]],
  ["another grid", [blocksOf(1)], [blocksOf(2)]],
  ["a cooperative launch", [blocksOf(1)], [cooperative]],
  ["one more node", [store(1)], [store(1), store(2)]],
  ["one node fewer", [store(1), store(2)], [store(1)]],
  ["other edges", [store(1), store(2)], forked],
  ["a fill for a kernel", [store(1)], [fill(1)]],
  ["a longer fill", [fill(1)], [fill(2)]],
  ["a fill elsewhere", [fill(1)], [fill(1, second)]],
  ["a fill of more rows", [fillRows(2)], [fillRows(3)]],
  ["a longer copy", [copy(second, first)], [copy(second, first, 16)]],
  ["a copy the other way", [copy(second, first)], [copy(first, second)]],
  ["a copy from pinned memory instead", [copy(second, first)], [copy(second, pinned)]],
]) {
  ask(`updating with ${change}: status and result`, () => {
    const info = new cu.CUgraphExecUpdateResultInfo();
    return [0, cu.cuGraphExecUpdate(instantiate(capture(...before)), capture(...after), info), info.result];
  });
}
const updated = instantiate(capture(store(20), store(21, stream, 4n)));
const update = (...steps) => cu.cuGraphExecUpdate(updated, capture(...steps), new cu.CUgraphExecUpdateResultInfo());
ask("an update takes new values", () => update(store(30), store(31, stream, 4n)) || replay(updated));
ask("a failed update changes nothing", () => update(store(40)) && replay(updated));
