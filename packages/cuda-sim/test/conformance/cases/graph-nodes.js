// Reading graphs, and building them of child graphs and conditional nodes.
import * as cu from "cuda-sys/driver";
import { readString } from "cuda-sys/host";
import { ask, attempt, download, make, must, newStream, openContext, readInt, readSize } from "../ask.js";
import { launch, loadKernels } from "../kernels.js";
import { conditionalGraph, newArray } from "../resources.js";

const context = openContext();
const kernels = loadKernels();
const [stream, other] = [newStream(), newStream()];
const [first, second] = [make(cu.cuMemAlloc, 64), make(cu.cuMemAlloc, 64)];
const event = make(cu.cuEventCreate, 2);
const [IF, WHILE] = [0, 1];

function capture(...steps) {
  must(cu.cuStreamBeginCapture(stream, 1));
  for (const step of steps) must(step());
  return make((graph) => cu.cuStreamEndCapture(stream, graph));
}
const store =
  (value, on = stream, offset = 0n) =>
  () =>
    launch(kernels.store, on, first + offset, value);
const order = (from, to) => () => cu.cuEventRecord(event, from) || cu.cuStreamWaitEvent(to, event, 0);
const newGraph = () => make(cu.cuGraphCreate, 0);
const instantiate = (graph) => make(cu.cuGraphInstantiateWithFlags, graph, 0);
const replay = (executable) =>
  cu.cuMemsetD32Async(first, 0, 16, stream) || cu.cuGraphLaunch(executable, stream) || download(first, 2, Int32Array);

function nodesOf(graph) {
  const nodes = new BigUint64Array(Number(make((count) => cu.cuGraphGetNodes(graph, null, count))));
  must(cu.cuGraphGetNodes(graph, nodes, BigUint64Array.of(BigInt(nodes.length))));
  return [...nodes];
}
const typesOf = (graph) => [
  0,
  ...nodesOf(graph).map((node) => readInt((type) => cu.cuGraphNodeGetType(node, type))[1]),
];

function edgesOf(graph) {
  const [from, to, count] = [new BigUint64Array(16), new BigUint64Array(16), BigUint64Array.of(16n)];
  const status = cu.cuGraphGetEdges(graph, from, to, cu.CUgraphEdgeData.array(16), count);
  const nodes = nodesOf(graph);
  const edges = Array.from({ length: Number(count[0]) }, (_, i) => `${nodes.indexOf(from[i])}>${nodes.indexOf(to[i])}`);
  return [status, ...edges.sort()];
}

ask("the edges of a chain", () => edgesOf(capture(store(1), store(2), store(3))));
ask("the edges of a fork and a join", () =>
  edgesOf(capture(store(1), order(stream, other), store(2), store(3, other), order(other, stream), store(4))),
);
ask("a wait for an earlier node of the same stream", () =>
  edgesOf(capture(store(1), order(stream, other), store(2), order(other, stream), store(3))),
);
ask("a wait for a later node of another stream", () =>
  edgesOf(capture(store(1), order(stream, other), store(2, other), order(other, stream), store(3))),
);
ask("the number of edges", () => readSize((n) => cu.cuGraphGetEdges(capture(store(1), store(2)), null, null, null, n)));

const onlyNode = (step) => nodesOf(capture(step))[0];
ask("a kernel node", () => {
  const node = onlyNode(() => cu.cuLaunchKernel(kernels.nothing, 2, 3, 4, 5, 6, 7, 0, stream, null, null));
  const read = new cu.CUDA_KERNEL_NODE_PARAMS();
  const status = cu.cuGraphKernelNodeGetParams(node, read);
  const shape = [read.gridDimX, read.gridDimY, read.gridDimZ, read.blockDimX, read.blockDimY, read.blockDimZ];
  return [status, read.func === kernels.nothing, readString(make(cu.cuFuncGetName, read.func)), ...shape];
});
ask("the bytes of a copy node", () => {
  const read = new cu.CUDA_MEMCPY3D();
  const node = onlyNode(() => cu.cuMemcpyAsync(second, first, 24, stream));
  return [cu.cuGraphMemcpyNodeGetParams(node, read), read.WidthInBytes * read.Height * read.Depth];
});
for (const [name, fill] of [
  ["words", () => cu.cuMemsetD32Async(first, 9, 3, stream)],
  ["rows", () => cu.cuMemsetD2D16Async(first, 8, 1, 2, 3, stream)],
]) {
  ask(`the bytes of a fill node of ${name}`, () => {
    const read = new cu.CUDA_MEMSET_NODE_PARAMS();
    return [cu.cuGraphMemsetNodeGetParams(onlyNode(fill), read), BigInt(read.elementSize) * read.width * read.height];
  });
}
ask("a kernel node read as a copy", () => cu.cuGraphMemcpyNodeGetParams(onlyNode(store(1)), new cu.CUDA_MEMCPY3D()));
ask("a kernel node read as a child", () => attempt((out) => cu.cuGraphChildGraphNodeGetGraph(onlyNode(store(1)), out)));

const addChild = (graph, child, ...after) =>
  make(cu.cuGraphAddChildGraphNode, graph, BigUint64Array.from(after), after.length, child);
function parentOf(...children) {
  const graph = newGraph();
  let after = [];
  for (const child of children) after = [addChild(graph, child, ...after)];
  return graph;
}
ask("children run in order", () => replay(instantiate(parentOf(capture(store(1)), capture(store(2))))));
ask("an empty child", () => replay(instantiate(parentOf(capture(), capture(store(2))))));
ask("a child is a copy", () => {
  const child = capture(store(5));
  const graph = parentOf(child);
  return cu.cuGraphDestroy(child) || replay(instantiate(graph));
});
ask("the nodes of a child", () => {
  const [node] = nodesOf(parentOf(capture(store(1), store(2))));
  return typesOf(make((out) => cu.cuGraphChildGraphNodeGetGraph(node, out)));
});

const captureChild = (child) => () => {
  const [graph, after, count] = [0, 1, 2].map(() => new BigUint64Array(1));
  must(cu.cuStreamGetCaptureInfo(stream, new Int32Array(1), null, graph, after, null, count));
  const node = make(cu.cuGraphAddChildGraphNode, graph[0], after[0], count[0], child);
  return cu.cuStreamUpdateCaptureDependencies(stream, BigUint64Array.of(node), null, 1, 1);
};
const withChild = () => capture(store(1), captureChild(child), store(3, stream, 4n));
const child = capture(store(2));
ask("a child in a capture: types", () => typesOf(withChild()));
ask("a child in a capture: edges", () => edgesOf(withChild()));
ask("a child in a capture: results", () => replay(instantiate(withChild())));
ask("capture info outside a capture", () =>
  readInt((status) => cu.cuStreamGetCaptureInfo(stream, status, null, null, null, null, null)),
);
ask("dependencies outside a capture", () => cu.cuStreamUpdateCaptureDependencies(stream, null, null, 0, 1));
ask("destroying another graph in a capture", () => {
  const graph = capture(store(1));
  return typesOf(capture(() => cu.cuGraphDestroy(graph), store(2)));
});

const conditional = (type, value, body) => conditionalGraph(context, type, value, body);
ask("a true condition", () => replay(instantiate(conditional(IF, 1, capture(store(6))))));
ask("a false condition", () => replay(instantiate(conditional(IF, 0, capture(store(6))))));
ask("a loop of no turns", () => replay(instantiate(conditional(WHILE, 0, capture(store(6))))));
ask("a condition with no body", () => replay(instantiate(conditional(IF, 1))));
ask("the type of a conditional node", () => typesOf(conditional(IF, 1)));
ask("a conditional graph outlives what it was made from", () => {
  const graph = conditional(IF, 1, capture(store(7)));
  const executable = instantiate(graph);
  return cu.cuGraphDestroy(graph) || replay(executable);
});
ask("a copy to an array in a body", () => {
  const array = newArray({ Width: 4 });
  const body = capture(() =>
    cu.cuMemcpy2DAsync(
      new cu.CUDA_MEMCPY2D({
        srcMemoryType: 2,
        srcDevice: first,
        dstMemoryType: 3,
        dstArray: array,
        WidthInBytes: 16,
        Height: 1,
      }),
      stream,
    ),
  );
  return attempt(cu.cuGraphInstantiateWithFlags, conditional(IF, 1, body), 0);
});
const write = (value) => capture(() => cu.cuStreamWriteValue32(stream, first, value, 0));
ask("a written value: its type", () => typesOf(write(4)));
ask("a written value in a child", () => replay(instantiate(parentOf(write(4)))));
ask("a written value in a body", () => attempt(cu.cuGraphInstantiateWithFlags, conditional(IF, 1, write(4)), 0));
ask("a conditional graph as a child", () =>
  attempt(cu.cuGraphAddChildGraphNode, newGraph(), null, 0, conditional(IF, 1)),
);

for (const [change, before, after] of [
  ["a child's values", () => parentOf(capture(store(1))), () => parentOf(capture(store(2)))],
  ["a written value", () => write(1), () => write(2)],
  ["a longer child", () => parentOf(capture(store(1))), () => parentOf(capture(store(2), store(3)))],
  ["a kernel for a child", () => parentOf(capture(store(1))), () => capture(store(2))],
  ["a body's values", () => conditional(IF, 1, capture(store(1))), () => conditional(IF, 1, capture(store(2)))],
  ["a default value", () => conditional(IF, 0, capture(store(1))), () => conditional(IF, 1, capture(store(2)))],
  ["a longer body", () => conditional(IF, 1, capture(store(1))), () => conditional(IF, 1, capture(store(2), store(3)))],
  [
    "a loop for a condition",
    () => conditional(IF, 0, capture(store(1))),
    () => conditional(WHILE, 0, capture(store(2))),
  ],
]) {
  ask(`updating with ${change}: status, result and values`, () => {
    const [executable, info] = [instantiate(before()), new cu.CUgraphExecUpdateResultInfo()];
    return [0, cu.cuGraphExecUpdate(executable, after(), info), info.result, ...replay(executable).slice(1)];
  });
}
