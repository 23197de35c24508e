// `fromEnvironment` in one process. On the simulator, threads stand in for the ranks of a job.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { Context } from "cuda-memory";
import { Communicator } from "cuda-nccl";
import { isAvailable } from "cuda-sys";
import { needsSimulator, runScript } from "cuda-testing";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { idOf } from "../src/launchers/address.js";
import { readJob } from "../src/launchers/job.js";
import { gatherTags } from "./fixtures/gather-tags.js";
import { LAUNCHERS, type Variables } from "./fixtures/launchers.js";
import { freePort, LOOPBACK, temporaryFolder } from "./fixtures/processes.js";

const { torchrun, srun, openMpi, mpich } = LAUNCHERS;
const byHand = { RANK: "0", WORLD_SIZE: "2", MASTER_ADDR: "127.0.0.1" };
const sbatch = { SLURM_JOB_ID: "7", SLURM_NTASKS: "4", SLURM_PROCID: "0", SLURM_LOCALID: "0", SLURM_NNODES: "2" };

function setVariables(variables: Variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

beforeEach((test) => {
  test.skip(!isAvailable("nccl"), "needs the nccl library");
  setVariables(LOOPBACK);
});
afterEach(() => void vi.unstubAllEnvs());

test("a script that runs alone is a group of one, even with empty variables, and they stay as they were", async () => {
  setVariables({ RANK: "", WORLD_SIZE: "", NCCL_COMM_ID: "" });
  const before = { ...process.env };
  expect(await gatherTags(5)).toEqual({ rank: 0, device: 0, tags: [5] });
  expect({ ...process.env }).toEqual(before);
});

test.for<[string, Variables]>([
  ["in the shell of sbatch", sbatch],
  ["in the shell of salloc", { ...sbatch, SLURM_PROCID: undefined }],
  ["in the interactive step of salloc", { ...sbatch, SLURM_STEP_ID: "4294967290" }],
  ["under srun -n 1 in a larger allocation", { ...srun(0, 0, 1), SLURM_NTASKS: "4" }],
])("a script is alone %s", ([, variables]) => {
  setVariables(variables);
  expect(readJob()).toMatchObject({ rank: 0, size: 1 });
});

test("the context is the default one on device 0, unless another is given", async () => {
  using context = Context.open();
  using usual = await Communicator.fromEnvironment();
  using chosen = await Communicator.fromEnvironment({ context });
  expect(usual.context).toBe(Context.default());
  expect(chosen.context).toBe(context);
});

test.for<[Variables, RegExp]>([
  [{ RANK: "0" }, /RANK is set, but WORLD_SIZE is not\. Set it/],
  [{ WORLD_SIZE: "2" }, /WORLD_SIZE is 2, but RANK is not set/],
  [{ RANK: "2", WORLD_SIZE: "2" }, /RANK is 2, but WORLD_SIZE is 2/],
  [{ RANK: "1e0", WORLD_SIZE: "2" }, /RANK is "1e0"\. Set it to a whole number/],
  [{ RANK: "0", WORLD_SIZE: "0" }, /WORLD_SIZE is "0"/],
  [{ ...byHand, LOCAL_RANK: "-1" }, /LOCAL_RANK is "-1"/],
  [{ ...byHand, LOCAL_WORLD_SIZE: "3" }, /LOCAL_WORLD_SIZE is "3"/],
  [byHand, /MASTER_PORT is not set/],
  [{ ...byHand, MASTER_PORT: "65536" }, /MASTER_PORT is "65536"/],
  [{ ...byHand, MASTER_ADDR: undefined, MASTER_PORT: "1" }, /MASTER_ADDR is not set/],
  [{ ...byHand, NCCL_COMM_ID: "127.0.0.1" }, /NCCL_COMM_ID is "127.0.0.1"\. Set it to <host>:<port>/],
  [{ ...openMpi(0, 0, 4), OMPI_COMM_WORLD_LOCAL_SIZE: "2" }, /MASTER_ADDR is not set.*mpirun -x MASTER_ADDR/],
  [{ ...mpich(0, 4), MPI_LOCALNRANKS: "2", MASTER_ADDR: "127.0.0.1" }, /MASTER_PORT is not set \(PMI_RANK=0/],
  [{ ...openMpi(0, 1, 4), RANK: "0", WORLD_SIZE: "1" }, /WORLD_SIZE is 1, but .* OMPI_COMM_WORLD_SIZE=4/],
  [{ ...srun(0, 1, 2), WORLD_SIZE: "8" }, /WORLD_SIZE is 8, but .* SLURM_STEP_NUM_TASKS=2/],
  [{ ...srun(0, 1, 2), ...byHand }, /RANK is 0, but .* SLURM_PROCID=1/],
  [{ ...srun(0, 1, 2), SLURM_STEP_NODELIST: "gpu[1-" }, /SLURM_STEP_NODELIST is "gpu\[1-".*Set MASTER_ADDR/],
])("%j is refused", async ([variables, message]) => {
  setVariables(variables);
  await expect(Communicator.fromEnvironment()).rejects.toThrow(message);
});

test("bad options are refused", async () => {
  await expect(Communicator.fromEnvironment({ rank: 0 } as never)).rejects.toThrow('there is no option "rank"');
  await expect(Communicator.fromEnvironment({ timeout: 0 })).rejects.toThrow("fromEnvironment: timeout must be");
  await expect(Communicator.fromEnvironment({ signal: 1 } as never)).rejects.toThrow("must be an AbortSignal");
});

test("rank 0 says so when its port is taken", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  setVariables({ ...byHand, MASTER_PORT: `${port}` });
  await expect(Communicator.fromEnvironment()).rejects.toThrow(
    `cannot listen at 127.0.0.1:${port} (EADDRINUSE). Set MASTER_PORT to a free port.`,
  );
});

test.for([0, 1])("rank %i gives up on the other at the time limit or the signal, and leaves no file", async (rank) => {
  const folder = temporaryFolder();
  setVariables({ ...srun(0, rank, 2), TMPDIR: folder });
  await expect(Communicator.fromEnvironment({ timeout: 50 })).rejects.toMatchObject({
    name: "CommunicatorError",
    reason: "timeout",
    message: expect.stringContaining(`within 50 ms (SLURM_PROCID=${rank} and SLURM_STEP_NUM_TASKS=2)`),
  });
  const signal = AbortSignal.timeout(50);
  expect(await Communicator.fromEnvironment({ signal }).catch((error) => error)).toBe(signal.reason);
  expect(readdirSync(folder)).toEqual([]);
});

test("a job on one host has NCCL choose loopback, and then restores the variable", async () => {
  setVariables({ ...srun(0, 1, 2), TMPDIR: temporaryFolder(), NCCL_SOCKET_IFNAME: undefined });
  const controller = new AbortController();
  const joined = Communicator.fromEnvironment({ signal: controller.signal });
  await vi.waitFor(() => expect(process.env.NCCL_SOCKET_IFNAME).toBe("lo"), 60_000);
  controller.abort(new Error("stopped"));
  await expect(joined).rejects.toThrow("stopped");
  expect(process.env.NCCL_SOCKET_IFNAME).toBeUndefined();
});

test.for<[string, (job: number, rank: number) => Variables]>([
  ["torchrun inside srun", (job, rank) => ({ ...srun(0, 0, 1), ...torchrun(job, rank, 2) })],
  ["srun --mpi=pmi2", (job, rank) => ({ ...srun(job, rank, 2), PMI_RANK: `${rank}`, PMI_SIZE: "2" })],
  ["Open MPI inside sbatch", (job, rank) => ({ ...sbatch, ...openMpi(job, rank, 2) })],
])("%s gives a job a name of its own", ([, variablesOf]) => {
  const [first, second, other] = [variablesOf(0, 0), variablesOf(0, 1), variablesOf(1, 1)].map((variables) => {
    setVariables(variables);
    return readJob();
  });
  expect(second).toMatchObject({ rank: 1, size: 2, localRank: 1, oneHost: true, name: first.name });
  expect(other.name).not.toBe(first.name);
});

test("MPICH's job is named after the launcher's process, whatever the step that started that", () => {
  setVariables({ ...srun(0, 0, 1), ...mpich(1, 2) });
  expect(readJob()).toMatchObject({ rank: 1, size: 2, name: expect.stringMatching(`^${process.ppid} \\d+$`) });
});

// These concern other hosts, which no test can reach.
describe("a job on several hosts", () => {
  test.for([
    ["gpu[07-09,12],big1", "gpu07"],
    ["big1,gpu[07-09]", "big1"],
    ["rack[2,4]-node[001-016].example", "rack2-node001.example"],
  ])("has rank 0 on the first of %s", ([list, firstHost]) => {
    setVariables({ ...srun(0, 5, 8), SLURM_LOCALID: "1", SLURM_STEP_NUM_NODES: "2", SLURM_STEP_NODELIST: list });
    expect(readJob()).toMatchObject({ rank: 5, localRank: 1, oneHost: false, firstHost });
  });

  test("has one name under torchrun, though each host counts its own restarts", () => {
    const names = [0, 1].map((host) => {
      setVariables({ ...torchrun(host, host, 2), LOCAL_WORLD_SIZE: "1", TORCHELASTIC_RESTART_COUNT: `${host}` });
      return readJob().name;
    });
    expect(names).toEqual(["none", "none"]);
  });

  test.for([
    ["192.0.2.7", "02000fa0c0000207"],
    ["2001:db8::1:2", "0a000fa00000000020010db8000000000000000000010002"],
  ])("puts %s in its id as a sockaddr", ([ip, hex]) => {
    const id = Buffer.from(idOf({ ip, port: 4000 }, Buffer.alloc(32, 0xab)));
    expect(id.toString("hex")).toBe(`${"ab".repeat(8)}${hex}`.padEnd(256, "0"));
  });
});

describe("ranks on threads", () => {
  beforeEach((test) => needsSimulator(test, "several devices"));

  /** The first rank is the main thread. Each makes two calls at once, with the tags `index` and `index + 10`. */
  async function runThreads(ranks: Variables[]) {
    const program = `
      const { gatherTags } = await import("${new URL("fixtures/gather-tags.js", import.meta.url)}");
      const tag = Number(process.env.TAG);
      const report = await Promise.all([gatherTags(tag), gatherTags(tag + 10)]).catch((error) => error.message);`;
    const inWorker = `${program} (await import("node:worker_threads")).parentPort.postMessage(report);`;
    const { stdout, stderr } = await runScript(
      `import { once } from "node:events";
      import { Worker } from "node:worker_threads";
      const [first, ...others] = ${JSON.stringify(ranks)}.map((variables, TAG) => ({ ...variables, TAG }));
      const url = new URL(${JSON.stringify(`data:text/javascript,${encodeURIComponent(inWorker)}`)});
      const start = (variables) => new Worker(url, { env: { ...process.env, ...variables }, execArgv: [] });
      const reports = others.map(async (variables) => (await once(start(variables), "message"))[0]);
      Object.assign(process.env, first);
      ${program}
      console.log(JSON.stringify([report, ...(await Promise.all(reports))]));`,
      { env: { CUDA_SIM: "devices=2", TMPDIR: temporaryFolder() } },
    );
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  }

  const pair = (first: number) =>
    [0, 1].map((rank) => [first, first + 10].map((tag) => ({ rank, device: rank, tags: [tag, tag + 1] })));

  test("two jobs of one launcher each join twice", async () => {
    const reports = await runThreads([0, 1].flatMap((job) => [torchrun(job, 0, 2), torchrun(job, 1, 2)]));
    expect(reports).toEqual([...pair(0), ...pair(2)]);
  });

  test("ranks that were started by hand meet at an address, unless rank 0 is a Worker", async () => {
    const first = { ...byHand, MASTER_PORT: `${await freePort()}`, LOCAL_RANK: "2" };
    expect(await runThreads([first, { ...first, RANK: "1", LOCAL_RANK: "3" }, first])).toEqual([
      ...pair(0),
      expect.stringContaining("a Worker cannot. Call fromEnvironment on the main thread"),
    ]);
  });
});
