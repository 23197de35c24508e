// What each launcher's variables say about this process's job.

import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { environmentError, variable, wholeVariable } from "./variables.js";

interface Place {
  readonly rank: number;
  readonly size: number;
  /** The rank among those of this host. */
  readonly localRank: number;
  /** The variables that gave `rank` and `size`, for messages. */
  readonly source: string;
}

export interface Job extends Place {
  /** Whether all the ranks are known to be on this host. */
  readonly oneHost: boolean;
  /** The same on each rank, and different in any other job. Ranks that were started by hand have none. */
  readonly name: string | undefined;
  /** Rank 0's host, where the launcher gives it other than by MASTER_ADDR. */
  readonly firstHost?: string | undefined;
  /** Whether the launcher's own server has MASTER_PORT. */
  readonly holdsMasterPort?: boolean;
}

function readPlace(rankName: string, sizeName: string, localName: string): Place | undefined {
  const rank = wholeVariable(rankName, 0);
  if (rank === undefined) return undefined;
  const size = wholeVariable(sizeName, 1);
  if (size === undefined) {
    throw environmentError(
      `${rankName} is set, but ${sizeName} is not. Set it to the number of ranks, or unset ${rankName} to run alone.`,
    );
  }
  if (rank >= size) {
    throw environmentError(
      `${rankName} is ${rank}, but ${sizeName} is ${size}. Number the ranks from 0 to ${size - 1}.`,
    );
  }
  const localRank = wholeVariable(localName, 0) ?? rank;
  return { rank, size, localRank, source: `${rankName}=${rank} and ${sizeName}=${size}` };
}

/** torchrun, or anything else that sets its variables. */
function torchrunJob(): Job | undefined {
  const place = readPlace("RANK", "WORLD_SIZE", "LOCAL_RANK");
  if (!place) return undefined;
  const oneHost = wholeVariable("LOCAL_WORLD_SIZE", 1, place.size) === place.size;
  const run = variable("TORCHELASTIC_RUN_ID");
  if (run === undefined) return { ...place, oneHost, name: undefined };
  // A static job's id is "none", but each attempt has a folder for its ranks' folders. Both that and the count of
  // restarts differ between hosts.
  const attempt = [variable("TORCHELASTIC_RESTART_COUNT"), dirname(dirname(variable("TORCHELASTIC_ERROR_FILE") ?? ""))];
  return { ...place, oneHost, name: oneHost ? `${run} ${attempt}` : run, holdsMasterPort: true };
}

/** Names the nearest ancestor that is not itself part of a rank, as a wrapper script is, by its id and start time. */
function launcherProcess(rankName: string): string {
  for (let pid = process.ppid; ; ) {
    const status = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = status.slice(status.lastIndexOf(")") + 2).split(" ");
    if (!startedWith(pid, rankName)) return `${pid} ${fields[19]}`;
    pid = Number(fields[1]);
  }
}

function startedWith(pid: number, name: string): boolean {
  try {
    return `\0${readFileSync(`/proc/${pid}/environ`, "latin1")}`.includes(`\0${name}=`);
  } catch {
    // It is another user's.
    return false;
  }
}

function mpiJob(rankName: string, sizeName: string, localName: string, localSizeName: string): Job | undefined {
  const place = readPlace(rankName, sizeName, localName);
  if (!place) return undefined;
  const oneHost = wholeVariable(localSizeName, 1, place.size) === place.size;
  // MPICH and Intel MPI give a job no name.
  const name = variable("PMIX_NAMESPACE") ?? (oneHost ? launcherProcess(rankName) : undefined);
  return { ...place, oneHost, name };
}

/** The first host of a list such as `gpu[07-09,12],big1`. */
function firstHostOf(listName: string): string | undefined {
  const list = variable(listName);
  if (list === undefined) return undefined;
  const [host] = list.replace(/\[(\d+)(?:[-,]\d+)*\]/g, "$1").split(",");
  if (/^[\w.-]+$/.test(host)) return host;
  throw environmentError(`${listName} is ${JSON.stringify(list)}, which is no list of hosts. Set MASTER_ADDR instead.`);
}

/** Slurm numbers its own steps, such as the shell of `salloc`, from here. */
const FIRST_RESERVED_STEP = 0xfffffff0;

/** The shell of `sbatch` or `salloc` is one process, though it has the variables of task 0 of the whole allocation. */
function inAllocationShell(): boolean {
  const step = variable("SLURM_STEP_ID");
  if (step !== undefined) return !(Number(step) >= 0 && Number(step) < FIRST_RESERVED_STEP);
  return variable("SLURM_JOB_ID") !== undefined && (variable("SLURM_PROCID") ?? "0") === "0";
}

function slurmJob(): Job | undefined {
  if (inAllocationShell()) return undefined;
  const ofStep = (name: string, otherwise: string) => (variable(name) === undefined ? otherwise : name);
  const place = readPlace("SLURM_PROCID", ofStep("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"), "SLURM_LOCALID");
  if (!place) return undefined;
  const job = variable("SLURM_JOB_ID");
  return {
    ...place,
    oneHost: wholeVariable(ofStep("SLURM_STEP_NUM_NODES", "SLURM_NNODES"), 1) === 1,
    name: job && [job, variable("SLURM_STEP_ID"), variable("SLURM_RESTART_COUNT")].join(),
    firstHost: variable("MASTER_ADDR") ?? firstHostOf(ofStep("SLURM_STEP_NODELIST", "SLURM_JOB_NODELIST")),
  };
}

/** mpirun starts its daemons with srun, so it comes first. srun can set PMI_RANK too, but never MPI_LOCALRANKID. */
function clusterJob(): Job | undefined {
  return (
    mpiJob(
      "OMPI_COMM_WORLD_RANK",
      "OMPI_COMM_WORLD_SIZE",
      "OMPI_COMM_WORLD_LOCAL_RANK",
      "OMPI_COMM_WORLD_LOCAL_SIZE",
    ) ??
    (variable("MPI_LOCALRANKID") === undefined ? slurmJob() : undefined) ??
    mpiJob("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS")
  );
}

const ALONE: Job = { rank: 0, size: 1, localRank: 0, source: "no launcher", oneHost: true, name: undefined };

/** The innermost launcher's job: torchrun may run inside srun or mpirun. */
export function readJob(): Job {
  const inner = torchrunJob();
  if (inner?.name !== undefined) return inner;
  const outer = clusterJob();
  // Scripts often export WORLD_SIZE for PyTorch, whatever the launcher.
  const size = wholeVariable("WORLD_SIZE", 1);
  if (size !== undefined && outer && (inner ? size < outer.size : size !== outer.size)) {
    throw environmentError(
      `WORLD_SIZE is ${size}, but the launcher set ${outer.source}. Unset WORLD_SIZE and RANK, or make them agree.`,
    );
  }
  if (inner && outer && inner.size === outer.size && inner.rank !== outer.rank) {
    throw environmentError(
      `RANK is ${inner.rank}, but the launcher set ${outer.source}. Unset RANK, or set it inside each task.`,
    );
  }
  if (size !== undefined && size > 1 && !inner && !outer) {
    throw environmentError(
      `WORLD_SIZE is ${size}, but RANK is not set. Give each process its RANK, or unset WORLD_SIZE to run alone.`,
    );
  }
  return inner ?? outer ?? ALONE;
}
