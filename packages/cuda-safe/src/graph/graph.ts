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
import { isProfilerAttached } from "../device/profiler-state.js";
import { ContextResource } from "../ordering/context-handle.js";
import { type PeerLink, throwIfReported } from "../ordering/dependencies.js";
import { launchNamed } from "../ordering/launches.js";
import { checkRestriction } from "../ordering/restriction.js";
import { chooseLocalStream } from "../ordering/stream-choice.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { submit } from "../ordering/submit.js";
import { type Access, TrackedHandle, writing } from "../ordering/tracked-handle.js";
import type { DriverContext } from "../ownership/driver-context.js";
import { type NativeHandle, releaseNow } from "../ownership/native-handle.js";
import type { Stream } from "../stream/stream.js";
import { checkOptions } from "../values/checks.js";
import { withRawGraph } from "./assembly.js";
import { describeInDot } from "./dot.js";
import { recordInside } from "./nesting.js";
import { BODY_LIMITS } from "./node-limits.js";
import { type Captured, recorder, withRecording } from "./recorder.js";

function instantiate(driver: DriverContext, { recording }: Captured): NativeHandle {
  const [call, doing] = [cuGraphInstantiateWithFlags, "instantiate a graph"];
  return withRawGraph(driver, recording, (graph) => {
    const create = (slot: bigint) => {
      const status = call(slot, graph, 0);
      if (status !== CUresult.CUDA_ERROR_INVALID_VALUE || recording.onlySegment) return status;
      throw new CudaError(status, call.name, doing, BODY_LIMITS);
    };
    return driver.acquire({ call, create, destroy: cuGraphExecDestroy, doing });
  });
}

class GraphHandle extends TrackedHandle {
  /** What a replay uses: this handle, and then the captured operands, which it retains. */
  accesses: Access[] = [];
  #links: PeerLink[] = [];
  override holdsData = false;
  readonly #predatesProfiler = !isProfilerAttached;
  #reinstantiated: NativeHandle | undefined = undefined;

  constructor(
    readonly stream: StreamHandle,
    native: NativeHandle,
    public captured: Captured,
  ) {
    super(stream.driver, native, [stream]);
    this.#retainCaptured();
  }

  override checkUsable(doing: string): void {
    throw new TypeError(`${doing}: a Graph cannot be an operand. Replay it with launch(), which orders what it uses.`);
  }

  /** What to replay. CUPTI sees only one turn of a loop that was instantiated before it attached, so that is done again. */
  get #executable(): bigint {
    if (!isProfilerAttached || !this.#predatesProfiler || this.captured.recording.onlySegment) return this.raw;
    this.#reinstantiated ??= instantiate(this.driver, this.captured);
    return this.#reinstantiated.raw;
  }

  /** Queues a replay, inside those of its links from `index` on. */
  launch(stream: bigint, index = 0): void {
    if (index === 0 && this.#links.length > 0)
      for (const { handle } of this.accesses) throwIfReported(handle.history.dependencies);
    if (index < this.#links.length) this.#links[index].replay(stream, () => this.launch(stream, index + 1));
    else check(cuGraphLaunch(this.#executable, stream), cuGraphLaunch, "replay a graph");
  }

  /** The new capture still holds its operands, so none that both have is freed in between. */
  replace(captured: Captured): void {
    this.#releaseCaptured();
    this.captured = captured;
    this.#retainCaptured();
  }

  #retainCaptured(): void {
    const { recording, operands } = this.captured;
    recording.retain();
    for (const { handle } of operands) handle.retain();
    this.accesses = [writing(this), ...operands];
    this.#links = operands.flatMap(({ handle }) => handle.peers?.link ?? []);
  }

  #releaseCaptured(): void {
    if (this.#reinstantiated) releaseNow(this.#reinstantiated);
    this.#reinstantiated = undefined;
    this.captured.recording.release();
    for (const { handle } of this.captured.operands) handle.release();
  }

  protected override destroy(): void {
    super.destroy();
    this.#releaseCaptured();
  }
}

/** Work that was captured once and can be replayed with one call. It keeps what it captured alive. */
export class Graph extends ContextResource<GraphHandle> {
  /** @internal */
  static capture(context: Context, stream: StreamHandle, body: () => void): Graph {
    return withRecording("capture", context, stream, body, (captured) => {
      const handle = new GraphHandle(stream, instantiate(stream.driver, captured), captured);
      return new Graph(context, handle, context.held.ownerRecord("graph"));
    });
  }

  get handle(): CUgraphExec {
    return this.live("handle").raw;
  }

  /** Queues a replay, by default on the stream that it was captured on. Inside a capture, it records its work there. */
  launch(options?: { stream?: Stream | undefined }): void {
    const named = checkOptions("graph.launch", options, ["stream"]).stream;
    const graph = this.live("graph.launch");
    const { accesses, captured, stream: own } = graph;
    const stream = chooseLocalStream("graph.launch", named, own);
    for (const { handle, writes } of accesses) {
      checkRestriction("graph.launch", handle.history.restriction, writes);
      if (handle.accessCanChange) handle.checkUsable("graph.launch", stream.driver, writes);
    }
    launchNamed(stream, captured.name, () => {
      if (recorder) recordInside(recorder, stream, captured);
      else submit(stream, accesses, (on) => graph.launch(on));
    });
  }

  /** Captures the same work again with other values or buffers. If that fails, the graph stays as it was. */
  update(body: () => void): void {
    withRecording("graph.update", this.context, this.live("graph.update").stream, body, (captured) => {
      const handle = this.live("graph.update");
      const outcome = new CUgraphExecUpdateResultInfo();
      const status = withRawGraph(handle.driver, captured.recording, (graph) => {
        handle.driver.enter();
        return cuGraphExecUpdate(handle.raw, graph, outcome);
      });
      if (status === CUresult.CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE) {
        const reason = enumName(CUgraphExecUpdateResult, outcome.result);
        const detail = `The work differs in more than its values (${reason}). Capture a new graph for it.`;
        throw new CudaError(status, cuGraphExecUpdate.name, "update a graph", detail);
      }
      check(status, cuGraphExecUpdate, "update a graph");
      handle.replace(captured);
    });
  }

  /** Its kernels, copies and fills and their order, in the language of Graphviz. */
  toDot(): string {
    const { driver, captured } = this.live("graph.toDot");
    driver.enter();
    return describeInDot(captured.recording);
  }
}
