// Memory is freed as if no queued work used it.
import { definersOf, Usage } from "./internals.js";

for (const prototype of definersOf("free")) {
  const { free } = prototype;
  prototype.free = function () {
    this.usage = new Usage();
    return free.call(this);
  };
}
