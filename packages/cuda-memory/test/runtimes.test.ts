import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot, runNode, runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { temporaryPath } from "./fixtures.js";

test("where external buffers are refused, as in Electron, copies work and view() throws", async (context) => {
  context.skip(process.platform !== "linux", "needs the Linux loader's audit interface");
  const library = temporaryPath(context, "refuse.so");
  const built = spawnSync(process.env.CXX ?? "c++", ["-shared", "-fPIC", "-x", "c++", "-o", library, "-"], {
    input: `
      #include <link.h>
      #include <string.h>
      static int no_external_buffers_allowed() { return 22; }
      extern "C" {
      unsigned la_version(unsigned version) { return version; }
      unsigned la_objopen(link_map*, Lmid_t, uintptr_t*) { return LA_FLG_BINDTO | LA_FLG_BINDFROM; }
      uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned, uintptr_t*, uintptr_t*, unsigned*, const char* name) {
        return strcmp(name, "napi_create_external_arraybuffer") ? symbol->st_value : (uintptr_t)no_external_buffers_allowed;
      }}`,
  });
  context.skip(built.error !== undefined, "needs a C++ compiler");
  expect(built.status, String(built.stderr)).toBe(0);
  const outcome = await runScript(
    `import { compile, copy, copy2D, DeviceBuffer, memoryStats, PinnedBuffer } from "cuda-memory";
    const module = await compile("__global__ void add(int* values, int n) { values[threadIdx.x] += n; }");
    const pinned = await PinnedBuffer.from(new Int32Array(2 ** 20).fill(1));
    const device = await DeviceBuffer.from(pinned);
    module.kernel("add").launch({ grid: 1, block: 2 }, device, 5);
    await copy(pinned, device);
    await copy2D(pinned, Int32Array.of(9), { width: 1, height: 1 });
    console.log(String((await pinned.toArray()).subarray(0, 3)));
    console.log(await pinned.view().catch((error) => error.message));
    for (const owner of [module, pinned, device]) owner.dispose();
    console.log(memoryStats().pinned.live);`,
    { env: { LD_AUDIT: library } },
  );
  expect(outcome).toMatchObject({ code: 0, stderr: "" });
  expect(outcome.stdout).toMatch(/^9,6,1\n.*as Electron does. Copy the data instead.\n0\n$/);
});

test("what is built has no syntax beyond Node 20's, and loads by require", async () => {
  const dist = join(repositoryRoot, "packages/cuda-memory/dist");
  const modules = readdirSync(dist).filter((name) => name.endsWith(".js"));
  expect(modules).toContain("index.js");
  // A newer Node would parse these declarations, so they are looked for as well.
  for (const name of modules)
    expect(readFileSync(join(dist, name), "utf8"), name).not.toMatch(/^\s*(await )?using \w+ =/m);
  const outcome = await runNode([
    "-e",
    `const buffer = require("cuda-memory").DeviceBuffer.fromSync("u8", [1, 2]);
    console.log(String(buffer.toArraySync()));
    buffer.dispose();`,
  ]);
  expect(outcome).toMatchObject({ code: 0, stdout: "1,2\n" });
});
