// What a group of cases uses to put its questions. Each prints one line: the question, a tab, the answer.
import { writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { enumName } from "cuda-sys";
import * as cu from "cuda-sys/driver";

const skipped = new Set(JSON.parse(process.argv[2] ?? "[]"));

/** `question` returns a status, or a list of a status and values. Values count only beside a success. */
export function ask(name, question, statuses = cu.CUresult) {
  if (skipped.has(name)) return;
  writeSync(1, `${name}\t`);
  let answer;
  try {
    const [status, ...values] = [question()].flat();
    answer = [enumName(statuses, status) ?? status, ...(status === 0 ? values : [])].join(" ");
  } catch (error) {
    answer = `throws ${String(error.message).split("\n")[0]}`;
  }
  writeSync(1, `${answer}\n`);
}

/** For an answer that depends on the architecture. It is compared only on compute capability 9.0. */
export function askOfHopper(name, question, statuses) {
  ask(`${name} [9.0]`, question, statuses);
}

export function must(status) {
  if (status !== 0) throw new Error(`a step failed with ${enumName(cu.CUresult, status)}`);
}

/** Calls a function whose first parameter receives a value, and gives the status and that value. */
export function read(Type, call, ...rest) {
  const value = new Type(1);
  return [call(value, ...rest), value[0]];
}

export const readInt = (call, ...rest) => read(Int32Array, call, ...rest);
export const readSize = (call, ...rest) => read(BigUint64Array, call, ...rest);

/** The status alone of a call that makes a handle. */
export const attempt = (call, ...rest) => readSize(call, ...rest)[0];

export function make(call, ...rest) {
  const [status, handle] = readSize(call, ...rest);
  must(status);
  return handle;
}

export function openContext(device = 0) {
  must(cu.cuInit(0));
  const context = make(cu.cuDevicePrimaryCtxRetain, device);
  must(cu.cuCtxSetCurrent(context));
  return context;
}

export const newStream = () => make(cu.cuStreamCreate, 1);

/** Waits for everything, and gives the status and the elements at a device address. */
export function download(address, length, Type = Uint8Array) {
  const values = new Type(length);
  return [cu.cuCtxSynchronize() || cu.cuMemcpyDtoH(values, address, values.byteLength), ...values];
}

/** A second thread. What it returns calls a driver function there by name, blocks, and gives the status. */
export function otherThread() {
  const reply = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL("other-thread.js", import.meta.url), { workerData: reply, execArgv: [] });
  worker.unref();
  return (name, ...parameters) => {
    Atomics.store(reply, 0, -1);
    worker.postMessage({ name, parameters });
    if (Atomics.wait(reply, 0, -1, 30_000) === "timed-out") throw new Error(`${name} did not return`);
    return reply[0];
  };
}

export const device0 = { type: 1, id: 0 };
export const MiB = 1 << 20;
