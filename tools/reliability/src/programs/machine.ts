// Runs a program twice at once: through cuda-memory, and in program order on plain typed arrays.
import { setImmediate } from "node:timers/promises";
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
import { giveViewToNode, read, useView, write } from "./host-access.js";
import { type Access, among, type Buffer32, type On, type Operand, refusalOf, takeFrom } from "./operand.js";
import type { Operation, OperationNamed, Work } from "./operations.js";
import type { Mail } from "./parcel.js";
import { Pending } from "./pending.js";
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

export class Machine {
  #operands: Operand[] = [];
  readonly #streams: Stream[] = [];
  readonly #graphs: Captured[] = [];
  readonly #tickets: Tickets;
  readonly #pending = new Pending();
  readonly #variable: Operand;
  /** Launches are not ordered with each other by a variable that they do not name, so those share a stream. */
  readonly #variableStream: Stream;

  constructor(
    private readonly context: Context,
    private readonly kernels: Kernels,
    mail: Mail,
  ) {
    this.#tickets = new Tickets(mail);
    const buffer = DeviceBuffer.over(kernels.global("table"), "u32");
    this.#variable = { buffer, model: new Uint32Array(64), owns: false, isVariable: true };
    this.#variableStream = context.createStream();
  }

  /** Rejects if any byte that the program read, or that is left at its end, differs from the model. */
  async run(program: readonly Operation[], onOperation: () => void): Promise<void> {
    try {
      this.#variable.buffer.fill(0);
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
      await this.#pending.finished();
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
      case "write": {
        const target = among(this.#operands, operation.target);
        return target && write(target, operation, this.#unlessPlain(operation), this.#pending);
      }
      case "read": {
        const source = among(this.#operands, operation.source);
        return source && read(source, operation.waiting, this.#unlessPlain(operation), this.#pending);
      }
      case "fill":
      case "launch":
      case "copyByTemporary":
      case "copy": {
        const [effect, copied] = this.#queue(operation);
        effect?.apply();
        return copied && this.#pending.wait("waiting" in operation ? operation.waiting : "unawaited", copied);
      }
      case "share":
      case "transfer":
        return this.#makeTicket(operation);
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
        return void blendOnHost(this.#variable.model, undefined, salt);
      }
      case "readVariable":
        return read(this.#variable, operation.waiting, undefined, this.#pending);
      case "useVariable":
        return void this.#add({ ...this.#variable, buffer: this.#variable.buffer.subarray() });
      case "giveViewToNode": {
        const source = among(this.#operands, operation.source);
        return source && giveViewToNode(source, this.#pending);
      }
      case "view": {
        const reachable = this.#operands.filter(({ buffer }) => buffer instanceof HostBuffer);
        const source = among(reachable, operation.source);
        return source && useView(source, operation, this.#pending);
      }
      case "capture":
        return void this.#capture(operation);
      case "replay": {
        const chosen = among(this.#graphs, operation.graph);
        const launch = () => chosen?.graph.launch(this.#on(operation.stream));
        if (!chosen || this.#pending.isRefused(refusalOf(chosen.accesses), launch)) return undefined;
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
          : this.#pending.wait(operation.waiting, stream.finished());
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
  #on(pick: number): On {
    return { stream: this.#streams[pick % (this.#streams.length + 1)] };
  }

  #unlessPlain({ stream, plain }: OperationNamed<"read" | "write">): On | undefined {
    return plain ? undefined : this.#on(stream);
  }

  #placed(pick: number): On & { context: Context } {
    return { context: this.context, ...this.#on(pick) };
  }

  #stream(pick: number): Stream {
    return this.#on(pick).stream ?? this.context.stream;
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

  #makeTicket({ name, source }: OperationNamed<"share" | "transfer">): Promise<unknown> | undefined {
    const [operand, shared] = [among(this.#operands, source), name === "share"];
    if (!operand || this.#pending.isRefused(sendingRefusal(operand, shared), () => operand.buffer[name]()))
      return undefined;
    const failure = this.#tickets.make(operand, shared);
    if (!failure && !shared) this.#forgetDisposed(operand);
    return failure;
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

  /** Gives no effect for work that was refused. An awaited copy also gives its promise. */
  #queue(work: Work): [Effect?, Promise<unknown>?] {
    const target = among(this.#operands, work.target);
    if (!target) return [];
    const source = "source" in work ? (among(this.#operands, work.source) as Operand) : target;
    const { effect, start } = planWork(this.kernels, work, target, source, this.#on(work.stream));
    return this.#pending.isRefused(refusalOf([effect]), start) ? [] : [effect, start()];
  }

  #capture({ stream, work, loop }: OperationNamed<"capture">): void {
    const [effects, accesses]: [Effect[], Access[]] = [[], []];
    const record = (list: Work[]) =>
      list.flatMap((each) => {
        const [effect, copied] = this.#queue(each);
        if (copied) this.#pending.add(copied);
        // An empty fill or copy records nothing.
        if (effect && (effect.target.length > 0 || each.name === "launch")) accesses.push(effect);
        return effect ?? [];
      });
    const graph = this.#stream(stream).capture(() => {
      effects.push(...record(work));
      if (!loop) return;
      const short = this.#graphs.filter((earlier) => earlier.effects.length <= MOST_INNER_EFFECTS);
      const inner = loop.graph === null ? undefined : among(short, loop.graph);
      repeatOnDevice(this.kernels, loop.turns, () => {
        const turn = record(loop.body);
        if (inner && !this.#pending.isRefused(refusalOf(inner.accesses), () => inner.graph.launch())) {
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
