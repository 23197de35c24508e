// Builds and starts the peers, all at once.
import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, machine, release, type } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Context, Device } from "cuda-safe";
import { libraryInfo } from "cuda-sys";
import type { Lineup, Team } from "./measure.js";
import { ChildPeer, type Peer } from "./peer.js";
import type { PeerName, Results } from "./results.js";
import type { Row } from "./rows.js";

const run = promisify(execFile);
const PROCESSES_TO_SPREAD_OVER = 5;
/** The peers that are close enough for the difference between two processes to change a verdict. */
const CLOSE_RIVALS: PeerName[] = ["ours", "c", "bindings", "core"];

export function benchPath(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

/** The folder of a header, if there is one. */
export function findHeaders(header = "cuda.h"): string | undefined {
  const toolkits = [
    process.env.CUDA_HOME,
    "/usr/local/cuda",
    benchPath("../.cuda/13.0"),
    "/usr",
    benchPath("../.cuda/headers-12.4"),
  ];
  return toolkits
    .flatMap((root) => (root ? [join(root, "include"), join(root, "targets/x86_64-linux/include")] : []))
    .find((folder) => existsSync(join(folder, header)));
}

const HEADERS = { driver: "cuda.h", nccl: "nccl.h" };

/** Builds `peers/<name>.cpp` against the libraries that this process loads. */
export async function buildC(scratch: string, name: string, libraries: (keyof typeof HEADERS)[]): Promise<string> {
  const uses = libraries.flatMap((library) => {
    const headers = findHeaders(HEADERS[library]);
    if (!headers) throw new Error(`${HEADERS[library]} was not found. Set CUDA_HOME to a toolkit that has it.`);
    const { path } = libraryInfo(library);
    return ["-I", headers, ...(isAbsolute(path) ? [path, `-Wl,-rpath,${dirname(path)}`] : [`-l:${path}`])];
  });
  const program = join(scratch, name);
  const flags = ["-std=c++17", "-O3", "-Wall", "-Wextra"];
  await run(process.env.CXX ?? "g++", [...flags, benchPath(`peers/${name}.cpp`), "-o", program, ...uses]);
  return program;
}

/** Compiles the kernels that every peer loads. */
export function compileKernels(scratch: string): void {
  using context = Context.open(0);
  using module = context.compileSync(readFileSync(benchPath("peers/kernels.cu"), "utf8"), { cache: false });
  writeFileSync(join(scratch, "kernels.cubin"), module.image);
}

export function describeMachine(): Results["machine"] {
  const { major, minor } = libraryInfo("driver");
  return {
    device: Device.all()[0].name,
    cuda: `${major}.${minor}`,
    processor: cpus()[0]?.model ?? "unknown",
    cores: availableParallelism(),
    system: `${type()} ${/^[\d.]*/.exec(release())?.[0]} ${machine()}`,
  };
}

async function limitedTo(cores: number, command: string[]): Promise<string[]> {
  const list = /^Cpus_allowed_list:\s*(.*)$/m.exec(readFileSync("/proc/self/status", "utf8"))?.[1];
  const allowed = (list ?? `0-${availableParallelism() - 1}`).split(",").flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });
  if (allowed.length < cores) throw new Error(`this machine has only ${allowed.length} cores`);
  return ["taskset", "-c", allowed.slice(0, cores).join(","), ...command];
}

/** Its work is the name of an entry point, whose import it times in a new process. */
const freshNode: Peer = {
  version: Promise.resolve(`Node ${process.versions.node}`),
  async ask({ work }) {
    const { stdout } = await run(process.execPath, [benchPath("dist/node/import-time.js"), work]);
    return { value: Number(stdout) };
  },
  stop() {},
};

export function pythonCommand(script: string): string[] {
  return [process.env.PYTHON ?? "python3", "-B", benchPath(`peers/${script}`)];
}

/** A peer's last arguments are the kernels' image and the size of its largest copy. */
function starter(name: PeerName, scratch: string): (bytes: number) => Peer {
  if (name === "fresh") return () => freshNode;
  const node = [process.execPath, "--expose-gc", benchPath("dist/node/serve.js")];
  const commands: Partial<Record<PeerName, () => Promise<string[]>>> = {
    ours: async () => node,
    fourCores: () => limitedTo(4, node),
    oneCore: () => limitedTo(1, node),
    c: async () => [await buildC(scratch, "driver", ["driver"])],
  };
  const command = commands[name]?.() ?? Promise.resolve([...pythonCommand("serve.py"), `with_${name}`]);
  const env = { ...process.env, CUDA_SAFE_CACHE_DIR: join(scratch, "cache"), CUDA_SAFE_CACHE_BYTES: undefined };
  return (bytes) =>
    new ChildPeer(
      command.then((words) => [...words, join(scratch, "kernels.cubin"), String(bytes)]),
      env,
    );
}

export async function startTeam(rows: Row[], scratch: string, quick: boolean): Promise<Lineup> {
  compileKernels(scratch);
  return lineUp(rows, (name, own) => {
    const start = starter(name, scratch);
    const room = (served: Row[]) => Math.max(4096, ...served.map((row) => row.bytes));
    const spread = CLOSE_RIVALS.includes(name) ? own.filter((row) => row.spread) : [];
    const wanted = spread.length === 0 ? 1 : quick ? 2 : PROCESSES_TO_SPREAD_OVER;
    return Array.from({ length: wanted }, (_, i) => start(room(i === 0 ? own : spread)));
  });
}

/** Starts the peers that `rows` name. One that cannot start is left out of the team, with its reason. */
export async function lineUp(rows: Row[], start: (name: PeerName, own: Row[]) => Peer[]): Promise<Lineup> {
  const team: Team = new Map();
  const peersOf = (row: Row) => Object.values(row.series).map(([peer]) => peer);
  const outcomes = [...new Set(rows.flatMap(peersOf))].map(async (name) => {
    const processes = start(
      name,
      rows.filter((row) => peersOf(row).includes(name)),
    );
    try {
      const [version] = await Promise.all(processes.map((peer) => peer.version));
      team.set(name, processes);
      return [name, { version }];
    } catch (error) {
      for (const peer of processes) peer.stop();
      return [name, { missing: (error as Error).message }];
    }
  });
  const peers = Object.fromEntries(await Promise.all(outcomes));
  return { peers, processes: [...team.values()].flat(), teamFor: () => team };
}
