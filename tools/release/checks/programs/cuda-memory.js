import { DeviceBuffer } from "cuda-memory";

DeviceBuffer.from(Uint8Array.of(1, 2, 3)).then(async (buffer) => {
  console.log((await buffer.toArray()).join());
  buffer.dispose();
});
