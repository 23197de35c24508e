// No stream waits for another any more. Host transfers and frees still wait.
import { definersOf, Usage } from "./internals.js";

let freeing = false;
const { order } = Usage.prototype;
Usage.prototype.order = function (line, writes) {
  if (freeing) order.call(this, line, writes);
  else this.finishTransfers(writes);
};

const [pooled] = definersOf("free");
const { free } = pooled;
pooled.free = function () {
  freeing = true;
  try {
    return free.call(this);
  } finally {
    freeing = false;
  }
};
