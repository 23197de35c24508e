// Messages between the hosts of two ranks. They go through the communicator, after the calls that it has queued.

import { DeviceBuffer, scope } from "cuda-memory";
import { readSendOrReceive } from "../calls/call.js";
import { RECEIVE, SEND } from "../calls/collectives.js";
import type { Membership } from "../lifetime/membership.js";
import { issueAll } from "./issue.js";

interface Route {
  readonly member: Membership;
  readonly peer: number;
}

function swap(routes: readonly Route[], outgoing: Uint8Array[], incomingBytes: number[]): Uint8Array[] {
  return scope((own) => {
    const incoming: DeviceBuffer<"u8">[] = [];
    const calls = routes.flatMap(({ member, peer }, i) => {
      const context = member.liveContext;
      incoming.push(own(DeviceBuffer.alloc("u8", incomingBytes[i], { context })));
      return [
        readSendOrReceive(SEND, member, own(DeviceBuffer.fromSync(outgoing[i], { context })), { to: peer }),
        readSendOrReceive(RECEIVE, member, incoming[i], { from: peer }),
      ];
    });
    issueAll(calls);
    return incoming.map((buffer) => buffer.toArraySync());
  });
}

/** Sends each peer its message, and blocks until that has sent one back. */
export function exchange<T>(routes: readonly (Route & { readonly message: T })[]): T[] {
  const texts = routes.map(({ message }) => Buffer.from(JSON.stringify(message)));
  const lengths = texts.map(({ length }) => new Uint8Array(Uint32Array.of(length).buffer));
  const expected = swap(
    routes,
    lengths,
    lengths.map(({ length }) => length),
  ).map((bytes) => Buffer.from(bytes).readUInt32LE());
  return swap(routes, texts, expected).map((text) => JSON.parse(Buffer.from(text).toString()));
}
