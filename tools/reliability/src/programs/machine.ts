// Runs a program twice at once: through cuda-memory, and in program order on plain typed arrays.
import assert from "node:assert/strict";
import { setImmediate, setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { isMainThread } from "node:worker_threads";
import { deflate, inflateSync } from "node:zlib";
import {
  type Context,
  DeviceBuffer,
  type Graph,
  HostBuffer,
  ManagedBuffer,
  type Memory,
  PinnedBuffer,
  type Stream,
  trim,
} from "cuda-memory";
import { retainMemory } from "cuda-safe/extension";
import { collectGarbage } from "../collect-garbage.js";
import { blendOnHost, compare, type Kernels, LINGER_CYCLES, pattern } from "../kernels.js";
import { repeatOnDevice } from "./device-loop.js";
import { type Access, among, type Buffer32, type Operand, refusalOf, takeFrom } from "./operand.js";
import type { Operation, OperationNamed, Waiting, Work } from "./operations.js";
import type { Mail } from "./parcel.js";
import { sendingRefusal, Tickets } from "./tickets.js";
import { type Effect, planWork } from "./work.js";

interface Captured {
  graph: Graph;
  effects: Effect[];
  /** Those of a loop that never turns are here too. */
  accesses: Access[];
}

const MOST_OPERANDS = 10;
const MOST_STREAMS = 4;
const MOST_INNER_EFFECTS = 20;

/**
 * What a view holds by the time that zlib's thread reads it. Node aborts the process if a Worker is terminated while it
 * makes a zlib stream, so in a Worker a timer stands in.
 */
async function readLater(view: Uint32Array): Promise<Uint32Array> {
  if (!isMainThread) return setTimeout(1, view);
  const zipped = await promisify(deflate)(view, { level: 1 });
  return new Uint32Array(new Uint8Array(inflateSync(zipped)).buffer);
}

export class Machine {
  #operands: Operand[] = [];
  readonly #streams: Stream[] = [];
  readonly #graphs: Captured[] = [];
  readonly #tickets: Tickets;
  readonly #unawaited: Promise<unknown>[] = [];
  readonly #variable: DeviceBuffer<"u32">;
  /** Launches are not ordered with each other by a variable that they do not name, so those share a stream. */
  readonly #variableStream: Stream;
  readonly #variableModel = new Uint32Array(64);

  constructor(
    private readonly context: Context,
    private readonly kernels: Kernels,
    mail: Mail,
  ) {
    this.#tickets = new Tickets(mail);
    this.#variable = DeviceBuffer.over(kernels.global("table"), "u32");
    this.#variableStream = context.createStream();
  }

  /** Rejects if any byte that the program read, or that is left at its end, differs from the model. */
  async run(program: readonly Operation[], onOperation: () => void): Promise<void> {
    try {
      this.#variable.fill(0);
      this.#streams.push(this.context.createStream(), this.context.createStream());
      for (const salt of [1, 2]) {
        await this.#allocate({ name: "allocate", kind: "pooled", length: 256, stream: salt, salt, contents: "fill" });
      }
      for (const operation of program) {
        const waited = this.#perform(operation);
        if (waited) await waited;
        onOperation();
      }
      for (const { buffer, model } of this.#operands) compare("at the end", await buffer.toArray(), model);
      await this.#checkUnopened();
      await Promise.all(this.#unawaited);
      await this.context.finished();
    } finally {
      for (const { buffer } of this.#operands) buffer.dispose();
      for (const owner of [this.#variableStream, ...this.#streams, ...this.#graphs.map(({ graph }) => graph)])
        owner.dispose();
    }
  }

  #perform(operation: Operation): Promise<unknown> | undefined {
    switch (operation.name) {
      case "allocate":
        return this.#allocate(operation);
      case "slice":
        return void this.#slice(operation);
      case "changeOwner":
        return void this.#changeOwner(operation);
      case "write":
        return this.#write(operation);
      case "read":
        return this.#read(operation);
      case "fill":
      case "launch":
      case "copyByTemporary":
      case "copy": {
        const [effect, copied] = this.#queue(operation);
        effect?.apply();
        return copied && this.#wait("waiting" in operation ? operation.waiting : "unawaited", copied);
      }
      case "share":
      case "transfer":
        return void this.#makeTicket(operation);
      case "open":
        return this.#addOpened(this.#tickets.open(operation.ticket, this.#placed(operation.stream)));
      case "post":
        return this.#tickets.post(operation.ticket);
      case "receive":
        return this.#addOpened(this.#tickets.receive(this.#placed(operation.stream)));
      case "revoke":
        return this.#tickets.revoke(operation.ticket, operation.drops);
      case "launchOnVariable": {
        const { salt, lingers } = operation;
        const shape = { threads: 64, stream: this.#variableStream };
        this.kernels.kernel("scrambleTable").launch(shape, salt, lingers * LINGER_CYCLES);
        return void blendOnHost(this.#variableModel, undefined, salt);
      }
      case "readVariable":
        return this.#check(this.#variable, this.#variableModel, operation.waiting, undefined);
      case "useVariable":
        return void this.#add({
          buffer: this.#variable.subarray(),
          model: this.#variableModel,
          owns: false,
          isVariable: true,
        });
      case "giveViewToNode":
        return this.#giveViewToNode(operation);
      case "view":
        return this.#view(operation);
      case "capture":
        return void this.#capture(operation);
      case "replay": {
        const chosen = among(this.#graphs, operation.graph);
        const launch = () => chosen?.graph.launch(this.#on(operation.stream));
        if (!chosen || this.#isRefused(refusalOf(chosen.accesses), launch)) return undefined;
        launch();
        for (const effect of chosen.effects) effect.apply();
        return undefined;
      }
      case "createStream":
        if (this.#streams.length === MOST_STREAMS) this.#streams.shift()?.dispose();
        return void this.#streams.push(this.context.createStream());
      case "signal": {
        using event = this.#stream(operation.from).record();
        return void this.#stream(operation.to).waitFor(event);
      }
      case "finish": {
        const stream = this.#stream(operation.stream);
        return operation.waiting === "blocking"
          ? void stream.synchronize()
          : this.#wait(operation.waiting, stream.finished());
      }
      case "dispose":
      case "drop":
        return void this.#letGo(operation);
      case "yield":
        return setImmediate();
      case "reclaim":
        return operation.by === "trim" ? void trim() : collectGarbage();
    }
  }

  /** Sometimes names no stream, which leaves the choice to the library. */
  #on(pick: number): { stream?: Stream } {
    return { stream: this.#streams[pick % (this.#streams.length + 1)] };
  }

  #placed(pick: number): { context: Context; stream?: Stream } {
    return { context: this.context, ...this.#on(pick) };
  }

  #stream(pick: number): Stream {
    return this.#on(pick).stream ?? this.context.stream;
  }

  #wait(waiting: Waiting, promise: Promise<unknown>): Promise<unknown> | undefined {
    if (waiting === "awaited") return promise;
    promise.catch(() => {});
    return void this.#unawaited.push(promise);
  }

  /** With a `refusal`, makes the attempt, which must throw or reject with that message. */
  #isRefused(refusal: RegExp | undefined, attempt: () => unknown): boolean {
    if (refusal)
      this.#wait(
        "unawaited",
        assert.rejects(async () => attempt(), refusal),
      );
    return refusal !== undefined;
  }

  #add(operand: Operand): void {
    this.#operands.push(operand);
    if (this.#operands.length > MOST_OPERANDS) this.#letGo({ name: "dispose", owner: "buffer", which: 0 });
  }

  #allocate({ kind, length, stream, salt, contents }: OperationNamed<"allocate">): Promise<void> | undefined {
    const Class = ({ pinned: PinnedBuffer, managed: ManagedBuffer }[kind as string] ??
      DeviceBuffer) as typeof DeviceBuffer;
    const options = { ...this.#placed(stream), ...(kind === "plain" && { pooled: false }) };
    const model = contents === "from" ? pattern(length, salt) : new Uint32Array(length);
    const add = (buffer: Buffer32) => this.#add({ buffer, model, owns: true });
    if (contents === "from") return Class.from(model, options).then(add);
    if (contents === "zeros") return void add(Class.alloc("u32", length, options));
    model.fill(salt);
    return void add(Class.allocUnsafe("u32", length, options).fill(salt));
  }

  #slice({ source, start, end }: OperationNamed<"slice">): void {
    const whole = among(this.#operands, source);
    if (!whole) return;
    const { buffer, model } = whole;
    // Small starts give the close overlaps that need scratch memory.
    const from = Math.min(model.length, start < 16 ? start : Math.floor((model.length * start) / 128));
    const to = model.length - Math.floor(((model.length - from) * end) / 128);
    this.#add({ ...whole, buffer: buffer.subarray(from, to), model: model.subarray(from, to), owns: false });
  }

  /** The program goes on with a second owner of a buffer, and disposes the first. */
  #changeOwner({ source }: OperationNamed<"changeOwner">): void {
    const operand = among(this.#operands, source);
    if (!operand?.owns) return;
    const Class = operand.buffer.constructor as new (memory: Memory, type: "u32") => Buffer32;
    const buffer = new Class(retainMemory(operand.buffer), "u32");
    this.#letGo({ name: "dispose", owner: "buffer", which: this.#operands.indexOf(operand) });
    this.#add({ ...operand, buffer });
  }

  #makeTicket({ name, source }: OperationNamed<"share" | "transfer">): void {
    const operand = among(this.#operands, source);
    if (!operand || this.#isRefused(sendingRefusal(operand, name === "share"), () => operand.buffer[name]())) return;
    this.#tickets.make(operand, name === "share");
    if (name === "transfer") this.#forgetDisposed(operand);
  }

  async #addOpened(opening: Promise<Operand | undefined>): Promise<void> {
    const operand = await opening;
    if (operand) this.#add(operand);
  }

  async #checkUnopened(): Promise<void> {
    for (const options = { context: this.context }; ; ) {
      const operand = (await this.#tickets.open(0, options)) ?? (await this.#tickets.receive(options));
      if (!operand) return;
      using buffer = operand.buffer;
      compare("a ticket at the end", await buffer.toArray(), operand.model);
    }
  }

  /** With no options at all, a small copy may take the fast path. */
  #write({ target, stream, salt, waiting, plain }: OperationNamed<"write">): Promise<unknown> | undefined {
    const operand = among(this.#operands, target);
    if (!operand) return undefined;
    const offset = plain || salt % 2 === 0 ? 0 : salt % (operand.model.length + 1);
    const values = pattern(operand.model.length - offset, salt);
    const options = plain ? undefined : { offset, ...this.#on(stream) };
    const write = () =>
      waiting === "blocking" ? void operand.buffer.writeSync(values, options) : operand.buffer.write(values, options);
    if (this.#isRefused(refusalOf([{ target: operand.model }]), write)) return undefined;
    operand.model.set(values, offset);
    const written = write();
    if (!written) return undefined;
    // The array is the caller's again at once, unless it is large.
    if (values.byteLength <= 1 << 20) values.fill(0xdead);
    return this.#wait(waiting, written);
  }

  #read({ source, stream, waiting, plain }: OperationNamed<"read">): Promise<unknown> | undefined {
    const operand = among(this.#operands, source);
    return operand && this.#check(operand.buffer, operand.model, waiting, plain ? undefined : this.#on(stream));
  }

  #check(buffer: Buffer32, model: Uint32Array, waiting: Waiting, on: { stream?: Stream } | undefined) {
    const [expected, actual] = [model.slice(), new Uint32Array(on ? 0 : model.length)];
    const check = (values: Uint32Array) => compare(`${waiting} read`, values, expected);
    if (waiting !== "blocking")
      return this.#wait(waiting, (on ? buffer.toArray(on) : buffer.read(actual).then(() => actual)).then(check));
    if (!on) buffer.readSync(actual);
    return void check(on ? buffer.toArraySync(on) : actual);
  }

  /** Gives no effect for work that was refused. An awaited copy also gives its promise. */
  #queue(work: Work): [Effect?, Promise<unknown>?] {
    const target = among(this.#operands, work.target);
    if (!target) return [];
    const source = "source" in work ? (among(this.#operands, work.source) as Operand) : target;
    const { effect, start } = planWork(this.kernels, work, target, source, this.#on(work.stream));
    return this.#isRefused(refusalOf([effect]), start) ? [] : [effect, start()];
  }

  async #view({ source, salt, blocking, writes }: OperationNamed<"view">): Promise<void> {
    const reachable = this.#operands.filter(({ buffer }) => buffer instanceof HostBuffer);
    const operand = among(reachable, source);
    if (!operand) return;
    const buffer = operand.buffer as PinnedBuffer<"u32">;
    if (this.#isRefused(refusalOf([{ target: operand.model }]), () => (blocking ? buffer.viewSync() : buffer.view())))
      return;
    const view = blocking ? buffer.viewSync() : await buffer.view();
    compare("view", view, operand.model);
    if (writes) for (const values of [view, operand.model]) blendOnHost(values, undefined, salt);
  }

  /** As a server does: one of Node's threads reads a view of a buffer that is disposed, while others are allocated. */
  async #giveViewToNode({ source }: OperationNamed<"giveViewToNode">): Promise<void> {
    const operand = among(this.#operands, source);
    if (!operand) return;
    const expected = operand.model.slice();
    using pinned = await PinnedBuffer.from(operand.buffer, { context: this.context });
    const checked = readLater(await pinned.view()).then((values) => compare("disposed view", values, expected));
    this.#wait("unawaited", checked);
  }

  #capture({ stream, work, loop }: OperationNamed<"capture">): void {
    const [effects, accesses]: [Effect[], Access[]] = [[], []];
    const record = (list: Work[]) =>
      list.flatMap((each) => {
        const [effect, copied] = this.#queue(each);
        if (copied) this.#wait("unawaited", copied);
        if (effect) accesses.push(effect);
        return effect ?? [];
      });
    const graph = this.#stream(stream).capture(() => {
      effects.push(...record(work));
      if (!loop) return;
      const short = this.#graphs.filter((earlier) => earlier.effects.length <= MOST_INNER_EFFECTS);
      const inner = loop.graph === null ? undefined : among(short, loop.graph);
      repeatOnDevice(this.kernels, loop.turns, () => {
        const turn = record(loop.body);
        if (inner && !this.#isRefused(refusalOf(inner.accesses), () => inner.graph.launch())) {
          inner.graph.launch();
          turn.push(...inner.effects);
          accesses.push(...inner.accesses);
        }
        for (let i = 0; i < loop.turns; i++) effects.push(...turn);
      });
    });
    this.#graphs.push({ graph, effects, accesses });
  }

  #letGo({ name, owner, which }: OperationNamed<"dispose" | "drop">): void {
    if (owner !== "buffer") {
      const taken = owner === "graph" ? takeFrom(this.#graphs, which)?.graph : takeFrom(this.#streams, which);
      if (name === "dispose") taken?.dispose();
      return;
    }
    const operand = takeFrom(this.#operands, which);
    if (!operand || name === "drop") return;
    operand.buffer.dispose();
    if (operand.owns) this.#forgetDisposed(operand);
  }

  /** Forgets a disposed owner and its slices. */
  #forgetDisposed(owner: Operand): void {
    const slices = this.#operands.filter(({ model }) => model.buffer === owner.model.buffer);
    if (slices.some(({ buffer }) => !buffer.disposed)) throw new Error("A slice outlived its disposed buffer.");
    this.#operands = this.#operands.filter((other) => !slices.includes(other));
  }
}
