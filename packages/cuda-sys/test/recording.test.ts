// Calls every function into a library that is compiled against the real headers and writes down what arrives.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hasFunction } from "cuda-sys";
import { bytesOf, callOnThread } from "cuda-sys/host";
import { expect, test } from "vitest";
import { buildLibrary, fixture, realHeaders, temporaryFolder } from "./fixtures/compiler.js";
import {
  type CFunction,
  callbackTypedefs,
  declare,
  described,
  includeLines,
  isText,
  type Model,
  type Resolved,
  sizeOf,
} from "./fixtures/described.js";

const folder = temporaryFolder();
// So that looking for the driver's context finds no real driver.
process.env.CUDA_SYS_DRIVER = join(folder, "driver.so");

// The loader's own questions are answered, and not recorded.
function versionAnswer({ editions: [{ major, fromMinor: minor = 0 }], version }: Model["library"]["loading"]): string {
  const once = (statements: string) => `static int asked; if (!asked++) return ${statements}, Result{};`;
  const answers: Record<string, string> = {
    packed: once(`*a0 = ${major}000`),
    pair: once(`*a0 = ${major}, *a1 = 0`),
    property: `static int asked; if (asked++ < 2) return *a1 = a0 ? ${minor} : ${major}, Result{};`,
    nvml: once(`*a0 = ${major}000`),
    nccl: once("*a0 = 22903"),
    cupti: once("*a0 = 130200"),
    none: "",
  };
  return answers[version.style];
}

/** A definition that disagrees with the header's declaration does not compile. */
function recorderSource(model: Model): string {
  const { library, description } = model;
  const definitions = description.functions.map(
    ({ symbol, returns, parameters }, index) => `#undef ${symbol}
    extern "C" ${returns} ${symbol}(${parameters.map(({ type }, at) => declare(type, `a${at}`))}) {
      using Result = ${returns};
      ${symbol === library.loading.version.symbol ? versionAnswer(library.loading) : ""}
      ${parameters.map((_, at) => `recorder::Put(a${at});`).join(" ")}
      ${symbol === "nvmlInitWithFlags" ? `if (a0 == 3) return recorder::Finish<Result>("${symbol}", 0);` : ""}
      return recorder::Finish<Result>("${symbol}", ${index});
    }`,
  );
  return [includeLines(library), fixture("recorder.h"), ...callbackTypedefs(model), ...definitions].join("\n");
}

interface Argument {
  value: unknown;
  recorded: string;
  /** Memory that C is to invert. */
  output?: Uint8Array;
}

const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
const plain = (value: unknown): Argument => ({ value, recorded: String(value) });

function scalar(type: Resolved & { kind: "scalar" }, seed: number, wide: boolean): number | bigint {
  if (type.name !== "number" && type.size === 4 && type.code === "i32") return seed;
  if (type.code === "f32") return -seed - 0.375;
  if (type.code === "f64") return 2 ** 40 + seed + 0.5;
  if (type.code === "u64") return wide ? 2n ** 64n - BigInt(seed) : 2 ** 53 - seed;
  if (type.code === "i64") return wide ? BigInt(seed) - 2n ** 63n : seed - 2 ** 53;
  return type.code[0] === "u" ? 2 ** (8 * type.size) - 1 - (seed % 100) : (seed % 100) - 2 ** (8 * type.size - 1);
}

function argument(type: Resolved, seed: number, buffers: boolean, exports: Record<string, new () => never>): Argument {
  if (type.kind === "scalar") return plain(scalar(type, seed, buffers));
  if (type.kind !== "record" && (type.kind !== "pointer" || !buffers)) return plain(2n ** 63n + BigInt(seed * 8 + 1));
  if (isText(type)) return plain(`tëxt${seed}`);
  const element = type.kind === "pointer" ? type.to : type;
  const size = sizeOf(element) || 1;
  const single = size === 4 ? new Int32Array(1) : size === 8 ? new BigUint64Array(1) : new Uint8Array(size);
  const value = element.kind === "record" ? new exports[element.name]() : single;
  const bytes = bytesOf(value);
  bytes.set(bytes.map((_, index) => seed + 7 * index));
  return { value, recorded: hex(bytes), output: type.kind === "pointer" && !type.constant ? bytes : undefined };
}

function expectResult(model: Model, entry: CFunction, index: number, result: unknown): void {
  const type = model.resolve(entry.returns);
  if (type.kind === "record") {
    expect([...bytesOf(result as never)]).toEqual(Array.from({ length: sizeOf(type) }, (_, at) => at + 1));
  } else if (type.kind === "scalar") {
    expect(result, entry.name).toBe(type.size === 8 ? 2n ** 63n + BigInt(index) : index);
  } else if (type.kind === "handle") {
    expect(result, entry.name).toBe(2n ** 63n + BigInt(index));
  } else {
    expect(result, entry.name).toBe(type.kind === "void" ? undefined : entry.symbol);
  }
}

test.for(described)(
  "$name: every argument and result arrives intact",
  async ({ name, release, model, exports }, { skip }) => {
    const includes =
      realHeaders(release, model.library.headers[0]) ?? skip(`needs CUDA ${release}'s headers in .cuda/`);
    const log = join(folder, `${name}.log`);
    const flags = [...includes, `-DRECORDING_FILE=${JSON.stringify(log)}`];
    process.env[`CUDA_SYS_${name.toUpperCase()}`] = await buildLibrary(
      recorderSource(model),
      join(folder, `${name}.so`),
      flags,
    );

    // The loader starts and stops NVML, to ask for its version.
    const expected: string[] = name === "nvml" ? [" 3 nvmlInitWithFlags", " nvmlShutdown"] : [];
    for (const way of ["addresses", "buffers", "thread"]) {
      for (const [index, entry] of model.description.functions.entries()) {
        const fn = exports[entry.name];
        if (!hasFunction(fn)) {
          expect(process.env.CUDA_SYS_DISABLE ?? "").toContain(entry.name.replace(/_v\d$/, ""));
          continue;
        }
        const args = entry.parameters.map(({ type }, at) =>
          argument(model.resolve(type), index + 3 * at + 1, way !== "addresses", exports),
        );
        const values = args.map(({ value }) => value);
        expectResult(model, entry, index, way === "thread" ? await callOnThread(fn, ...values) : fn(...values));
        for (const { output, recorded } of args)
          if (output) expect(hex(output.map((b) => ~b)), entry.name).toBe(recorded);
        if (way === "thread" && name === "driver") expected.push(" 0000000000000000 cuCtxGetCurrent");
        expected.push(` ${[...args.map(({ recorded }) => recorded), entry.symbol].join(" ")}`);
      }
    }
    const lines = readFileSync(log, "utf8").trimEnd().split("\n");
    expect(lines.length).toBe(expected.length);
    for (const [index, line] of lines.entries()) expect(line).toBe(expected[index]);
  },
);
