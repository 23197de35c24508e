import { Stream, trim } from "cuda-safe";

/** Too large to be kept as a spare the first time, so that disposing queues its free at once. */
export const BLOCK = 17 << 20;
export const KINDS = ["its own", "an exposed", "a borrowed"];

export function streamOfKind(context, kind) {
  const owned = context.createStream();
  const raw = kind === "its own" ? 0n : owned.handle;
  const stream = kind === "a borrowed" ? Stream.borrow(raw, { context }) : owned;
  return {
    stream,
    [Symbol.dispose]() {
      stream.dispose();
      trim();
      owned.dispose();
    },
  };
}
