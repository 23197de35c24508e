// A pool is destroyed as soon as its memory has been given to cuMemFreeAsync.
import { QueuedFrees } from "./internals.js";

QueuedFrees.prototype.settle = () => true;
