// `fromEnvironment` with real ranks, each a process.
import { execFile, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { libraryInfo } from "cuda-sys";
import { ncclGetVersion } from "cuda-sys/nccl";
import { type Outcome, runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { LAUNCHERS } from "./fixtures/launchers.js";
import { freePort, LOOPBACK, needsProcesses, newJob, runRankScript, temporaryFolder } from "./fixtures/processes.js";
import { runTorchrun } from "./fixtures/torchrun.js";

const IMPORT = `import { gatherTags } from "${new URL("fixtures/gather-tags.js", import.meta.url)}";`;
const PEER = fileURLToPath(new URL("fixtures/peer.py", import.meta.url));

const printed = (outcomes: Outcome[]) =>
  outcomes.map(({ code, stdout, stderr }) => `${code} ${stdout}${stderr}`.trim());

test("two jobs of one launcher each join twice", async (test) => {
  needsProcesses(test);
  const source = `${IMPORT} for (const _ of [0, 1]) console.log((await gatherTags(Number(process.env.TAG))).tags.join());`;
  const shared = { ...LOOPBACK, TMPDIR: temporaryFolder() };
  const outcomes = [0, 1, 2, 3].map((tag) => {
    const env = { ...shared, ...LAUNCHERS.srun(tag >> 1, tag % 2, 2), TAG: `${tag}`, NCCL_HOSTID: `rank-${tag}` };
    return runScript(source, { env });
  });
  expect(printed(await Promise.all(outcomes))).toEqual(
    ["0,1", "0,1", "2,3", "2,3"].map((tags) => `0 ${tags}\n${tags}`),
  );
});

test("ranks meet at an address after a failed try, a late rank 0, and again, and ids work later", async (test) => {
  needsProcesses(test);
  const source = `${IMPORT}
    if (rank === 0) {
      console.log(await Communicator.fromEnvironment({ timeout: 3000 }).catch((error) => error.reason));
      publish("failed");
      await new Promise((resolve) => setTimeout(resolve, 3000));
    } else await published("failed");
    for (const tag of [rank, rank + 10]) console.log((await gatherTags(tag)).tags.join());
    const other = await Communicator.join({ id: await sharedId(), rank, size });
    console.log(other.size, process.env.NCCL_COMM_ID);
    other.dispose();`;
  // NCCL then gives up on rank 0 after 0.3 s, and not after a minute.
  const outcomes = await runRankScript(2, source, { env: { NCCL_SOCKET_RETRY_CNT: "2" } });
  expect(printed(outcomes)).toEqual(["0 timeout\n0,1\n10,11\n2 undefined", "0 0,1\n10,11\n2 undefined"]);
});

test("torchrun's static rendezvous, which holds MASTER_PORT, restarts a job", async (test) => {
  const source = `${IMPORT}
    const attempt = Number(process.env.TORCHELASTIC_RESTART_COUNT);
    // The first attempt leaves an id behind that no rank has read.
    if (attempt === 0 && process.env.RANK === "1") setTimeout(() => process.exit(1), 2000);
    else console.log(attempt, (await gatherTags(Number(process.env.RANK))).tags.join());`;
  const options = ["--master-addr=127.0.0.1", `--master-port=${await freePort()}`, "--max-restarts=1"];
  const lines = await runTorchrun(test, [...options, "--nproc-per-node=2"], ["--input-type=module", "-e", source]);
  expect(lines).toEqual(["1 0,1", "1 0,1"]);
});

test("two torchruns, as on two hosts, make one job by c10d's rendezvous", async (test) => {
  const source = `${IMPORT} console.log((await gatherTags(Number(process.env.RANK))).tags.join());`;
  const options = ["--rdzv-backend=c10d", `--rdzv-endpoint=127.0.0.1:${await freePort()}`, "--nnodes=2"];
  const hosts = [0, 1].map(() => runTorchrun(test, options, ["--input-type=module", "-e", source]));
  expect(await Promise.all(hosts)).toEqual([["0,1"], ["0,1"]]);
});

test.for([0, 1])("a Python rank %i and a Node rank complete an all-reduce", async (rank, test) => {
  needsProcesses(test);
  const hasCupy = "import importlib.util; assert importlib.util.find_spec('cupy')";
  test.skip(spawnSync("python3", ["-c", hasCupy]).status !== 0, "needs CuPy");
  const variablesOf = await newJob(2);
  const NCCL_COMM_ID = `127.0.0.1:${variablesOf(0).MASTER_PORT}`;
  const source = `
    import { DeviceBuffer } from "cuda-memory";
    import { Communicator } from "cuda-nccl";
    const group = await Communicator.fromEnvironment();
    const values = await DeviceBuffer.from("f32", [1, 2, 3], { context: group.context });
    group.allReduce(values);
    console.log((await values.toArray()).join());
    values.dispose();
    group.dispose();`;
  const env = { ...process.env, ...variablesOf(rank), NCCL_COMM_ID, LD_PRELOAD: libraryInfo("nccl").path };
  const [node, python] = await Promise.all([
    runScript(source, { env: { ...variablesOf(1 - rank), NCCL_COMM_ID } }),
    promisify(execFile)("python3", [PEER], { env, timeout: 100_000, killSignal: "SIGKILL" }).then(
      ({ stdout }) => stdout,
      ({ message }) => message,
    ),
  ]);
  const version = new Int32Array(1);
  ncclGetVersion(version);
  expect([...printed([node]), python]).toEqual(["0 11,22,33", `[11.0, 22.0, 33.0] ${version[0]}\n`]);
});

test("the docs show the Python rank that is tested", () => {
  const docs = readFileSync(new URL("../../../docs/launchers.md", import.meta.url), "utf8");
  expect(docs).toContain(readFileSync(PEER, "utf8").replace(/^#.*\n/, ""));
});
