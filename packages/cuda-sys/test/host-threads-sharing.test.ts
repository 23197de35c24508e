import { cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRetain, cuMemAlloc, cuMemFree } from "cuda-sys/driver";
import {
  copyHold,
  drainReleasesSync,
  dropHold,
  issueTicket,
  PendingRelease,
  readTicket,
  reclaimSharedBlock,
  sharedTotal,
  shareRelease,
  takeTicket,
  ticketPrefix,
} from "cuda-sys/host";
import { isAllocated } from "cuda-testing/is-allocated";
import { expect } from "vitest";
import { test } from "./host-threads-fixture.js";

function sharedBlock(context: bigint): PendingRelease {
  const primary = new PendingRelease(cuDevicePrimaryCtxRelease, { style: "primaryContext" });
  const memory = new PendingRelease(cuMemFree, { context });
  expect([cuDevicePrimaryCtxRetain(primary.slot, 0), cuMemAlloc(memory.slot, 64)]).toEqual([0, 0]);
  expect(shareRelease(memory, { kind: "device", bytes: 64, context: primary, reuseKey: "key" })).toBe(0);
  primary.run();
  return memory;
}

test("only the last hold frees the memory, and a ticket is taken once", ({ context }) => {
  const first = sharedBlock(context);
  const address = first.handle;
  const id = issueTicket(copyHold(first), "text");
  first.run();
  expect([isAllocated(address), readTicket(id), id.startsWith(ticketPrefix())]).toEqual([true, "text", true]);
  const last = takeTicket(id);
  expect([last.handle, takeTicket(id), readTicket(id)]).toEqual([address, undefined, undefined]);
  dropHold(last);
  drainReleasesSync();
  expect(isAllocated(address)).toBe(false);
});

test("a block that waits for an idle moment is reclaimed by its kind, key and size", ({ context, held }) => {
  const hold = sharedBlock(context);
  const address = hold.handle;
  held.hold();
  dropHold(hold);
  expect([sharedTotal("device", "queued"), sharedTotal("device", "queuedBytes")]).toEqual([1, 64]);
  expect(reclaimSharedBlock("pinned", "key", 64)).toBeUndefined();
  expect(reclaimSharedBlock("device", "other", 64)).toBeUndefined();
  expect(reclaimSharedBlock("device", "key", 65)).toBeUndefined();
  const { release, bytes } = reclaimSharedBlock("device", "key", 60);
  expect([release.handle, bytes, sharedTotal("device", "queued")]).toEqual([address, 64, 0]);
  held.release();
  expect([release.run(), isAllocated(address)]).toEqual([0, false]);
});

test("an entry that is not a hold is refused, and stays", ({ context }) => {
  const plain = new PendingRelease(cuMemFree, { context });
  expect(cuMemAlloc(plain.slot, 64)).toBe(0);
  for (const use of [copyHold, dropHold, (entry) => issueTicket(entry, "")]) expect(() => use(plain)).toThrow("hold");
  expect(() => shareRelease(plain, { kind: "device", bytes: 64, context: plain })).toThrow("not a primary context");
  expect(plain.run()).toBe(0);
});
