import { writeFileSync } from "node:fs";
import { compileFileSync, DeviceBuffer } from "cuda-memory";

const source = '__global__ void text(char* out) { out[threadIdx.x] = "Größe"[threadIdx.x]; }';
writeFileSync("text.cu", `\uFEFF${source}`, "utf16le");
const out = DeviceBuffer.alloc("u8", 7);
compileFileSync("text.cu").kernel("text").launch({ grid: 1, block: out.length }, out);
console.log(Buffer.from(out.toArraySync()).toString());
