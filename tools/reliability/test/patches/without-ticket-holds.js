// A ticket names its memory, and does not hold it.
import { nativeHost } from "../../../../packages/cuda-sys/dist/host/completion-queue.js";

nativeHost().copyHold = () => {};
