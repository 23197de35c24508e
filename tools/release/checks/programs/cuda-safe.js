import { Context, memcpy } from "cuda-safe";

const memory = Context.default().alloc(3);
const back = new Uint8Array(3);
memcpy(memory, Uint8Array.of(1, 2, 3));
memcpy(back, memory);
memory.dispose();
console.log(back.join());
