import { type MemcpyKind, memcpy, memcpyAsync, memcpyKind, type TransferOptions } from "cuda-safe";
import { checkOptions, describe, rejectInsteadOfThrow } from "cuda-safe/extension";
import {
  type CopyArgument,
  type CopyOperand,
  checkOperand,
  matchTypes,
  resolveOperand,
  type SameElements,
  type SameInGenericCode,
} from "./operand.js";

/** What can be copied to `Target`. */
export type SourceFor<Target extends CopyArgument> = SameElements<Target> | SameInGenericCode<Target>;

const COPY_OPTIONS = ["stream", "context", "signal"];

function checkCopy(
  to: CopyArgument,
  from: CopyArgument,
  options: TransferOptions | undefined,
): [CopyOperand, CopyOperand] {
  checkOptions("copy", options, COPY_OPTIONS);
  const [target, source] = [resolveOperand(to), resolveOperand(from)];
  matchTypes("copy", checkOperand("copy", "target", target), checkOperand("copy", "source", source));
  if (target.length === source.length) return [target, source];
  throw new RangeError(
    `copy: the target ${describe(target)} has ${target.length} elements, but the source ${describe(source)} has ` +
      `${source.length}. Copy between subarrays of equal length.`,
  );
}

/** Copies between any two of typed array and buffer, of equal type and length. The ranges may overlap. */
export function copy<Target extends CopyArgument>(
  target: Target,
  source: SourceFor<Target>,
  options?: TransferOptions,
): Promise<void> {
  return rejectInsteadOfThrow(() => memcpyAsync(...checkCopy(target, source, options), options));
}

/** The blocking form of `copy`. */
export function copySync<Target extends CopyArgument>(
  target: Target,
  source: SourceFor<Target>,
  options?: TransferOptions,
): void {
  memcpy(...checkCopy(target, source, options), options);
}

/** The direction of `copy(target, source)`. Pinned memory is on the host; with managed memory it is `"default"`. */
export function copyKind(target: CopyArgument, source: CopyArgument): MemcpyKind {
  checkOperand("copyKind", "target", resolveOperand(target));
  checkOperand("copyKind", "source", resolveOperand(source));
  return memcpyKind(target, source);
}
