// A stand-in for CUPTI asks for buffers on threads of its own, as the real one does.
import { join } from "node:path";
import { runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { buildLibrary, temporaryFolder } from "./fixtures/compiler.js";

const library = await buildLibrary(
  `#include <cstdint>
  #include <cstring>
  #include <thread>
  static void (*request)(uint8_t**, size_t*, size_t*);
  static void (*complete)(void*, uint32_t, uint8_t*, size_t, size_t);
  extern "C" {
  const char* cudaSysSimulates = "";
  int cuptiGetVersion(uint32_t* version) { return *version = 130000, 0; }
  int cuptiActivityRegisterCallbacks(decltype(request) a, decltype(complete) b) { return request = a, complete = b, 0; }
  // Hands back a buffer with that many bytes of records.
  int cuptiActivityFlushAll(uint32_t length) {
    std::thread([=] {
      uint8_t* buffer = nullptr;
      size_t size = 77, records = 1;
      if (request) request(&buffer, &size, &records);
      if (buffer && records == 0 && reinterpret_cast<uintptr_t>(buffer) % 8 == 0) std::memset(buffer, length, size);
      complete(reinterpret_cast<void*>(1), 2, buffer, size, length);
    }).join();
    return 0;
  }
  }`,
  join(temporaryFolder(), "cupti.so"),
);

const run = (body: string) =>
  runScript(
    `import { cuptiActivityFlushAll, cuptiActivityRegisterCallbacks } from "cuda-sys/cupti";
    import { activityCallbacks, notification, takeActivityBuffers } from "cuda-sys/host";
    ${body}`,
    { env: { CUDA_SYS_CUPTI: library } },
  );

test("filled buffers are kept in order until they are taken, and empty ones are dropped", async () => {
  const outcome = await run(`cuptiActivityRegisterCallbacks(...activityCallbacks());
    for (const length of [2, 0, 3]) cuptiActivityFlushAll(length);
    console.log(JSON.stringify([takeActivityBuffers().map((buffer) => [...buffer]), takeActivityBuffers()]));`);
  expect(outcome).toMatchObject({ code: 0, stderr: "", stdout: "[[[2,2],[3,3,3]],[]]\n" });
});

test("a callback of five parameters gets them all", async () => {
  const outcome = await run(`const report = notification((...values) => console.log(values.join()), { once: true });
    cuptiActivityRegisterCallbacks(null, report);
    cuptiActivityFlushAll(9);`);
  expect(outcome).toMatchObject({ code: 0, stderr: "", stdout: "1,2,0,77,9\n" });
});
