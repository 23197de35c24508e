import { runScript } from "cuda-testing";
import { expect, test } from "vitest";

const WAITS = [
  "await context.finished()",
  "await stream.finished()",
  "stream.synchronize()",
  "await stream.record().finished()",
  "while (!stream.done);",
  "for (const event = stream.record(); !event.done; );",
  "await CudaEvent.borrow(stream.record().handle).finished()",
  "await device.toArray()",
  "device.toArraySync()",
  "await device.read(new Int32Array(1))",
  "device.readSync(new Int32Array(1))",
  "await copy(pinned, device)",
  "await pinned.view()",
  "pinned.viewSync()",
];

test.for(["context.stream", "Stream.borrow(context.createStream().handle)"])(
  "what a kernel prints is out when any wait for it returns, on %s",
  async (stream) => {
    const source = `
      import { writeSync } from "node:fs";
      import { setTimeout } from "node:timers/promises";
      import { compile, Context, copy, CudaEvent, DeviceBuffer, PinnedBuffer, Stream } from "cuda-memory";
      const context = Context.default(), owner = context.createStream();
      const stream = ${stream.replace("context.createStream()", "owner")};
      globalThis.kept = [owner];
      const { record } = stream;
      stream.record = () => kept[kept.push(record.call(stream)) - 1];
      const module = await compile(\`__global__ void say(int* a, int* b, long long cycles) {
        for (long long start = clock64(); clock64() - start < cycles;);
        printf("kernel\\\\n");
      }\`);
      const [device, pinned] = [DeviceBuffer, PinnedBuffer].map((Class) => Class.alloc("i32", 1, { stream }));
      for (const [cycles, late] of [[0, false], [0, true], [1e7, false]]) {
        ${WAITS.map(
          (wait) => `
          module.kernel("say").launch({ threads: 1, stream }, device, pinned, cycles);
          if (late) await setTimeout(30);
          ${wait};
          writeSync(1, ${JSON.stringify(`${wait}\n`)});`,
        ).join("")}
      }
      process.exit();`;
    const { stdout, stderr } = await runScript(source);
    expect(stdout, stderr).toBe(
      WAITS.map((wait) => `kernel\n${wait}\n`)
        .join("")
        .repeat(3),
    );
  },
);
