// What the main thread and a Worker say to each other.
import type { TensorTicket } from "cuda-tensor";

export interface Answer {
  /** The version of the matrix that was searched. */
  version: number;
  matches: { row: number; score: number }[];
}

export interface Calls {
  search(vector: number[]): Promise<Answer>;
  /** Gives the matrix's address on the device. */
  open(matrix: { ticket: TensorTicket<"f16">; version: number }): Promise<bigint>;
}

export type Request = { id: number; name: keyof Calls; input: never };
export type Reply = { id: number; output?: unknown; error?: Error };
