import { fileURLToPath } from "node:url";
import { type Outcome, type RunOptions, runNode } from "cuda-testing";

/** Starting many Workers takes this long on two busy cores. */
export const PATIENCE_MS = 300_000;

/** Runs a command line such as `"soak.js --exits 4"` from dist/, after the files in `patches/` that are named. */
export function runProgram(command: string, options: RunOptions & { patches?: string[] } = {}): Promise<Outcome> {
  const [program, ...rest] = command.split(" ");
  const preloads = (options.patches ?? []).flatMap((name) => [
    "--import",
    new URL(`patches/${name}.js`, import.meta.url).href,
  ]);
  return runNode([...preloads, fileURLToPath(new URL(`../dist/${program}`, import.meta.url)), ...rest], {
    timeoutMs: PATIENCE_MS - 10_000,
    ...options,
  });
}

/** The outcome of a program that ends well and prints `stdout`. */
export function passing(stdout: unknown): object {
  return { code: 0, signal: null, stdout, stderr: "" };
}
