// A long-lived child process that does work on request. It prints {"version"} once it has started. Then it answers each
// line "work bytes count mode" with a line of JSON: a Reply, or {"error"} if the work failed or its result was wrong.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface, type Interface } from "node:readline";

export interface Request {
  work: string;
  bytes: number;
  count: number;
  /** Cheap checks run in every mode. `"verify"` adds those that read a whole host array. */
  mode: "time" | "verify" | "profile";
}

export interface Reply {
  /** Nanoseconds for each operation, unless the work says otherwise. */
  value: number;
  details?: Record<string, number>;
  /** Tensor work leaves its check to the asker. */
  result?: ResultSample;
}

export interface ResultSample {
  type: string;
  shape: readonly number[];
  /** The elements at `samplePositions`, with null for one that is not finite. */
  values: (number | null)[];
}

export interface Peer {
  /** Rejects if the peer cannot run on this machine. */
  readonly version: Promise<string>;
  ask(request: Request): Promise<Reply>;
  stop(): void;
}

const PATIENCE_MS = 60_000;

export class ChildPeer implements Peer {
  readonly version: Promise<string>;
  #child?: ChildProcessWithoutNullStreams;
  #reader?: Interface;
  #lines!: AsyncIterator<string>;
  #ending!: Promise<string>;
  #ended = false;

  constructor(command: string[] | Promise<string[]>, env: NodeJS.ProcessEnv) {
    this.version = this.#start(command, env);
  }

  get ended(): boolean {
    return this.#ended;
  }

  async ask({ work, bytes, count, mode }: Request, patienceMs = PATIENCE_MS): Promise<Reply> {
    await this.version;
    this.#child?.stdin.write(`${work} ${bytes} ${count} ${mode}\n`);
    return this.#read(patienceMs);
  }

  stop(): void {
    this.#child?.stdin.end();
  }

  async #start(command: string[] | Promise<string[]>, env: NodeJS.ProcessEnv): Promise<string> {
    const [program, ...args] = await command;
    const child = spawn(program, args, { env });
    let complaints = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      complaints = (complaints + text).slice(-2000);
    });
    // A write to a dead child is reported by the read that follows it.
    child.stdin.on("error", () => {});
    this.#child = child;
    this.#reader = createInterface({ input: child.stdout });
    this.#lines = this.#reader[Symbol.asyncIterator]();
    this.#ending = new Promise((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.on("close", (code, signal) => resolve(`ended with ${signal ?? code}: ${lastComplaint(complaints)}`));
    });
    return (await this.#read<{ version: string }>(PATIENCE_MS)).version;
  }

  async #read<T>(patienceMs: number): Promise<T> {
    const timer = setTimeout(() => {
      this.#ending = Promise.resolve(`gave no answer within ${patienceMs / 1000} s`);
      this.#child?.kill("SIGKILL");
      // Its own children may keep the pipe open.
      this.#reader?.close();
    }, patienceMs);
    try {
      for (;;) {
        const { done, value } = await this.#lines.next();
        this.#ended = done === true;
        if (done) throw new Error(await this.#ending);
        if (!value.startsWith("{")) continue;
        const reply = JSON.parse(value);
        if (reply.error !== undefined) throw new Error(reply.error);
        return reply;
      }
    } finally {
      clearTimeout(timer);
    }
  }
}

function lastComplaint(text: string): string {
  const lines = text.trim().split("\n");
  return (lines.findLast((line) => /^\S*Error\b/.test(line)) ?? lines.at(-1) ?? "").trim();
}
