// Runs the text of a random program, so that what a failure prints is exactly what ran.
import { arange, concat, type DataType, type Expr, evalAll, eye, stack, type Tensor, where } from "cuda-tensor";
import { onSimulator } from "cuda-testing";
import { download, upload } from "../cases.js";
import { difference } from "../compare.js";
import { generate, type HostArray } from "../host-array.js";

const AsyncFunction = (async () => {}).constructor as FunctionConstructor;

interface Request {
  exprs: Expr[];
  resolve(tensors: Tensor[]): void;
  reject(error: unknown): void;
}

function serve(requests: Request[]): void {
  try {
    const tensors = [...evalAll(requests.flatMap(({ exprs }) => exprs))];
    for (const { exprs, resolve } of requests) resolve(tensors.splice(0, exprs.length));
  } catch (error) {
    if (requests.length === 1) requests[0].reject(error);
    else for (const request of requests) serve([request]);
  }
}

/** Keeps programs in step, so that the simulator compiles the next kernel of each in one go. */
class Lockstep {
  #running = 0;
  #waiting: Request[] = [];

  enter(): void {
    this.#running++;
  }

  leave(): void {
    if (--this.#running > 0) return;
    const requests = this.#waiting.splice(0);
    this.#running = requests.length;
    if (requests.length > 0) serve(requests);
  }

  evaluate(exprs: Expr[]): Promise<Tensor[]> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ exprs, resolve, reject });
      this.leave();
    });
  }
}

const lockstep = new Lockstep();

async function compileAndEvaluate(exprs: Expr[]): Promise<Tensor[]> {
  if (onSimulator) return lockstep.evaluate(exprs);
  await Promise.all(exprs.map((expr) => expr.prepare()));
  return exprs.length === 1 ? [exprs[0].eval()] : [...evalAll(exprs)];
}

/** Rejects at the first result that differs from its answer. */
export async function runProgram(text: string, answers: HostArray[]): Promise<void> {
  const owned: Tensor[] = [];
  const own = (tensors: Tensor[]) => {
    owned.push(...tensors);
    return tensors;
  };
  const scope = {
    arange,
    concat,
    eye,
    stack,
    where,
    input: async (type: DataType, shape: number[], valueAt: (index: number) => number) =>
      own([await upload(generate(type, shape, valueAt))])[0],
    evaluate: async (expr: Expr) => own(await compileAndEvaluate([expr]))[0],
    async check(...pairs: [result: Expr, answer: number][]) {
      const tensors = own(await compileAndEvaluate(pairs.map(([result]) => result)));
      for (const [index, [, answer]] of pairs.entries()) {
        const found = difference(await download(tensors[index]), answers[answer], { ignoreZeroSign: true });
        if (found !== undefined) throw new Error(`check ${answer}: ${found}`);
      }
    },
  };
  lockstep.enter();
  try {
    await AsyncFunction(...Object.keys(scope), text)(...Object.values(scope));
  } finally {
    lockstep.leave();
    for (const tensor of owned) tensor.dispose();
  }
}
