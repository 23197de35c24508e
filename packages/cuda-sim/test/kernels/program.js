// Plain JavaScript, so that the tests' child processes can import it too.
import { libraryInfo } from "cuda-sys";
import { readString } from "cuda-sys/host";
import * as nvrtc from "cuda-sys/nvrtc";

/**
 * @typedef {object} CompileOptions
 * @property {string} [name]
 * @property {string[]} [options]
 * @property {Record<string, string>} [headers]
 * @property {string[]} [expressions]
 */

/**
 * Compiles through NVRTC's C functions, and returns everything that they give.
 * @param {string} source
 * @param {CompileOptions} [settings]
 */
export function compile(source, { name = "test.cu", options = [], headers = {}, expressions = [] } = {}) {
  const handle = new BigUint64Array(1);
  const names = Object.keys(headers);
  nvrtc.nvrtcCreateProgram(handle, source, name, names.length, Object.values(headers), names);
  const [program = 0n] = handle;
  for (const expression of expressions) nvrtc.nvrtcAddNameExpression(program, expression);
  const all = [...libraryInfo("nvrtc").includePaths.map((path) => `-I${path}`), ...options];
  const status = nvrtc.nvrtcGetErrorString(nvrtc.nvrtcCompileProgram(program, all.length, all));

  const result = new BigUint64Array(1);
  /** @type {(getSize: typeof nvrtc.nvrtcGetPTXSize, get: typeof nvrtc.nvrtcGetPTX) => Buffer} */
  const read = (getSize, get) => {
    getSize(program, result);
    const bytes = Buffer.alloc(Number(result[0]));
    if (bytes.length > 0) get(program, bytes);
    return bytes;
  };
  const log = readString(read(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog));
  const ptx = read(nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX);
  const cubin = read(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
  const lowered = expressions.map((expression) =>
    nvrtc.nvrtcGetLoweredName(program, expression, result) === 0 ? readString(result[0] ?? 0n) : "",
  );
  nvrtc.nvrtcDestroyProgram(handle);
  return { status, log, ptx, cubin, lowered };
}
