// Asks NumPy, in one Python process for each test file.
import { spawn, spawnSync } from "node:child_process";
import type { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { repositoryRoot } from "cuda-testing";
import type { TestContext } from "vitest";
import { ARRAY_CLASSES, type HostArray } from "./host-array.js";

export interface Question {
  /**
   * Python statements, of which the last is the answer: an array, a `typed(...)` or a list of those. They see `np`,
   * rules.py, indexing.py, reductions.py, each input by its name, and `types`, which maps the inputs' names to their types.
   */
  code: string;
  inputs?: Record<string, HostArray>;
}

type EncodedArray = Pick<HostArray, "type" | "shape"> & { bytes: string; slack?: string };
type Reply = { arrays: EncodedArray[]; texts: string[] } | { error: string };

// The judge needs no BLAS, whose threads take long to start.
const env = { ...process.env, OPENBLAS_NUM_THREADS: "1" };
const HAS_NUMPY_2 = "import numpy; assert numpy.__version__.startswith('2.')";
const python = [join(repositoryRoot, ".cuda/numpy/bin/python3"), "python3"].find(
  (program) => spawnSync(program, ["-c", HAS_NUMPY_2], { env }).status === 0,
);

export function needsNumpy(test: Pick<TestContext, "skip">): void {
  test.skip(python === undefined, "needs NumPy 2: run scripts/fetch-toolchain numpy");
}

function startJudge(): (line: string) => Promise<string> {
  const script = fileURLToPath(new URL("judge.py", import.meta.url));
  const child = spawn(python as string, ["-B", script], { env, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  // It ends when its input closes, and must not keep this process alive.
  for (const handle of [child, child.stdin as Socket, child.stdout as Socket]) handle.unref();
  return async (line) => {
    child.stdin.write(`${line}\n`);
    const { done, value } = await lines.next();
    if (done) throw new Error("Python ended before it answered.");
    return value;
  };
}

let exchange: ReturnType<typeof startJudge> | undefined;

function encode({ type, shape, values }: HostArray): EncodedArray {
  return { type, shape, bytes: Buffer.from(values.buffer, values.byteOffset, values.byteLength).toString("base64") };
}

function decode({ type, shape, bytes, slack }: EncodedArray): HostArray {
  const aligned = (text: string) => new Uint8Array(Buffer.from(text, "base64")).buffer;
  const values = new ARRAY_CLASSES[type](aligned(bytes));
  return { type, shape, values, slack: slack === undefined ? undefined : new Float64Array(aligned(slack)) };
}

/** For each question, the arrays and the strings of its answer. Rejects if Python raises an exception. */
export async function askPython(questions: readonly Question[]): Promise<{ arrays: HostArray[]; texts: string[] }[]> {
  exchange ??= startJudge();
  const batch = questions.map(({ code, inputs = {} }) => ({
    code,
    inputs: Object.fromEntries(Object.entries(inputs).map(([name, array]) => [name, encode(array)])),
  }));
  const replies: Reply[] = JSON.parse(await exchange(JSON.stringify(batch)));
  return replies.map((reply, index) => {
    if ("error" in reply) throw new Error(`NumPy raised ${reply.error} in:\n${questions[index].code}`);
    return { arrays: reply.arrays.map(decode), texts: reply.texts };
  });
}

export async function askNumpy(questions: readonly Question[]): Promise<HostArray[][]> {
  return (await askPython(questions)).map(({ arrays }) => arrays);
}

/** Plain data as a Python expression. */
export function inPython(value: unknown): string {
  return `json.loads('${JSON.stringify(value)}')`;
}
