// A library's exit handlers never run while a thread of ours is in its code.
import { join } from "node:path";
import { runScript } from "cuda-testing";
import { beforeAll, expect, test } from "vitest";
import { buildLibrary, fixture, temporaryFolder } from "./fixtures/compiler.js";

const library = join(temporaryFolder(), "fragile-nvrtc.so");
beforeAll(async () => void (await buildLibrary(fixture("fragile-nvrtc.cc"), library)));

const places = { "in a call": 0, "in the library's clean-up for that thread": 1 };
const moments = { "before the exit": "addHandler()", "as the exit begins": 'process.on("exit", addHandler)' };

for (const [place, options] of Object.entries(places)) {
  test.for(Object.entries(moments))(`a thread ${place}, with a handler added %s`, async ([, add]) => {
    const script = `
      import { callOnThread } from "cuda-sys/host";
      import { nvrtcCompileProgram, nvrtcGetNumSupportedArchs, nvrtcGetSupportedArchs } from "cuda-sys/nvrtc";
      const addHandler = () => nvrtcGetSupportedArchs(new Int32Array(1));
      callOnThread(nvrtcCompileProgram, 1n, ${options}, ["option"]);
      nvrtcGetNumSupportedArchs(new Int32Array(1));
      ${add};
      process.exit(3);`;
    const outcome = await runScript(script, { env: { CUDA_SYS_NVRTC: library } });
    expect(outcome).toEqual({ code: 3, signal: null, stdout: "", stderr: "" });
  });
}
