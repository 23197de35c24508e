// The HTTP side: GET /search?vector=0.1,0.2,... gives the rows that are most like that vector.
import { createServer, type IncomingMessage, type Server } from "node:http";
import { DIMENSIONS } from "./matrix.js";
import type { SearchPool } from "./pool.js";

function normalized(vector: number[]): number[] {
  const largest = Math.max(...vector.map(Math.abs));
  const scaled = vector.map((value) => value / largest);
  const length = Math.hypot(...scaled);
  return scaled.map((value) => value / length);
}

async function respond(
  pool: SearchPool,
  { method, url = "" }: IncomingMessage,
): Promise<[status: number, body: object]> {
  const [path, query] = url.split("?");
  const text = new URLSearchParams(query).get("vector");
  if (method !== "GET" || path !== "/search") return [404, { error: "Use GET /search?vector=0.1,0.2,..." }];
  const parts = text ? text.split(",") : [];
  const bad = parts.find((part) => part.trim() === "" || !Number.isFinite(Number(part)));
  if (bad !== undefined) return [400, { error: `vector holds "${bad}", which is not a finite number.` }];
  if (parts.length !== DIMENSIONS) return [400, { error: `vector needs ${DIMENSIONS} numbers, not ${parts.length}.` }];
  const vector = parts.map(Number);
  if (!vector.some(Boolean)) return [400, { error: "vector is all zeros, so it has no direction." }];
  return [200, await pool.search(normalized(vector))];
}

export function createSearchServer(pool: SearchPool): Server {
  return createServer(async (request, response) => {
    const [status, body] = await respond(pool, request).catch((error) => [500, { error: String(error) }] as const);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
}
