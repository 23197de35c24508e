import { join } from "node:path";
import { runScript } from "cuda-testing";
import { beforeAll, expect, test } from "vitest";
import { buildLibrary, fixture, temporaryFolder } from "./fixtures/compiler.js";

const library = join(temporaryFolder(), "recursive-nvrtc.so");
beforeAll(async () => void (await buildLibrary(fixture("recursive-nvrtc.cc"), library)));

const run = (script: string) =>
  runScript(
    `import { callOnThread } from "cuda-sys/host";
    import { nvrtcCompileProgram, nvrtcGetNumSupportedArchs } from "cuda-sys/nvrtc";
    const use = (kibibytes) => callOnThread(nvrtcCompileProgram, kibibytes, 0, null).catch((error) => error.code);
    ${script}`,
    { env: { CUDA_SYS_NVRTC: library } },
  );

test("a call has hundreds of MiB of stack", async () => {
  const outcome = await run(
    "console.log(await use(300_000n), callOnThread.sync(nvrtcCompileProgram, 300_000n, 0, null))",
  );
  expect(outcome).toEqual({ code: 0, signal: null, stdout: "0 0\n", stderr: "" });
});

test("one that runs out fails, with those that wait for its lock and all later ones, and other functions go on", async () => {
  const outcome = await run(`
    console.log(...(await Promise.all([use(1n << 40n), use(1n << 40n), use(1n << 40n)])), await use(1n));
    console.log(await callOnThread(nvrtcGetNumSupportedArchs, new Int32Array(1)));
    process.exitCode = 3;`);
  const stdout = `${Array(4).fill("CUDA_SYS_STACK_OVERFLOW").join(" ")}\n0\n`;
  expect(outcome).toEqual({ code: 3, signal: null, stdout, stderr: "" });
});

test("other faults are not hidden", async () => {
  expect(await run("await callOnThread(nvrtcGetNumSupportedArchs, 0n)")).toMatchObject({ signal: "SIGSEGV" });
});

test("WebAssembly's bounds checks, which rest on the same signal, still work", async () => {
  // A module with one page of memory, and a function "f" that loads from address -1.
  const module = "0061736d010000000105016000017f030201000503010001070501016600000a09010700417f2802000b";
  const outcome = await run(`await use(1n);
    const { instance } = await WebAssembly.instantiate(Buffer.from("${module}", "hex"));
    try { instance.exports.f(); } catch (error) { console.log(error.name); }`);
  expect(outcome).toMatchObject({ code: 0, stdout: "RuntimeError\n" });
});
