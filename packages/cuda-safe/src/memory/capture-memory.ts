// Memory that is allocated inside a capture. The graph keeps all of it, so what is disposed there serves later
// allocations of the same capture. Otherwise a loop would need new memory for the temporaries of every turn.
import type { Capture } from "../ordering/capture.js";
import { isEnqueuing } from "../ordering/submit.js";
import type { Allocation } from "./allocation.js";
import { CLASSES_PER_DOUBLING, classOf, classStart } from "./size-classes.js";

/** For each capture, the disposed allocations by kind, pool, stream and size class. */
const disposedIn = new WeakMap<Capture, Map<string, Allocation[]>>();

/** At least `bytes` of memory. Allocations with the same `key` can replace each other, and `create` makes a new one. */
export function allocateInCapture(
  current: Capture,
  key: string,
  bytes: number,
  create: (bytes: number) => Allocation,
): Allocation {
  const lists = disposedIn.get(current) ?? new Map<string, Allocation[]>();
  disposedIn.set(current, lists);
  const listFor = (sizeClass: number): Allocation[] => {
    const list = lists.get(`${key} ${sizeClass}`) ?? [];
    lists.set(`${key} ${sizeClass}`, list);
    // If more than the capture holds one, a library's handle still points to it.
    while (list.at(-1)?.hasOneReference === false) list.pop();
    return list;
  };
  const least = classOf(bytes);
  // Raw calls may still use what their callback has disposed.
  for (let i = 0; i <= CLASSES_PER_DOUBLING && !isEnqueuing(); i++) {
    const list = listFor(least + i);
    if ((list.at(-1)?.bytes ?? 0) < bytes) continue;
    const reused = (list.pop() as Allocation).retain();
    current.noteReuse(reused);
    return reused;
  }
  // Sizes that keep growing a little would never fit an earlier allocation of their exact size.
  const allocation = current.hold(create(listFor(least).length > 0 ? classStart(least + 1) : bytes));
  allocation.reusableVia = listFor(classOf(allocation.bytes));
  current.onClose(() => {
    allocation.reusableVia = undefined;
  });
  return allocation;
}
