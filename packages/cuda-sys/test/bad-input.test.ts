// No library can load here, so arguments that pass every check end in MissingLibraryError and never reach CUDA.
import { MissingLibraryError, MissingSymbolError } from "cuda-sys";
import { CUDA_MEMCPY2D, CUhostFn, CUmemLocation, CUuuid } from "cuda-sys/driver";
import { bytesOf, callback, callOnThread } from "cuda-sys/host";
import fc from "fast-check";
import { expect, test } from "vitest";
import { described, fieldsOf, isText, type Resolved, sizeOf } from "./fixtures/described.js";

for (const { name } of described) process.env[`CUDA_SYS_${name.toUpperCase()}`] = "/nonexistent/library";
// Capturing stacks would take much of the time of so many errors.
Error.stackTraceLimit = 0;
const seed = Number(process.env.CUDA_TEST_SEED ?? 20_251_225);

function detach<T>(make: (buffer: ArrayBuffer) => T): T {
  const buffer = new ArrayBuffer(1024);
  const value = make(buffer);
  structuredClone(buffer, { transfer: [buffer] });
  return value;
}

const disposed = callback(CUhostFn, () => {});
disposed.dispose();

const neverRight: unknown[] = [
  undefined,
  true,
  Symbol("x"),
  {},
  Object.create(null),
  () => 0,
  { valueOf: () => 1 },
  Object(1),
  Object(1n),
  new Proxy(new Int32Array(4), {}),
  Object.create(Uint8Array.prototype),
  Object.create(CUmemLocation.prototype),
  [1.5],
  new Array(2 ** 32 - 1),
  2n ** 64n,
  -(2n ** 63n) - 1n,
  disposed,
  detach((buffer) => buffer),
  detach((buffer) => new Int32Array(buffer, 0, 1)),
  detach((buffer) => new BigUint64Array(buffer, 0, 1)),
  detach((buffer) => new DataView(buffer)),
  detach((buffer) => CUmemLocation.view(buffer)),
  detach((buffer) => new CUDA_MEMCPY2D({ srcHost: buffer })),
];

function wrongFor(type: Resolved): unknown[] {
  if (type.kind === "scalar") {
    const always = [null, "1", new Int32Array(1)];
    if (type.code[0] === "f") return [...always, 1n];
    const [bits, signed] = [8 * type.size, type.code[0] === "i"];
    const integer = [...always, 0.5, Number.NaN, Number.POSITIVE_INFINITY, 2 ** 53];
    if (bits === 64) return [...integer, ...(signed ? [2n ** 63n, -(2 ** 53)] : [-1, -1n])];
    return [...integer, 1n, ...(signed ? [2 ** (bits - 1), -(2 ** (bits - 1)) - 1] : [-1, 2 ** bits])];
  }
  if (type.kind === "record") return [null, 0n, 0, new Uint8Array(sizeOf(type)), CUDA_MEMCPY2D.array(1)];
  if (type.kind !== "pointer") return [0, -1n, "0", new BigUint64Array(1)];
  const size = sizeOf(type.to);
  // It claims to be longer than it is.
  const short = Object.defineProperties(new Uint8Array(Math.max(size - 1, 0)), { byteLength: { value: 4096 } });
  return [
    ...[0, -1n, isText(type) || type.image ? "a\0b" : "text"],
    ...(isText(type) ? [Uint8Array.of(65)] : []),
    ...(size > 1 || (size === 1 && !type.constant) ? [short] : []),
    ...(type.to.kind === "record" && type.to.record.name !== "CUuuid_st" ? [CUuuid.array(100)] : []),
  ];
}

function thrownBy(action: () => unknown): Error | undefined {
  try {
    action();
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

const isMisuse = (error: unknown) => error instanceof TypeError || error instanceof RangeError;
const isMissing = (error: unknown) => error instanceof MissingLibraryError || error instanceof MissingSymbolError;

test.for(described)("$name: a wrong value in any place is refused by name", ({ model, exports }) => {
  const missed: string[] = [];
  let draws = 0;
  for (const { name, parameters } of model.description.functions) {
    const types = parameters.map((parameter) => model.resolveParameter(name, parameter));
    const good = types.map((type) =>
      type.kind === "record" ? new exports[type.name]() : type.kind === "scalar" ? 0 : null,
    );
    expect(isMissing(thrownBy(() => exports[name](...good))), name).toBe(true);
    for (const [at, type] of types.entries()) {
      const general = fc.sample(fc.nat(neverRight.length - 1), { seed: seed + draws++, numRuns: 4 });
      for (const value of [...wrongFor(type), ...general.map((index) => neverRight[index])]) {
        const error = thrownBy(() => exports[name](...good.with(at, value)));
        const named = error?.message.startsWith(`${name}: `) && error.message.includes(`\`${parameters[at].name}`);
        if (!isMisuse(error) || !named) missed.push(`${name}, ${parameters[at].name}: ${error?.message}`);
      }
    }
  }
  expect(missed).toEqual([]);
});

const anyValue = fc.oneof(
  fc.anything({ withBigInt: true, withTypedArray: true, withNullPrototype: true, withBoxedValues: true, maxDepth: 1 }),
  fc.nat(neverRight.length - 1).map((index) => neverRight[index]),
  fc.constantFrom(0, 1, 0n, null),
);
const pool = fc.sample(anyValue, { seed, numRuns: 2000 });
const picks = fc.array(fc.nat(pool.length - 1), { minLength: 32, maxLength: 32 });

test.for(described)("$name: random arguments give only our own errors, on a thread too", async ({ model, exports }) => {
  for (const [index, { name }] of model.description.functions.entries()) {
    const property = fc.asyncProperty(picks, async (indices) => {
      const args = indices.map((pick) => pool[pick]);
      for (const error of [
        thrownBy(() => exports[name](...args)),
        await callOnThread(exports[name], ...args).catch((e) => e),
      ]) {
        if (!isMissing(error) && !(isMisuse(error) && error.message.startsWith(`${name}: `))) throw error;
      }
    });
    await fc.assert(property, { seed: seed + index, numRuns: 5 });
  }
  expect(model.description.functions.length).toBeGreaterThan(0);
});

test.for(described)("$name: a field that refuses a value leaves the struct as it was", ({ model, exports }) => {
  for (const type of model.description.types) {
    if (type.kind !== "struct" && type.kind !== "union") continue;
    const instance = new exports[model.names(type.name)[0]]();
    for (const [index, { name }] of fieldsOf(type.fields).entries()) {
      for (const value of pool.slice(index * 20, index * 20 + 20)) {
        const before = bytesOf(instance).fill(0x5a).slice();
        const error = thrownBy(() => Reflect.set(instance, name, value));
        if (error && (!isMisuse(error) || Buffer.compare(bytesOf(instance), before) !== 0)) throw error;
      }
    }
    expect(bytesOf(instance).length).toBe(type.size);
  }
});
