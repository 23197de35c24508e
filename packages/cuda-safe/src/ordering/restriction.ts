// What a thread may still do with an allocation that other threads can reach. Their work is not ordered with its own.
import { DisposedError } from "../device/errors.js";

/** Shared memory can only be read. Transferred memory cannot be used at all, by the owners and graphs that remain. */
export type Restriction = "shared" | "transferred";

export function forbids(restriction: Restriction | undefined, writes: boolean): boolean {
  return restriction !== undefined && (writes || restriction === "transferred");
}

export function checkRestriction(doing: string, restriction: Restriction | undefined, writes: boolean): void {
  if (!forbids(restriction, writes)) return;
  if (restriction === "transferred")
    throw new DisposedError(`${doing}: cannot use this memory, because it was moved away by transfer().`);
  throw new TypeError(
    `${doing}: this would write to shared memory, which is read-only from share() on. Write to a copy, or use ` +
      "transfer() instead. A kernel that only reads it must declare that pointer const, or get a readOnly tensor map.",
  );
}
