import { unlistOwner } from "../ownership/owners.js";
import { describe } from "../values/describe.js";
import { ContextResource } from "./context-handle.js";

/**
 * Hands a resource over to its context, for a library's caches. It leaves `liveResources()`, gives no leak warning,
 * and is disposed with the context unless it is disposed earlier.
 */
export function keepWithContext<R extends ContextResource>(resource: R): R {
  if (!(resource instanceof ContextResource))
    throw new TypeError(`keepWithContext: expected a resource of a context, but got ${describe(resource)}.`);
  const { ref, context } = resource;
  ref.live("keepWithContext");
  if (!ref.record) throw new TypeError(`keepWithContext: this ${describe(resource)} is borrowed. Pass its owner.`);
  unlistOwner(ref, ref.record);
  ref.keptIn = context.kept.add(ref);
  if (context.disposed) resource.dispose();
  return resource;
}
