// A ticket names its memory, and does not hold it.
import { sharedInThread } from "cuda-sys/host";
import "./internals.js";

const { host } = sharedInThread("cuda-sys completion queue", () => ({}));
if (!host?.copyHold) throw new Error("cuda-sys's native host has no copyHold() any more. Mend the patch.");
host.copyHold = () => {};
