import { hasFunction, MissingSymbolError } from "cuda-sys";
import * as cu from "cuda-sys/driver";
import { runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { temporaryFolder, useScriptedDriver } from "./fixtures/compiler.js";

await useScriptedDriver(temporaryFolder());

test("on a 12.4 driver, only the call that it lacks throws, with the version that has it", ({ skip }) => {
  skip(/cuEventElapsedTime/.test(process.env.CUDA_SYS_DISABLE ?? ""), "cuEventElapsedTime is disabled");
  const milliseconds = new Float32Array(1);
  expect(() => cu.cuEventElapsedTime(milliseconds, null, null)).toThrow(
    expect.objectContaining({
      name: MissingSymbolError.name,
      message: expect.stringMatching(
        /12\.4\) has no symbol cuEventElapsedTime_v2, which came with CUDA 12\.8\. Update/,
      ),
      library: "driver",
      since: "12.8",
      disabled: false,
    }),
  );
  expect([cu.cuEventElapsedTime_v1(milliseconds, null, null), milliseconds[0]]).toEqual([0, 1.5]);
  expect([cu.cuEventElapsedTime, cu.cuEventElapsedTime_v1].map(hasFunction)).toEqual([false, true]);
  expect(() => hasFunction(() => 0)).toThrow(TypeError);
});

/** The names among `candidates` that are disabled, found with no library to reach. */
async function disabledBy(disable: string[], candidates: string[]): Promise<string[]> {
  const { stdout } = await runScript(
    `import * as driver from "cuda-sys/driver"; import * as cublas from "cuda-sys/cublas";
    const all = { ...driver, ...cublas };
    const isDisabled = (name) => { try { all[name](...args[name] ?? [null, 0n, null]); } catch (e) { return e.disabled; } };
    const args = { cuCtxSynchronize_v2: [null], cublasSasum_64: [null, 0, null, 0, null], cuGraphInstantiateWithFlags: [null, null, 0] };
    console.log(JSON.stringify(${JSON.stringify(candidates)}.filter(isDisabled)));`,
    { disable, env: { CUDA_SYS_DRIVER: "/nonexistent", CUDA_SYS_CUBLAS: "/nonexistent" } },
  );
  return JSON.parse(stdout);
}

test("CUDA_SYS_DISABLE covers every name and version of a function", async () => {
  const names = ["cuMemAlloc", "cuMemAlloc_v2", "cuEventElapsedTime", "cuEventElapsedTime_v1", "cuCtxSynchronize_v2"];
  const more = ["cuGraphInstantiateWithFlags", "cublasSasum_64"];
  const listed = ["cuMemAlloc", " cuEventElapsedTime", "cuCtxSynchronize ", "cuGraphInstantiate", "cublasSasum_64"];
  expect(await disabledBy(listed, [...names, ...more, "cuMemAllocHost"])).toEqual([...names, ...more]);
});

test("a name with a version suffix disables that symbol alone, as on an older driver", async () => {
  const names = ["cuEventElapsedTime", "cuEventElapsedTime_v2"];
  expect(await disabledBy(["cuEventElapsedTime_v2"], [...names, "cuEventElapsedTime_v1"])).toEqual(names);
});

test("importing loads neither the addon nor a library, by import or require", async () => {
  const outcome = await runScript(
    `import { createRequire } from "node:module";
    const require = createRequire(process.cwd() + "/");
    for (const entry of ["", "/host", ...require("cuda-sys").libraryNames.map((name) => "/" + name)]) {
      if (require("cuda-sys" + entry).cuInit !== (await import("cuda-sys" + entry)).cuInit) throw new Error(entry);
    }
    try { require("cuda-sys/driver").cuInit(0); } catch (error) { console.log(error.message); }`,
    { env: { CUDA_SYS_ADDON: "/nonexistent.node" } },
  );
  expect(outcome).toMatchObject({ code: 0, stdout: expect.stringMatching(/no native addon.*unset CUDA_SYS_ADDON/) });
});
