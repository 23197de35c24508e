// Ranks that may be on several hosts meet at an address, where NCCL listens on rank 0's behalf.

import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIPv4 } from "node:net";
import { abortable } from "cuda-safe/extension";
import { NCCL_UNIQUE_ID_BYTES } from "cuda-sys/nccl";
import type { Joining } from "./joining.js";
import { environmentError, variable, wholeVariable } from "./variables.js";

export interface Address {
  readonly ip: string;
  readonly port: number;
  /** As NCCL_COMM_ID spells it. */
  readonly text: string;
  /** The variables that choose the host and the port. */
  readonly hostVariable: string;
  readonly portVariable: string;
}

/** Linux hands out no port above 60999 by itself, so these are rarely in use. */
const [FIRST_PORT, PORTS] = [61_000, 4536];

export const isLoopback = ({ ip }: Address): boolean => ip.startsWith("127.") || ip === "::1";

/** Every rank has to choose the same address of a host that has several. */
async function resolve(host: string, hostVariable: string, joining: Joining): Promise<string> {
  if (host === "0.0.0.0") return "127.0.0.1";
  joining.waitingFor = `The address of ${host} has not been found. Set ${hostVariable} to the IP address of rank 0.`;
  const found = lookup(host.replace(/^\[(.*)\]$/, "$1"), { all: true }).catch((error) => {
    throw environmentError(
      `rank 0's host, ${JSON.stringify(host)}, has no address (${error.code}). Set ${hostVariable} to one that every rank can reach.`,
    );
  });
  await abortable(found, joining.signal);
  const ips = (await found).map(({ address }) => address).sort();
  return ips.find(isIPv4) ?? ips[0];
}

function masterHost({ job }: Joining): string {
  const host = variable("MASTER_ADDR") ?? job.firstHost ?? (job.oneHost ? "127.0.0.1" : undefined);
  if (host !== undefined) return host;
  throw environmentError(
    `MASTER_ADDR is not set, and the ranks may be on several hosts (${job.source}). Set it to the host of rank 0 on ` +
      "every rank, as by `mpirun -x MASTER_ADDR=<host>` or `mpiexec -genv MASTER_ADDR <host>`.",
  );
}

function masterPort({ job, digest }: Joining): number {
  const port = job.holdsMasterPort ? undefined : wholeVariable("MASTER_PORT", 1, 65535);
  if (port !== undefined) return port;
  if (job.name !== undefined) return FIRST_PORT + (digest.readUInt32LE(8) % PORTS);
  throw environmentError(
    `MASTER_PORT is not set (${job.source}). Set it on every rank to a free port of rank 0's host.`,
  );
}

function splitHostAndPort(text: string): [string, number] {
  const [, host, port] = /^(\[.+\]|[^:]+):(\d+)$/.exec(text) ?? [];
  if (host && Number(port) >= 1 && Number(port) <= 65535) return [host, Number(port)];
  throw environmentError(
    `NCCL_COMM_ID is ${JSON.stringify(text)}. Set it to <host>:<port> or [<IPv6>]:<port>, or unset it.`,
  );
}

/** `given` is the user's own NCCL_COMM_ID. */
export async function findAddress(joining: Joining, given: string | undefined): Promise<Address> {
  const [host, port] = given ? splitHostAndPort(given) : [masterHost(joining), masterPort(joining)];
  const hostVariable = given ? "NCCL_COMM_ID" : "MASTER_ADDR";
  const portVariable = given || joining.job.holdsMasterPort ? "NCCL_COMM_ID" : "MASTER_PORT";
  const ip = await resolve(host, hostVariable, joining);
  return { ip, port, text: isIPv4(ip) ? `${ip}:${port}` : `[${ip}]:${port}`, hostVariable, portVariable };
}

/**
 * NCCL would share a port with another job's NCCL, and each would get some of the other's ranks. A trial server could
 * take a rank's connection, so this only binds the port, with a socket that connects to itself.
 */
export async function checkCanListen({ ip, port, text, hostVariable, portVariable }: Address): Promise<void> {
  const socket = connect({ host: ip, port, localAddress: ip, localPort: port });
  try {
    await once(socket, "connect");
    await once(socket.resetAndDestroy(), "close");
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall !== "bind") return;
    const fix =
      code === "EADDRINUSE" || code === "EACCES"
        ? `Set ${portVariable} to ${portVariable === "MASTER_PORT" ? "" : "<host>:<port>, with "}a free port.`
        : `Set ${hostVariable} to an address of the host that runs rank 0.`;
    throw environmentError(`rank 0 cannot listen at ${text} (${code}). ${fix}`);
  }
}

/** NCCL would keep the port until every rank has come. It also stops at a connection of a kind that it does not know. */
export function releasePort({ ip, port }: Address, id: Uint8Array): Promise<unknown> {
  const socket = connect({ host: ip, port, timeout: 1000 }).end(Buffer.alloc(12, 0xff).fill(id, 0, 8));
  socket.on("timeout", socket.destroy).on("error", () => {});
  return new Promise((resolve) => socket.resume().on("close", resolve));
}

function ipv6Bytes(ip: string): Buffer {
  // A URL's host has only hexadecimal groups.
  const halves = new URL(`http://[${ip.replace(/%.*/, "")}]`).hostname.slice(1, -1).split("::");
  const [before, after = []] = halves.map((half) => (half ? half.split(":") : []));
  const groups = [...before, ...Array(8 - before.length - after.length).fill("0"), ...after];
  return Buffer.from(groups.map((group) => group.padStart(4, "0")).join(""), "hex");
}

/**
 * An id is 8 bytes that each connection starts with, and then a `sockaddr`. NCCL would make it from NCCL_COMM_ID, but
 * with the same 8 bytes for every job, and only on a host in the same subnet as rank 0.
 */
export function idOf({ ip, port }: Pick<Address, "ip" | "port">, digest: Buffer): Uint8Array {
  const id = Buffer.alloc(NCCL_UNIQUE_ID_BYTES);
  const [AF_INET, AF_INET6] = [2, 10];
  digest.copy(id, 0, 0, 8);
  id.writeUInt16LE(isIPv4(ip) ? AF_INET : AF_INET6, 8);
  id.writeUInt16BE(port, 10);
  if (isIPv4(ip)) id.set(ip.split(".").map(Number), 12);
  else id.set(ipv6Bytes(ip), 16);
  return id;
}
