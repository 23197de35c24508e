// Every collective against plain JavaScript, as fixtures/checks.js has it.
import { fileURLToPath } from "node:url";
import { isAvailable } from "cuda-sys";
import { needsSimulator, onSimulator, runNode, runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { LOOPBACK, needsProcesses, runRanks } from "./fixtures/processes.js";
import { runTorchrun } from "./fixtures/torchrun.js";

const RANK = fileURLToPath(new URL("fixtures/rank.js", import.meta.url));
const FULL = !onSimulator || process.env.CUDA_TEST_FULL === "1";
const CALLS = FULL ? 603 : 130;
const agreement = (rank: number, size: number) => `rank ${rank} of ${size} agrees on ${CALLS} calls`;
const success = (rank: number, size: number) => ({ code: 0, stdout: `${agreement(rank, size)}\n`, stderr: "" });

test("a group of one", async (test) => {
  test.skip(!isAvailable("nccl"), "needs the nccl library");
  expect(await runNode([RANK, `${FULL}`], { env: LOOPBACK })).toMatchObject(success(0, 1));
});

test("4 devices on one thread", async (test) => {
  needsSimulator(test, "several devices");
  const source = `
    import { Device } from "cuda-memory";
    import { Communicator } from "cuda-nccl";
    import { checkCollectives } from "${new URL("fixtures/checks.js", import.meta.url)}";
    const groups = await Communicator.forDevices(Device.all());
    console.log(await checkCollectives(groups, ${FULL}));
    for (const group of groups) group.dispose();`;
  const outcome = await runScript(source, { env: { CUDA_SIM: "devices=4" } });
  expect(outcome).toMatchObject({ code: 0, stdout: `${CALLS}\n`, stderr: "" });
});

test("2 processes that were started by hand", async (test) => {
  needsProcesses(test);
  expect(await runRanks(2, [RANK], { timeoutMs: 100_000 })).toMatchObject([success(0, 2), success(1, 2)]);
});

test("4 processes that torchrun started", async (test) => {
  const lines = await runTorchrun(test, ["--standalone", "--nproc-per-node=4"], [RANK]);
  expect(lines).toEqual([0, 1, 2, 3].map((rank) => agreement(rank, 4)));
});
