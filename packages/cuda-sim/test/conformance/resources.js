import * as cu from "cuda-sys/driver";
import { arrayBufferAt } from "cuda-sys/host";
import { device0, MiB, make, must } from "./ask.js";

export const arrayOf = (fields) => new cu.CUDA_ARRAY3D_DESCRIPTOR({ Format: 0x20, NumChannels: 1, ...fields });
export const newArray = (fields) => make(cu.cuArray3DCreate, arrayOf(fields));
export const arrayResource = (hArray) => new cu.CUDA_RESOURCE_DESC({ resType: 0, res: { array: { hArray } } });
export const newTexture = (array) => make(cu.cuTexObjectCreate, arrayResource(array), new cu.CUDA_TEXTURE_DESC(), null);

export const physicalOf = (fields) => new cu.CUmemAllocationProp({ type: 1, location: device0, ...fields });
export const newPhysical = (size, fields) => make(cu.cuMemCreate, size, physicalOf(fields), 0);
export const accessOf = (flags, location = device0) => new cu.CUmemAccessDesc({ location, flags });

/** Two mebibytes of mapped, writable virtual memory. */
export function mappedRange() {
  const address = make(cu.cuMemAddressReserve, 2 * MiB, 0, 0n, 0);
  must(cu.cuMemMap(address, 2 * MiB, 0, newPhysical(2 * MiB), 0));
  must(cu.cuMemSetAccess(address, 2 * MiB, accessOf(3), 1));
  return address;
}

/** The address of new device memory that holds a typed array. */
export function deviceCopyOf(values) {
  const address = make(cu.cuMemAlloc, values.byteLength);
  must(cu.cuMemcpyHtoD(address, values, values.byteLength) || cu.cuCtxSynchronize());
  return address;
}

/** An executable graph of what `queue` puts on the stream. */
export function captured(stream, queue, mode = 0) {
  must(cu.cuStreamBeginCapture(stream, mode));
  queue();
  const graph = make((out) => cu.cuStreamEndCapture(stream, out));
  return make(cu.cuGraphInstantiate, graph, 0);
}

/** A graph of one conditional node. Without a kernel that sets it, a condition keeps `value`. So a loop must be given 0. */
export function conditionalGraph(context, type, value, body) {
  const [CONDITIONAL, ASSIGN_DEFAULT] = [13, 1];
  const graph = make(cu.cuGraphCreate, 0);
  const handle = make(cu.cuGraphConditionalHandleCreate, graph, context, value, ASSIGN_DEFAULT);
  const node = new cu.CUgraphNodeParams({ type: CONDITIONAL, conditional: { handle, type, size: 1, ctx: context } });
  make(cu.cuGraphAddNode, graph, null, null, 0, node);
  const [bodyGraph] = new BigUint64Array(arrayBufferAt(node.conditional.phGraph_out, 8));
  if (body) make(cu.cuGraphAddChildGraphNode, bodyGraph, null, 0, body);
  return graph;
}
