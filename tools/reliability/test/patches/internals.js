// Finds cuda-safe's private classes through live objects, so that patching them works on a bundle too.
import { Context } from "cuda-memory";

const context = Context.open(0);
const memory = context.alloc(16);
const allocation = memory.held;
memory.dispose();
context.dispose();

export const AccessHistory = allocation.history.constructor;
/** Undefined on a device without pools. */
export const QueuedFrees = allocation.pool?.frees.constructor;

/** The prototypes that define `method` for a pooled allocation, the most derived first. */
export function definersOf(method) {
  const found = [];
  for (let each = allocation; each; each = Object.getPrototypeOf(each)) {
    if (Object.hasOwn(each, method)) found.push(each);
  }
  if (found.length === 0) throw new Error(`cuda-safe's allocations have no ${method}() any more. Mend the patch.`);
  return found;
}
