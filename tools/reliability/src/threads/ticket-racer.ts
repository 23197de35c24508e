// A Worker of ticket-races.ts.
import assert from "node:assert/strict";
import { on } from "node:events";
import { type MessagePort, parentPort } from "node:worker_threads";
import { Context, DeviceBuffer, PinnedBuffer, revokeTicket } from "cuda-memory";
import { makeParcel, openParcel, type Parcel } from "../programs/parcel.js";

export interface Race {
  /** Every racer has this one. */
  contested: Parcel;
  /** For the same memory. */
  own: Parcel;
  revokes: boolean;
  /** One element of shared memory, which counts the racers that have yet to arrive. */
  missing: Int32Array;
}

export interface Result {
  won: boolean;
  made: Parcel;
}

const port = parentPort as MessagePort;
const context = Context.open(0);

function opens(parcel: Parcel): boolean {
  try {
    openParcel(parcel, { context }).dispose();
    return true;
  } catch (error) {
    assert.match(String(error), /already opened or revoked/);
    return false;
  }
}

async function run({ contested, own, revokes, missing }: Race): Promise<Result> {
  Atomics.sub(missing, 0, 1);
  Atomics.notify(missing, 0);
  for (let count = Atomics.load(missing, 0); count > 0; count = Atomics.load(missing, 0))
    Atomics.wait(missing, 0, count);
  const won = revokes ? revokeTicket(contested.ticket) : opens(contested);
  using source = openParcel(own, { context });
  // A pinned copy may reuse a block that another thread has just let go of.
  const copy = await (revokes ? PinnedBuffer.from(source, { context }) : DeviceBuffer.from(source, { context }));
  return { won, made: await makeParcel(copy, own.model, false) };
}

for await (const [message] of on(port, "message")) {
  if (message === "end") break;
  port.postMessage(await run(message));
}
