import { once } from "node:events";
import { Worker } from "node:worker_threads";

const SOURCE = `
  const { parentPort, workerData } = require("node:worker_threads");
  const scope = { ...require(workerData), kept: {}, post: (value) => parentPort.postMessage({ value }) };
  parentPort.on("message", ([task, input]) =>
    (async () => eval(task)(scope, input))().then(scope.post, (error) => parentPort.postMessage({ error })));`;

/** The package's exports, `kept` for state between tasks, and `post`, which answers before the task has ended. */
// biome-ignore lint/suspicious/noExplicitAny: tests are not annotated.
type Task<Input> = (scope: any, input: Input) => unknown;

/** A Worker that runs functions, one at a time. They are sent as text, so they can use only their arguments. */
export class Thread implements AsyncDisposable {
  readonly #worker: Worker;

  constructor(packageName = "cuda-memory") {
    this.#worker = new Worker(SOURCE, { eval: true, workerData: packageName, execArgv: [] });
  }

  async run<Input>(task: Task<Input>, input?: Input): Promise<unknown> {
    this.#worker.postMessage([`(${task})`, input]);
    const [{ value, error }] = await once(this.#worker, "message");
    if (error) throw error;
    return value;
  }

  async terminate(): Promise<void> {
    await this.#worker.terminate();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.terminate();
  }
}
