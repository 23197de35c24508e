import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

export const repositoryRoot: string = fileURLToPath(new URL("../../..", import.meta.url));

export interface Outcome {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  /** Added to this process's environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** Functions to disable besides those that `CUDA_SYS_DISABLE` already names. */
  disable?: string[];
  /** A child that runs longer is killed, which shows as its `signal`. */
  timeoutMs?: number;
}

/** Node 24 can hang at exit without these, whatever the program (docs/safety.md, promise 8). */
const EXIT_FLAGS =
  Number.parseInt(process.versions.node, 10) >= 24
    ? ["--no-concurrent-sparkplug", "--no-concurrent-recompilation"]
    : [];

/** Runs Node with `args` in the repository's root, on the suite's backend, with `gc()` exposed. */
export function runNode(args: string[], options: RunOptions = {}): Promise<Outcome> {
  const disabled = [process.env.CUDA_SYS_DISABLE, options.env?.CUDA_SYS_DISABLE, ...(options.disable ?? [])];
  const child = spawn(process.execPath, ["--expose-gc", ...EXIT_FLAGS, ...args], {
    cwd: repositoryRoot,
    env: { ...process.env, ...options.env, CUDA_SYS_DISABLE: disabled.filter(Boolean).join(",") },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: options.timeoutMs ?? 100_000,
    killSignal: "SIGKILL",
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
    });
  }
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output }));
  });
}

/** Runs `source` as an ES module in a process of its own. It imports the packages by name. */
export function runScript(source: string, options?: RunOptions): Promise<Outcome> {
  return runNode(["--input-type=module", "-e", source], options);
}
