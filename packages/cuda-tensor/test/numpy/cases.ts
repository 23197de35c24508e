// Runs formulas on the device and in NumPy, and requires the same results.
import { type Expr, evalAll, Tensor } from "cuda-tensor";
import { onSimulator } from "cuda-testing";
import { expect, type TestContext } from "vitest";
import { difference, type Tolerance } from "./compare.js";
import type { HostArray } from "./host-array.js";
import { askNumpy, needsNumpy } from "./judge.js";

export interface Case extends Tolerance {
  name: string;
  inputs?: Record<string, HostArray>;
  /** Cases that name the same host array share its tensor, so a case that writes must copy first. */
  // biome-ignore lint/suspicious/noExplicitAny: the inputs' types vary at run time.
  ours(inputs: Record<string, Tensor<any>>, own: <T extends Disposable>(tensor: T) => T): Expr<any>;
  /** The same in Python: see `Question.code`. */
  numpy: string;
}

export function upload({ type, shape, values }: HostArray): Promise<Tensor> {
  return Tensor.from(values, { shape, type });
}

export async function download(expr: Expr): Promise<HostArray> {
  return { type: expr.type, shape: expr.shape, values: await expr.toArray() };
}

/** The simulator is quickest with a few large compiles, and NVRTC with many at once. */
export async function downloadAll(exprs: Expr[]): Promise<HostArray[]> {
  if (!onSimulator) return Promise.all(exprs.map(download));
  using tensors = evalAll(exprs);
  return await Promise.all(exprs.map((_, index) => download(tensors[index])));
}

async function runCases(cases: readonly Case[]): Promise<HostArray[]> {
  const owned: Disposable[] = [];
  const own = <T extends Disposable>(tensor: T) => {
    owned.push(tensor);
    return tensor;
  };
  try {
    const tensors = new Map<HostArray, Tensor>();
    for (const array of new Set(cases.flatMap(({ inputs = {} }) => Object.values(inputs)))) {
      tensors.set(array, own(await upload(array)));
    }
    const exprs = cases.map(({ name, inputs = {}, ours }) => {
      const named = Object.entries(inputs).map(([key, array]) => [key, tensors.get(array)]);
      try {
        return ours(Object.fromEntries(named), own);
      } catch (cause) {
        throw new Error(`${name} threw ${cause}`, { cause });
      }
    });
    return await downloadAll(exprs);
  } finally {
    for (const tensor of owned) tensor[Symbol.dispose]();
  }
}

/** Fails with a line for each case whose type, shape or values differ. Skips the test without NumPy. */
export async function expectAsNumpy(test: Pick<TestContext, "skip">, cases: readonly Case[]): Promise<void> {
  needsNumpy(test);
  const questions = cases.map(({ numpy, inputs }) => ({ code: numpy, inputs }));
  const [answers, results] = await Promise.all([askNumpy(questions), runCases(cases)]);
  const failures = cases.flatMap((each, index) => {
    const found = difference(results[index], answers[index][0], each, each.inputs);
    return found === undefined ? [] : [`${each.name}: ${found}`];
  });
  expect(cases).not.toHaveLength(0);
  if (failures.length > 0) expect.fail(`${failures.length} of ${cases.length} cases differ:\n${failures.join("\n")}`);
}
