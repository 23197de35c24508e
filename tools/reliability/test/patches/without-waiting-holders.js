// A holder lets go of shared or transferred memory as if none of its queued work used it.
import { definersOf } from "./internals.js";

const [tracked] = definersOf("isUnused");
const { isUnused } = tracked;
tracked.isUnused = function () {
  return isUnused.call(this) || this.isHold === true;
};
