// Test runners and development servers evaluate the packages again in one process.
import { runScript } from "cuda-testing";
import { expect, test } from "vitest";

const hook = `
  export async function resolve(specifier, context, next) {
    const found = await next(specifier, context), copy = /\\?copy=\\d+$/.exec(context.parentURL ?? "");
    return copy && found.url.startsWith("file:") ? { ...found, url: found.url + copy[0] } : found;
  }`;

const withCopies = (body: string) =>
  runScript(`
    import { register } from "node:module";
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    const load = (copy) => import(import.meta.resolve("cuda-memory") + "?copy=" + copy);
    const SOURCE = \`__global__ void set(int* out, int value, long long cycles) {
      for (long long start = clock64(); clock64() - start < cycles;);
      *out = value;
    }\`;
    ${body}
    process.exit();`);

test("copies share the default context's pool and stream, add no listeners, and all keep working", async () => {
  const outcome = await withCopies(`
    const copies = [];
    for (let i = 0; i < 12; i++) {
      const { compile, Context, DeviceBuffer } = await load(i);
      DeviceBuffer.allocUnsafe("u8", 64 << 20).dispose();
      copies.push({ context: Context.default(), module: await compile(SOURCE), buffer: DeviceBuffer.alloc("i32", 1) });
    }
    const values = await Promise.all(copies.map(async ({ module, buffer }, i) => {
      module.kernel("set").launch({ threads: 1 }, buffer, i, 1e7);
      return (await buffer.toArray())[0];
    }));
    const distinct = (get) => new Set(copies.map(({ context }) => get(context))).size;
    console.log(values.join(), distinct((it) => it), distinct((it) => it.pool.handle), distinct((it) => it.stream.handle));
    console.log(copies[0].context.pool.reservedBytes <= 128 << 20, process.listenerCount("exit") <= 3);`);
  expect(outcome).toMatchObject({ code: 0, stdout: "0,1,2,3,4,5,6,7,8,9,10,11 12 1 1\ntrue true\n", stderr: "" });
});

test("an object from another copy is named as such", async () => {
  const { stdout, stderr } = await withCopies(`
    const [one, two] = [await load(1), await load(2)];
    const [mine, theirs] = [one, two].map(({ DeviceBuffer }) => DeviceBuffer.alloc("i32", 1));
    const set = (await one.compile(SOURCE)).kernel("set");
    set.launch({ threads: 1 }, mine, 1, 0);
    const uses = [
      () => set.launch({ threads: 1 }, theirs, 2, 0),
      () => set.launch({ threads: 1, stream: theirs.stream }, mine, 2, 0),
      () => one.copy(mine, theirs),
      () => one.DeviceBuffer.from(theirs),
      () => one.DeviceBuffer.over(theirs.memory, "i32"),
      () => one.DeviceBuffer.alloc("i32", 1, { context: theirs.context }),
      () => one.Context.open(two.Device.get(0)),
      () => mine.stream.waitFor(theirs.stream.record()),
    ];
    for (const use of uses) console.log(await (async () => use())().then(() => "accepted: " + use, (error) => error.message));`);
  const named = expect.stringContaining("from another copy of cuda-safe");
  expect(stdout.trim().split("\n"), stderr).toEqual(Array(8).fill(named));
});
