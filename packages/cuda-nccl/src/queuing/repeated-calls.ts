// A program often makes the same call at every step. Its checks are remembered, so that they run only once.

import { checkOptions, resolveBuffer } from "cuda-safe/extension";
import { type Call, type Options, readCollective } from "../calls/call.js";
import type { Collective } from "../calls/collectives.js";
import type { Membership } from "../lifetime/membership.js";
import { isGrouping, queueCall } from "./group.js";
import { prepareOne } from "./issue.js";
import { mayHaveMarks } from "./marks.js";
import { isPlain } from "./submit.js";

/** Remembering a call costs the garbage collector about as much as checking it this often. */
const LEAST_USES = 8;

interface Checked {
  readonly data: unknown;
  readonly into: unknown;
  readonly op: unknown;
  readonly stream: unknown;
  readonly call: Call;
  readonly queue: () => void;
}

/** For a collective that takes `op`, `into` and `stream`. */
export class RepeatedCalls {
  /** By the source's buffer and then the target's, so that neither keeps the other from being collected. */
  readonly #checked = new WeakMap<object, WeakMap<object, Checked>>();
  readonly #uses = new WeakMap<object, number>();

  constructor(
    private readonly collective: Collective,
    private readonly member: Membership,
  ) {}

  queue(data: unknown, options: Options | undefined): void {
    const { collective, member } = this;
    const { op, into, stream } = checkOptions(collective.name, options, collective.options);
    const source = resolveBuffer(data) as object;
    const target = into === undefined ? source : (resolveBuffer(into) as object);
    const byTarget = this.#checked.get(source);
    const last = byTarget?.get(target);
    const isSame =
      last !== undefined && last.data === data && last.into === into && last.op === op && last.stream === stream;
    if (isSame && !isGrouping() && !member.disposed && !mayHaveMarks(last.call)) {
      last.queue();
      return;
    }
    const call = readCollective(collective, member, data, { op, into, stream });
    if (isGrouping() || !isPlain(call) || this.#countUse(source) < LEAST_USES) {
      queueCall(call);
      return;
    }
    const queue = prepareOne(call);
    queue();
    this.#checked.set(source, (byTarget ?? new WeakMap()).set(target, { data, into, op, stream, call, queue }));
  }

  #countUse(source: object): number {
    const uses = (this.#uses.get(source) ?? 0) + 1;
    this.#uses.set(source, uses);
    return uses;
  }
}
