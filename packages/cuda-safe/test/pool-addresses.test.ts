import { spawnSync } from "node:child_process";
import { repositoryRoot } from "cuda-testing";
import { expect, test } from "vitest";

test("alloc works where a limit on addresses leaves no room for a pool", ({ skip }) => {
  skip(Boolean(process.env.LD_PRELOAD || process.env.CUDA_TEST_SERIAL_KERNELS), "a sanitizer needs more addresses");
  const source = `
    import { Context, download, memcpy, memset } from "cuda-safe";
    const context = Context.default();
    for (let i = 0; i < 3; i++) {
      const memory = context.alloc(1024);
      memset(memory, i);
      memcpy(memory.slice(1), memory.slice(0, 1023));
      console.log(download(memory, "u8")[1023]);
      memory.dispose();
    }
    try { context.createPool({ releaseThreshold: 0 }); } catch (error) { console.log(/ulimit -v/.test(error.message)); }
    process.exit();`;
  const limited = `ulimit -v ${64 * 2 ** 20}; exec "$@"`;
  const { status, stdout, stderr } = spawnSync(
    "bash",
    ["-c", limited, "bash", process.execPath, "--input-type=module", "-e", source],
    { cwd: repositoryRoot, encoding: "utf8", env: { ...process.env, CUDA_SIM: `memory=${80 * 2 ** 30}` } },
  );
  // A small GPU has room for its pool, and prints no fourth line.
  expect({ status, stdout }, stderr).toEqual({ status: 0, stdout: expect.stringMatching(/^0\n1\n2\n(true\n)?$/) });
  if (process.env.CUDA_TEST_BACKEND !== "gpu") expect(stdout).toContain("true");
});
