// Memory is freed as if no queued work used it.
import { AccessHistory, definersOf } from "./internals.js";

for (const prototype of definersOf("free")) {
  const { free } = prototype;
  prototype.free = function () {
    this.history = new AccessHistory();
    return free.call(this);
  };
}
