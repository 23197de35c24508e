import { nativeHost } from "./mailbox.js";

/** Newer versions of V8 abort on a change of 32 GiB or more. */
const LARGEST_CHANGE = 2 ** 34;

/**
 * Tells the garbage collector that JavaScript objects hold `bytes` more of native memory, or fewer if it is negative.
 * Growth makes it collect sooner. Take back no more than you added.
 */
export function adjustExternalMemory(bytes: number): void {
  if (!Number.isSafeInteger(bytes))
    throw new TypeError(`adjustExternalMemory: bytes must be a whole number, but got ${String(bytes)}.`);
  for (let rest = Math.abs(bytes); rest > 0; rest -= LARGEST_CHANGE)
    nativeHost().adjustExternalMemory(Math.sign(bytes) * Math.min(rest, LARGEST_CHANGE));
}
