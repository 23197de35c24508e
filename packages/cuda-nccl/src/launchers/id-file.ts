// Ranks on one host get rank 0's id from a file. NCCL then picks a free port itself, so jobs cannot collide.

import { closeSync, existsSync, fstatSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NCCL_UNIQUE_ID_BYTES } from "cuda-sys/nccl";
import { createId } from "../lifetime/join.js";
import { type Joining, pause } from "./joining.js";
import { environmentError } from "./variables.js";

const POLL_MILLISECONDS = 10;

/** Each rank has a file of its own, and removes it, so that its next call cannot read the same id again. */
function pathOf({ digest }: Joining, rank: number): string {
  return join(tmpdir(), `cuda-nccl-${process.getuid?.()}-${digest.toString("hex", 0, 16)}-${rank}`);
}

const remove = (path: string) => rmSync(path, { force: true });

/** Gives undefined until the whole id is there. */
function takeId(path: string): Uint8Array | undefined {
  if (!existsSync(path)) return undefined;
  const file = openSync(path, "r");
  try {
    const { uid, size } = fstatSync(file);
    if (uid !== process.geteuid?.()) {
      throw environmentError(`${path} belongs to another user. Set TMPDIR to a folder of your own.`);
    }
    if (size < NCCL_UNIQUE_ID_BYTES) return undefined;
    remove(path);
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}

async function receiveId(joining: Joining): Promise<Uint8Array> {
  const path = pathOf(joining, joining.job.rank);
  joining.waitingFor =
    `Rank 0 has not written ${path}. Check that it calls fromEnvironment too. If the ranks do not share that folder, ` +
    "set TMPDIR to one that they do, or set NCCL_COMM_ID=127.0.0.1:<free port>.";
  for (;;) {
    const id = takeId(path);
    if (id) return id;
    await pause(POLL_MILLISECONDS, joining);
  }
}

function sendId(joining: Joining): Uint8Array {
  const id = createId();
  for (let rank = 1; rank < joining.job.size; rank++) {
    const path = pathOf(joining, rank);
    try {
      remove(path);
      writeFileSync(path, id, { flag: "wx", mode: 0o600 });
    } catch (error) {
      throw environmentError(`${(error as Error).message}. Set TMPDIR to a folder that the ranks can write to.`);
    }
    joining.own(path, remove);
  }
  return id;
}

export async function idThroughFiles(joining: Joining): Promise<Uint8Array> {
  const id = joining.job.rank === 0 ? sendId(joining) : await receiveId(joining);
  joining.waitingFor = undefined;
  return id;
}
