// The operations that a capture can record: fills, launches and copies.
import { copy, copySync } from "cuda-memory";
import { Blend, blendOnHost, type Kernels, LINGER_CYCLES } from "../kernels.js";
import { copyByTemporary } from "./copy-by-temporary.js";
import type { Access, On, Operand } from "./operand.js";
import type { OperationNamed, Work } from "./operations.js";

/** Work on the model that has been put off, as a capture puts it off on the GPU. */
export interface Effect extends Access {
  apply(): void;
}

export interface PlannedWork {
  effect: Effect;
  /** Queues it through the library. */
  start(): Promise<unknown> | undefined;
}

// Made out here, so that an effect holds on to the model alone and a dropped buffer can be collected.
const filling = (target: Uint32Array, value: number): Effect => ({ target, apply: () => target.fill(value) });
const copying = (target: Uint32Array, source: Uint32Array): Effect => ({
  target,
  source,
  apply: () => target.set(source),
});
const blending = (target: Uint32Array, source: Uint32Array | undefined, salt: number): Effect => ({
  target,
  source,
  apply: () => blendOnHost(target, source, salt),
});

/** How many elements lie between the starts of two operands. */
function distance({ model: a }: Operand, { model: b }: Operand): number {
  return a.buffer === b.buffer ? Math.abs(a.byteOffset - b.byteOffset) / 4 : Infinity;
}

function planLaunch(kernels: Kernels, work: OperationNamed<"launch">, target: Operand, source: Operand, on: On) {
  const { salt, passing, lingers } = work;
  const length = Math.min(target.model.length, source.model.length);
  // A kernel whose threads read what others write has no one result.
  const alone = distance(target, source) < length;
  const shape = { grid: length > 4096 ? 16 : 1, block: 64, ...on };
  const cycles = lingers === 7 ? LINGER_CYCLES : 0;
  function start(): undefined {
    if (alone) kernels.kernel("scramble").launch(shape, target.buffer, length, salt, cycles);
    else if (passing === "arguments")
      kernels.kernel("blend").launch(shape, target.buffer, source.buffer, length, salt, cycles);
    else {
      const [to, from] = [target, source].map(({ buffer }) =>
        passing === "struct" || !length ? buffer : buffer.address,
      );
      const packed = Blend.pack({ target: to, source: from, n: length, salt });
      kernels.kernel("blendStruct").launch({ ...shape, grid: 1 }, packed, cycles);
    }
  }
  return { effect: blending(target.model.subarray(0, length), alone ? undefined : source.model, salt), start };
}

export function planWork(kernels: Kernels, work: Work, target: Operand, source: Operand, on: On): PlannedWork {
  if (work.name === "fill")
    return { effect: filling(target.model, work.salt), start: () => void target.buffer.fill(work.salt, on) };
  if (work.name === "launch") return planLaunch(kernels, work, target, source, on);
  const length = Math.min(target.model.length, source.model.length);
  const [to, from] = [target.buffer.subarray(0, length), source.buffer.subarray(0, length)];
  const effect = copying(target.model.subarray(0, length), source.model.subarray(0, length));
  // Only the raw form is refused as a whole. The other would leave its first copy in a capture.
  if (work.name === "copyByTemporary")
    return { effect, start: () => void copyByTemporary(to, from, on.stream, work.raw || to.shared) };
  return { effect, start: () => (work.waiting === "blocking" ? void copySync(to, from, on) : copy(to, from, on)) };
}
