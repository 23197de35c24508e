import { sharedInThread } from "../addon.js";
import { cuCtxSetCurrent, cuEventQuery } from "../driver.js";
import { checkAddress } from "./argument-checks.js";
import { callTable } from "./call-tables.js";
import { keepAlive, nativeHost, startWork } from "./completion-queue.js";

export interface EventWait {
  /** Sets whether this wait keeps the process alive. At first it does. */
  keepAlive(keep: boolean): void;
}

const startWaiter = () => nativeHost().startWaiter(callTable(cuCtxSetCurrent, cuEventQuery));

/**
 * Calls `done` with the event's status once that is anything but `CUDA_ERROR_NOT_READY`, so also after a
 * kernel fault. One thread serves all waits, and sleeps meanwhile. The event must live until then.
 */
export function waitForEvent(context: bigint, event: bigint, done: (status: number) => void): EventWait {
  checkAddress("waitForEvent: context", context);
  checkAddress("waitForEvent: event", event);
  if (typeof done !== "function") throw new TypeError(`waitForEvent: done must be a function, but got ${typeof done}.`);
  sharedInThread("cuda-sys waiter", startWaiter);
  const ticket = startWork((ticket) => nativeHost().waitForEvent(context, event, ticket), done);
  return { keepAlive: (keep) => keepAlive(ticket, keep) };
}
