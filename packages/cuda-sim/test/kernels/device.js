// Plain JavaScript, so that the tests' child processes can import it too.
import { enumName } from "cuda-sys";
import * as cu from "cuda-sys/driver";
import { compile } from "./program.js";

/** @param {cu.CUresult} status */
export function check(status) {
  if (status !== 0) throw new Error(enumName(cu.CUresult, status));
}

/**
 * The handle, address or size that `call` writes to its argument.
 * @param {(result: BigUint64Array) => cu.CUresult} call
 */
export function result(call) {
  const value = new BigUint64Array(1);
  check(call(value));
  return value[0] ?? 0n;
}

/** @param {(result: Int32Array) => cu.CUresult} call */
export function integer(call) {
  const value = new Int32Array(1);
  check(call(value));
  return value[0] ?? 0;
}

check(cu.cuInit(0));
check(cu.cuCtxSetCurrent(result((context) => cu.cuDevicePrimaryCtxRetain(context, 0))));

/** @param {cu.CUdevice_attribute} name */
export const attribute = (name) => integer((value) => cu.cuDeviceGetAttribute(value, name, 0));

export const architecture =
  10 * attribute(cu.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
  attribute(cu.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

/**
 * @param {string} source
 * @param {import("./program.js").CompileOptions} [settings]
 */
export function build(source, settings = {}) {
  const program = compile(source, { ...settings, options: [`-arch=sm_${architecture}`, ...(settings.options ?? [])] });
  if (program.status !== "NVRTC_SUCCESS") throw new Error(program.log);
  return program;
}

/** @param {Uint8Array} image */
export const load = (image) => result((module) => cu.cuModuleLoadData(module, image));

/** @type {(module: bigint, symbol: string) => bigint} */
export const find = (module, symbol) => result((kernel) => cu.cuModuleGetFunction(kernel, module, symbol));

/**
 * Builds `__global__ void test` with these parameters and body, behind `declarations`.
 * @type {(parameters: string, body: string, declarations?: string) => bigint}
 */
export const kernel = (parameters, body, declarations = "") =>
  find(load(build(`${declarations}\nextern "C" __global__ void test(${parameters}) {\n${body}\n}`).cubin), "test");

/**
 * A number is an int and a bigint 64 bits. An array goes to device memory and comes back, and `value` goes as it is.
 * @typedef {number | bigint | ArrayBufferView | { value: ArrayBufferView }} Argument
 * @typedef {{ grid?: number[], block?: number[], shared?: number, cooperative?: boolean }} Shape
 */

/** @type {(target: bigint, shape: Shape, ...parameters: Argument[]) => void} */
export function run(target, { grid = [], block = [], shared = 0, cooperative = false }, ...parameters) {
  /** @type {Map<bigint, ArrayBufferView>} */
  const buffers = new Map();
  const values = parameters.map((parameter) => {
    if (typeof parameter === "number") return Int32Array.of(parameter);
    if (typeof parameter === "bigint") return BigUint64Array.of(parameter);
    if ("value" in parameter) return parameter.value;
    const address = result((address) => cu.cuMemAlloc(address, parameter.byteLength));
    check(cu.cuMemcpyHtoD(address, parameter, parameter.byteLength));
    buffers.set(address, parameter);
    return BigUint64Array.of(address);
  });
  const [[gridX = 1, gridY = 1, gridZ = 1], [x = 1, y = 1, z = 1]] = [grid, block];
  const launch = cooperative ? cu.cuLaunchCooperativeKernel : cu.cuLaunchKernel;
  const rest = /** @type {[null]} */ (cooperative ? [] : [null]);
  check(launch(target, gridX, gridY, gridZ, x, y, z, shared, null, values, ...rest));
  check(cu.cuCtxSynchronize());
  for (const [address, array] of buffers) {
    check(cu.cuMemcpyDtoH(array, address, array.byteLength));
    check(cu.cuMemFree(address));
  }
}

/**
 * The value of each C++ expression, as a double, in every thread of one block. `t` is the thread's index.
 * @type {(expressions: string[], settings?: { threads?: number, declarations?: string, setup?: string }) => number[][]}
 */
export function evaluate(expressions, { threads = 1, declarations = "", setup = "" } = {}) {
  const lines = expressions.map((expression, row) => `out[${row * threads} + t] = (double)(${expression});`);
  const out = new Float64Array(expressions.length * threads);
  const body = `int t = threadIdx.x;\n${setup}\n${lines.join("\n")}`;
  run(kernel("double* out", body, declarations), { block: [threads] }, out);
  return expressions.map((_, row) => [...out.subarray(row * threads, (row + 1) * threads)]);
}

/** @type {<T>(length: number, value: (index: number) => T) => T[]} */
export const sequence = (length, value) => Array.from({ length }, (_, index) => value(index));
