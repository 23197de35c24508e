import { Context } from "cuda-memory";
import { checkDriver } from "cuda-safe/extension";
import {
  CUgraphNodeType,
  CUstreamCaptureMode,
  cuGraphDestroy,
  cuGraphGetNodes,
  cuGraphNodeGetType,
  cuStreamBeginCapture,
  cuStreamEndCapture,
} from "cuda-sys/driver";

const DOING = "count kernels";

function kernelNodes(graph: bigint): number {
  const [nodes, count, type] = [new BigUint64Array(256), BigUint64Array.of(256n), new Int32Array(1)];
  checkDriver(cuGraphGetNodes(graph, nodes, count), cuGraphGetNodes, DOING);
  return nodes.subarray(0, Number(count[0])).filter((node) => {
    checkDriver(cuGraphNodeGetType(node, type), cuGraphNodeGetType, DOING);
    return type[0] === CUgraphNodeType.CU_GRAPH_NODE_TYPE_KERNEL;
  }).length;
}

/** The kernels that `body` launches, as the driver records them in a capture. */
export function countKernels(body: () => void): number {
  using stream = Context.default().createStream();
  const [raw, graph] = [stream.handle, new BigUint64Array(1)];
  // A Graph does not show its nodes. So this ends the capture itself, and leaves an empty one in its place.
  using _ = stream.capture(() => {
    body();
    checkDriver(cuStreamEndCapture(raw, graph), cuStreamEndCapture, DOING);
    checkDriver(
      cuStreamBeginCapture(raw, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL),
      cuStreamBeginCapture,
      DOING,
    );
  });
  const kernels = kernelNodes(graph[0]);
  checkDriver(cuGraphDestroy(graph[0]), cuGraphDestroy, DOING);
  return kernels;
}
