// Node's own threads keep the address of an array that they were given, whatever becomes of that array.
import { createHash, subtle } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createServer, get } from "node:http";
import { buffer as collect } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { gunzipSync, gzip } from "node:zlib";
import { PinnedBuffer, trim } from "cuda-memory";
import { needsManagedMemory, needsSimulator, runNode, runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { classOf, expectBytes, temporaryPath } from "./fixtures.js";

const BYTES = 8 << 20;

test.for(["pinned", "managed"] as const)(
  "zlib, fs and crypto finish with a disposed %s view",
  async (kind, context) => {
    const [Class, path] = [classOf(context, kind), temporaryPath(context, "view")];
    const buffer = Class.alloc("u8", BYTES).fill(7);
    const start = (view) => Promise.all([promisify(gzip)(view), subtle.digest("SHA-256", view), writeFile(path, view)]);
    const results = start(await buffer.view());
    buffer.dispose();
    gc();
    trim();
    using _next = Class.alloc("u8", BYTES).fill(8);
    const [[zipped, digest], expected] = [await results, Buffer.alloc(BYTES, 7)];
    expectBytes(gunzipSync(zipped), expected);
    expectBytes(readFileSync(path), expected);
    expect(Buffer.from(digest)).toEqual(createHash("sha256").update(expected).digest());
  },
);

test("slow clients each get their own response from a view that was disposed", async () => {
  const server = createServer(async (request, response) => {
    using buffer = PinnedBuffer.alloc("u8", BYTES).fill(Number(request.url.slice(1)));
    response.end(await buffer.view());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const clients = Array.from({ length: 10 }, async (_, id) => {
    await setTimeout(10 * id);
    const request = get({ host: "127.0.0.1", port: server.address().port, path: `/${id}`, agent: false });
    const [response] = await once(request, "response");
    await setTimeout(100, gc());
    return Buffer.alloc(BYTES, id).equals(await collect(response));
  });
  expect(await Promise.all(clients).finally(() => server.close())).toEqual(Array(10).fill(true));
});

const onSmallHost = (body: string) =>
  runScript(`
    process.constrainedMemory = () => 512 << 20;
    const { setImmediate } = await import("node:timers/promises");
    const { PinnedBuffer } = await import("cuda-memory");
    function request(detach) {
      const buffer = PinnedBuffer.allocUnsafe("u8", 32 << 20);
      buffer.viewSync()[0] = 1;
      if (detach) buffer.detachViews();
      buffer.dispose();
    }
    ${body}`);

test("a loop that never yields is told so before its views exhaust the host", async () => {
  const { stdout } = await onSmallHost(`
    let rounds = 0;
    try { for (; rounds < 100; rounds++) request(); } catch (error) { console.log(rounds, error.message); }
    await setImmediate();
    request();
    console.log("works again");`);
  expect(stdout).toMatch(/^5 .*never yields to the event loop.*detachViews\(\).*\nworks again\n$/);
});

test("so is one of tiny buffers, whose objects take more than their bytes", async () => {
  const { stdout } = await runScript(`
    process.constrainedMemory = () => 64 << 20;
    const { PinnedBuffer } = await import("cuda-memory");
    try {
      for (let i = 0; i < 5000; i++) {
        const buffer = PinnedBuffer.allocUnsafe("u8", 64);
        buffer.viewSync();
        buffer.dispose();
      }
    } catch (error) { console.log(error.message); }`);
  expect(stdout).toContain("never yields to the event loop");
});

test.for(["request(true)", "await setImmediate(request())"])("a loop of %s finishes", async (step) => {
  const outcome = await onSmallHost(`for (let i = 0; i < 100; i++) ${step}; console.log("done");`);
  expect(outcome).toMatchObject({ code: 0, stdout: "done\n", stderr: "" });
});

test("a Worker that is terminated while its views are being collected leaks none", async (context) => {
  needsSimulator(context, "counting native objects");
  const worker = `
    import { setTimeout } from "node:timers/promises";
    import { parentPort } from "node:worker_threads";
    import { PinnedBuffer } from "cuda-memory";
    for (let i = 0; ; i++) {
      const buffer = PinnedBuffer.allocUnsafe("u8", 4 << 20);
      (await buffer.view())[0] = 1;
      buffer.dispose();
      if (i === 10) parentPort.postMessage("running");
      await setTimeout(1);
    }`;
  const outcome = await runScript(`
    import { once } from "node:events";
    import { setTimeout } from "node:timers/promises";
    import { Worker } from "node:worker_threads";
    import { liveObjects } from "cuda-sim";
    for (let i = 0; i < 20; i++) {
      const worker = new Worker(${JSON.stringify(worker)}, { eval: true });
      await once(worker, "message");
      await setTimeout(20 + 2 * i);
      await worker.terminate();
    }
    for (let i = 0; i < 300 && liveObjects().pinnedMemory > 0; i++) await setTimeout(10);
    console.log(liveObjects().pinnedMemory);`);
  expect(outcome).toMatchObject({ code: 0, stdout: "0\n" });
});

test("managed views in a loop that yields do not fill a device that cannot page", async (context) => {
  needsSimulator(context, "a small device without concurrent access");
  needsManagedMemory(context);
  const source = `
    import { setTimeout } from "node:timers/promises";
    import { ManagedBuffer } from "cuda-memory";
    async function request() {
      const buffer = ManagedBuffer.alloc("u8", 2 << 20);
      (await buffer.view())[0] = 1;
      buffer.dispose();
    }
    for (let i = 0; i < 50; i++) await setTimeout(2, await request());`;
  const outcome = await runScript(source, { env: { CUDA_SIM: `concurrentManagedAccess=0,memory=${24 << 20}` } });
  expect(outcome).toMatchObject({ code: 0, stderr: "" });
});

test.for([
  ["is terminated while idle", "await setTimeout(5); terminate(); setInterval(() => {}, 1000);"],
  ["is terminated in its last timer", "await setTimeout(5); terminate(); for (;;);"],
  ["is terminated in the same turn", "terminate(); for (;;);"],
  ["exits", "await setTimeout(5); process.exit();"],
  ["throws", "await setTimeout(5); throw new Error();"],
  ["runs out of work", "await setTimeout(5);"],
])("a Worker that %s frees collected views that V8's threads are too busy to sweep", async ([, ending], context) => {
  needsSimulator(context, "counting native objects");
  const worker = `
    import { setTimeout } from "node:timers/promises";
    import { parentPort } from "node:worker_threads";
    import { PinnedBuffer } from "cuda-memory";
    const terminate = () => parentPort.postMessage("now");
    const request = (buffer) => void [buffer.viewSync(), buffer.dispose()];
    for (let i = 0; i < 20; i++) request(PinnedBuffer.alloc("u8", 1024));
    // V8's one thread is held up in optimizing this.
    const next = (x) => x + 1;
    for (let i = 0; i < 3e6; ) i = next(i);
    await setTimeout(20);
    gc();
    ${ending}`;
  const script = `
    import { setTimeout } from "node:timers/promises";
    import { Worker } from "node:worker_threads";
    import { liveObjects } from "cuda-sim";
    const worker = new Worker(${JSON.stringify(worker)}, { eval: true });
    worker.on("message", () => worker.terminate()).on("error", (error) => console.error(error.message));
    await new Promise((resolve) => worker.on("exit", resolve));
    for (let i = 0; i < 300 && liveObjects().pinnedMemory > 0; i++) await setTimeout(10);
    console.log(liveObjects().pinnedMemory);`;
  const flags = ["--v8-pool-size=1", "--concurrent-recompilation-delay=200", "--input-type=module"];
  const { code, stdout, stderr } = await runNode([...flags, "-e", script]);
  expect([code, stdout, stderr.trim()]).toEqual([0, "0\n", ""]);
});

test.for(["stream: context.createStream()", "context: Context.open(0)"])(
  "what uncollected views keep of a { %s } for each request does not pile up",
  async (option, context) => {
    needsSimulator(context, "counting native objects");
    const outcome = await runScript(`
      import { setImmediate } from "node:timers/promises";
      import { Context, PinnedBuffer } from "cuda-memory";
      import { liveObjects } from "cuda-sim";
      const context = Context.open(0);
      let most = 0;
      for (let i = 0; i < 2000; i++) {
        const options = { ${option} };
        const buffer = PinnedBuffer.alloc("u8", 1024, options);
        await buffer.view();
        for (const owner of [buffer, ...Object.values(options)]) owner.dispose();
        await setImmediate();
        most = Math.max(most, liveObjects().streams);
      }
      context.dispose();
      console.log(most);`);
    expect(outcome).toMatchObject({ code: 0, stderr: "" });
    // V8 lets external memory grow by 64 MiB between collections, which is about 115 such requests.
    expect(Number(outcome.stdout)).toBeLessThan(300);
  },
);
