// What scripts with several ranks use. Each simulated device is one rank.
import * as cu from "cuda-sys/driver";
import * as nccl from "cuda-sys/nccl";
import { make, must, newStream, openContext } from "./conformance/ask.js";

export const { ncclInt32 } = nccl.ncclDataType_t;

/** The status of a group around `body`. */
export function grouped(body) {
  must(nccl.ncclGroupStart());
  body();
  return nccl.ncclGroupEnd();
}

export function asyncError(communicator) {
  const status = new Int32Array(1);
  must(nccl.ncclCommGetAsyncError(communicator, status));
  return status[0];
}

export function newId() {
  const id = new nccl.ncclUniqueId();
  must(nccl.ncclGetUniqueId(id));
  return id;
}

export class Rank {
  constructor(rank, communicator) {
    this.rank = rank;
    this.communicator = communicator;
    this.context = openContext(rank);
    this.stream = newStream();
  }

  /** The last two arguments of a collective. */
  get on() {
    return [this.communicator, this.stream];
  }

  upload(values, Type = Int32Array) {
    const elements = Type.from(values);
    must(cu.cuCtxSetCurrent(this.context));
    const address = make(cu.cuMemAlloc, elements.byteLength);
    must(cu.cuMemcpyHtoD(address, elements, elements.byteLength) || cu.cuStreamSynchronize(null));
    return address;
  }

  read(address, length, Type = Int32Array) {
    const values = new Type(length);
    must(cu.cuCtxSetCurrent(this.context) || cu.cuStreamSynchronize(this.stream));
    must(cu.cuMemcpyDtoH(values, address, values.byteLength));
    return [...values];
  }

  /** Sums one element in place. */
  sum(address, stream = this.stream) {
    return nccl.ncclAllReduce(address, address, 1, ncclInt32, 0, this.communicator, stream);
  }
}

export function joinAll(count) {
  const handles = new BigUint64Array(count);
  must(nccl.ncclCommInitAll(handles, count, null));
  return Array.from(handles, (handle, rank) => new Rank(rank, handle));
}
