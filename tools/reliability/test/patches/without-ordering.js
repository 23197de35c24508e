// No stream waits for another any more. Host transfers and frees still wait.
import { AccessHistory, definersOf } from "./internals.js";

let freeing = false;
const { order } = AccessHistory.prototype;
AccessHistory.prototype.order = function (queue, writes) {
  if (freeing) order.call(this, queue, writes);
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
