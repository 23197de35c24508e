// What calls do with error marks, which say that a tensor's contents are wrong.

import type { Context, Module } from "cuda-memory";
import { carryErrorMark, errorMarkOf, isCapturing, keepWithContext, markForCopy } from "cuda-safe/extension";
import type { Call } from "../calls/call.js";
import { RECEIVE, SEND } from "../calls/collectives.js";
import type { ValueType } from "../calls/operand.js";

const FLOATS: ReadonlySet<ValueType> = new Set(["f16", "bf16", "f32", "f64", "c64", "c128"]);

// All ones is NaN in every float type. The data is declared const since it changes only where it cannot be read.
const SOURCE = `
  extern "C" __global__ void nan_if_marked(const void* mark, const void* data, unsigned long long bytes) {
    if (*(const unsigned*)mark == 0) return;
    for (unsigned long long i = blockIdx.x * blockDim.x + threadIdx.x; i < bytes / 2; i += gridDim.x * blockDim.x)
      ((unsigned short*)data)[i] = 0xffff;
  }`;

const modules = new WeakMap<Context, Module>();

function moduleOf(context: Context): Module {
  if (!modules.has(context)) modules.set(context, keepWithContext(context.compileSync(SOURCE)));
  return modules.get(context) as Module;
}

/** A mark cannot be sent, since the peers would have to expect it. So floats whose mark is set go out as NaN. */
export function replaceMarkedData({ member, type, source, stream }: Call): void {
  const mark = source && member.size > 1 && FLOATS.has(type) ? markForCopy(source) : undefined;
  if (!source || !mark) return;
  const options = { grid: 16, block: 256, stream: mark.context.device === member.context.device ? stream : undefined };
  moduleOf(mark.context).kernel("nan_if_marked").launch(options, mark, source, source.byteLength);
}

/** In a capture, a replay may find a mark where there is none yet. */
export function mayHaveMarks({ source, target }: Call): boolean {
  if (source !== undefined && errorMarkOf(source) !== undefined) return true;
  return (target !== undefined && errorMarkOf(target) !== undefined) || isCapturing();
}

/** Gives each result the mark of this rank's data, as a copy would. */
export function carryMarks(calls: readonly Call[]): void {
  const toSelf = calls.filter(({ collective, peer, member }) => collective === SEND && peer === member.rank);
  const takeSend = ({ member }: Call): Call => {
    const index = toSelf.findIndex((send) => send.member === member);
    return toSelf.splice(index, 1)[0];
  };
  for (const call of calls) {
    const { collective, member, peer, target, stream } = call;
    const { source } = collective === RECEIVE && peer === member.rank ? takeSend(call) : call;
    if (target) carryErrorMark(target, source, stream);
  }
}
