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
import type { Context } from "./context.js";
import { Capture, RECORDED, type Recording, refuseInCapture } from "./core/capture.js";
import type { Native } from "./core/native.js";
import { Resource } from "./core/resource.js";
import { chooseLocalStream } from "./core/stream-choice.js";
import type { StreamHandle } from "./core/stream-handle.js";
import { submit } from "./core/submit.js";
import { TrackedHandle, type Use, writing } from "./core/tracked.js";
import { CudaError, check } from "./errors.js";
import type { Stream } from "./stream.js";
import { checkFunction, checkOptions } from "./values/checks.js";

function releaseAll(uses: readonly Use[]): void {
  for (const { handle } of uses) handle.release();
}

class GraphHandle extends TrackedHandle {
  /** What a replay uses: this handle, then what was captured, each retained. */
  uses: Use[] = [];

  constructor(
    readonly stream: StreamHandle,
    native: Native,
  ) {
    super(stream.driver, native, [stream]);
  }

  replaceUses(captured: readonly Use[]): void {
    releaseAll(this.uses.slice(1));
    this.uses = [writing(this), ...captured];
  }

  protected override destroy(): void {
    super.destroy();
    this.replaceUses([]);
  }
}

/** Captures `body` and hands the recording to `adopt`, which takes over its uses unless it throws. */
function withRecording<T>(
  doing: string,
  stream: StreamHandle,
  body: () => void,
  adopt: (recording: Recording) => T,
): T {
  checkFunction(`${doing}: the argument`, body);
  stream.retain();
  let recording: Recording | undefined;
  try {
    recording = Capture.record(stream, () => {
      const result: unknown = body();
      if (!(result instanceof Promise) || result === RECORDED) return;
      result.catch(() => {});
      throw new TypeError(`${doing}: the callback must be synchronous, but it returned a promise.`);
    });
    return adopt(recording);
  } catch (error) {
    releaseAll(recording?.uses ?? []);
    throw error;
  } finally {
    recording?.graph.release.run();
    stream.release();
  }
}

/** Work that was captured once and can be replayed with one call. It keeps what it captured alive. */
export class Graph extends Resource<TrackedHandle> {
  readonly #context: Context;
  readonly #graph: GraphHandle;

  private constructor(context: Context, handle: GraphHandle) {
    super(handle, context.held.deed("graph"));
    this.#context = context;
    this.#graph = handle;
  }

  /** @internal */
  static capture(context: Context, stream: StreamHandle, body: () => void): Graph {
    return withRecording("capture", stream, body, ({ graph, uses }) => {
      const executable = stream.driver.acquire({
        call: cuGraphInstantiateWithFlags,
        create: (slot) => cuGraphInstantiateWithFlags(slot, graph.raw, 0),
        destroy: cuGraphExecDestroy,
        doing: "instantiate a graph",
      });
      const handle = new GraphHandle(stream, executable);
      handle.replaceUses(uses);
      return new Graph(context, handle);
    });
  }

  get context(): Context {
    return this.#context;
  }

  get handle(): CUgraphExec {
    return this.live("handle").raw;
  }

  /** Queues a replay, by default on the stream that it was captured on. */
  launch(options?: { stream?: Stream | undefined }): void {
    const named = checkOptions("graph.launch", options, ["stream"]).stream;
    const { raw } = this.live("graph.launch");
    refuseInCapture("Replaying a graph");
    const stream = chooseLocalStream("graph.launch", named, this.#graph.stream);
    for (const { handle, writes } of this.#graph.uses) {
      if (handle.accessCanChange) handle.checkUsable("graph.launch", stream.driver, writes);
    }
    submit(stream, this.#graph.uses, (on) => check(cuGraphLaunch(raw, on), cuGraphLaunch, "replay a graph"));
  }

  /** Captures the same work again with other values or buffers. If that fails, the graph stays as it was. */
  update(body: () => void): void {
    this.live("graph.update");
    withRecording("graph.update", this.#graph.stream, body, ({ graph, uses }) => {
      const { driver, raw } = this.live("graph.update");
      const outcome = new CUgraphExecUpdateResultInfo();
      driver.enter();
      const status = cuGraphExecUpdate(raw, graph.raw, outcome);
      if (status === CUresult.CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE) {
        const reason = enumName(CUgraphExecUpdateResult, outcome.result);
        const detail = `The work differs in more than its values (${reason}). Capture a new graph for it.`;
        throw new CudaError(status, cuGraphExecUpdate.name, "update a graph", detail);
      }
      check(status, cuGraphExecUpdate, "update a graph");
      this.#graph.replaceUses(uses);
    });
  }
}
