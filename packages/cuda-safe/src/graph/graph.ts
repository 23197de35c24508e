import { enumName } from "cuda-sys";
import {
  type CUgraphExec,
  CUgraphExecUpdateResult,
  CUgraphExecUpdateResultInfo,
  CUresult,
  cuGraphExecDestroy,
  cuGraphExecUpdate,
  cuGraphInstantiateWithFlags,
  cuGraphLaunch,
} from "cuda-sys/driver";
import type { Context } from "../context/context.js";
import { CudaError, check } from "../device/errors.js";
import { refuseInCapture } from "../ordering/capture.js";
import { ContextResource } from "../ordering/context-handle.js";
import { chooseLocalStream } from "../ordering/stream-choice.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { submit } from "../ordering/submit.js";
import { type Access, TrackedHandle, writing } from "../ordering/tracked-handle.js";
import type { NativeHandle } from "../ownership/native-handle.js";
import type { Stream } from "../stream/stream.js";
import { checkOptions } from "../values/checks.js";
import { withRecording } from "./recording.js";

class GraphHandle extends TrackedHandle {
  /** What a replay uses: this handle, and then the captured operands, which it retains. */
  accesses: Access[] = [];

  constructor(
    readonly stream: StreamHandle,
    native: NativeHandle,
  ) {
    super(stream.driver, native, [stream]);
  }

  override checkUsable(doing: string): void {
    throw new TypeError(`${doing}: a Graph cannot be an operand. Replay it with launch(), which orders what it uses.`);
  }

  setOperands(operands: readonly Access[]): void {
    for (const { handle } of operands) handle.retain();
    for (const { handle } of this.accesses.slice(1)) handle.release();
    this.accesses = [writing(this), ...operands];
  }

  protected override destroy(): void {
    super.destroy();
    this.setOperands([]);
  }
}

/** Work that was captured once and can be replayed with one call. It keeps what it captured alive. */
export class Graph extends ContextResource<GraphHandle> {
  /** @internal */
  static capture(context: Context, stream: StreamHandle, body: () => void): Graph {
    return withRecording("capture", context, stream, body, (graph, operands) => {
      const executable = stream.driver.acquire({
        call: cuGraphInstantiateWithFlags,
        create: (slot) => cuGraphInstantiateWithFlags(slot, graph, 0),
        destroy: cuGraphExecDestroy,
        doing: "instantiate a graph",
      });
      const handle = new GraphHandle(stream, executable);
      handle.setOperands(operands);
      return new Graph(context, handle, context.held.ownerRecord("graph"));
    });
  }

  get handle(): CUgraphExec {
    return this.live("handle").raw;
  }

  /** Queues a replay, by default on the stream that it was captured on. */
  launch(options?: { stream?: Stream | undefined }): void {
    const named = checkOptions("graph.launch", options, ["stream"]).stream;
    const { raw, accesses, stream: captured } = this.live("graph.launch");
    refuseInCapture("Replaying a graph");
    const stream = chooseLocalStream("graph.launch", named, captured);
    for (const { handle, writes } of accesses) {
      if (handle.accessCanChange) handle.checkUsable("graph.launch", stream.driver, writes);
    }
    submit(stream, accesses, (on) => check(cuGraphLaunch(raw, on), cuGraphLaunch, "replay a graph"));
  }

  /** Captures the same work again with other values or buffers. If that fails, the graph stays as it was. */
  update(body: () => void): void {
    withRecording("graph.update", this.context, this.live("graph.update").stream, body, (graph, operands) => {
      const handle = this.live("graph.update");
      const outcome = new CUgraphExecUpdateResultInfo();
      handle.driver.enter();
      const status = cuGraphExecUpdate(handle.raw, graph, outcome);
      if (status === CUresult.CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE) {
        const reason = enumName(CUgraphExecUpdateResult, outcome.result);
        const detail = `The work differs in more than its values (${reason}). Capture a new graph for it.`;
        throw new CudaError(status, cuGraphExecUpdate.name, "update a graph", detail);
      }
      check(status, cuGraphExecUpdate, "update a graph");
      handle.setOperands(operands);
    });
  }
}
