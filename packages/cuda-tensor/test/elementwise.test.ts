// The values of the element-wise operations and casts, against NumPy.
import { complex, type Expr, where } from "cuda-tensor";
import { describe, test } from "vitest";
import { ulpsFor } from "./elementwise/bounds.js";
import { inputsFor } from "./elementwise/inputs.js";
import { expectEntriesAsNumpy } from "./elementwise/judge-entries.js";
import { castEntry, type Entry, entriesOf, mixedEntries, operationEntry } from "./elementwise/matrix.js";
import { runInOneKernel } from "./elementwise/one-kernel.js";
import { type Case, downloadAll, expectAsNumpy, upload } from "./numpy/cases.js";
import { fullOrBrief } from "./numpy/coverage.js";
import { ALL_TYPES, type HostArray, hostArray } from "./numpy/host-array.js";

async function runAsFormulas(entries: Entry[]): Promise<HostArray[]> {
  const arrays = [...new Set(entries.flatMap(({ inputs }) => inputs))];
  const tensors = await Promise.all(arrays.map(upload));
  try {
    const operandsOf = ({ inputs }: Entry) => inputs.map((input) => tensors[arrays.indexOf(input)]);
    return await downloadAll(entries.map((entry) => entry.onExprs(...operandsOf(entry))));
  } finally {
    for (const tensor of tensors) tensor[Symbol.dispose]();
  }
}

describe("every operation and cast", () => {
  const run = fullOrBrief(runAsFormulas, runInOneKernel);
  test.for(ALL_TYPES)("of %s", (type, context) => expectEntriesAsNumpy(context, entriesOf(type), run));
  test("of two types", (context) => expectEntriesAsNumpy(context, mixedEntries(), run));
});

test("each type goes into and comes out of a generated kernel", (context) => {
  const entries = ALL_TYPES.map((type) => operationEntry("add", [type, type]));
  const more = [operationEntry("lt", ["i64", "u64"]), operationEntry("abs", ["c128"]), castEntry("f64", "bf16")];
  return expectEntriesAsNumpy(context, [...entries, ...more], runAsFormulas);
});

function unaryCase(type: HostArray["type"], ours: (a: Expr) => Expr, numpy: string, ulps = 0): Case {
  return { name: `${numpy} in ${type}`, inputs: { a: inputsFor([type])[0] }, ours: ({ a }) => ours(a), numpy, ulps };
}

test("the exponents that have their own kernels", (context) => {
  const ulps = ulpsFor("pow", "f32");
  return expectAsNumpy(context, [
    ...[-1, 0, 1, 2, 3, 4, 5, 2.5].map((n) => unaryCase("f32", (a) => a.pow(n), `typed(wide(a) ** ${n}, "f32")`, ulps)),
    unaryCase("f32", (a) => a.pow(0.5), "a ** 0.5"),
    ...[0, 3, 4, 7].map((n) => unaryCase("i16", (a) => a.pow(n), `a ** ${n}`)),
  ]);
});

test("numbers take the type of the tensor", (context) =>
  expectAsNumpy(context, [
    unaryCase("u8", (a) => a.add(200), "a + 200"),
    unaryCase("u8", (a) => a.div(256), "a.astype(np.float32) / 256"),
    unaryCase("u64", (a) => a.sub(2n ** 64n - 2n), "a - (2**64 - 2)"),
    unaryCase("i64", (a) => a.floorDiv(-7), "a // -7"),
    unaryCase("f16", (a) => a.mul(0.1), "a * 0.1"),
    unaryCase("f16", (a) => a.eq(0.1), "a == 0.1"),
    unaryCase("f64", (a) => a.mul(0.1), "a * 0.1"),
    unaryCase("f64", (a) => a.add({ re: 0.1, im: -0.2 }), "a + (0.1 - 0.2j)"),
    unaryCase("bool", (a) => a.xor(true), "a ^ True"),
    unaryCase("f32", (a) => a.logicalAnd(0.5), "np.logical_and(a, 0.5)"),
  ]));

test("a 16-bit formula keeps the precision of f32 until astype", (context) => {
  const inputs = { a: hostArray("f16", [1, 3, 60000]), n: hostArray("i32", [2049, 70000, -60001]) };
  const precise = (code: string) => `a = a.astype(np.float32)\ntyped(${code}, "f16")`;
  const cases: Omit<Case, "inputs">[] = [
    { name: "fused", ours: ({ a }) => a.add(8192).sub(8192), numpy: precise("a + 8192 - 8192") },
    { name: "rounded", ours: ({ a }) => a.add(8192).astype("f16").sub(8192), numpy: "a + 8192 - 8192" },
    { name: "an integer", ours: ({ a, n }) => n.add(a).div(2), numpy: precise("(n + a) / 2") },
  ];
  return expectAsNumpy(
    context,
    cases.map((each) => ({ ...each, inputs })),
  );
});

test("where, clip and complex", (context) =>
  expectAsNumpy(context, [
    unaryCase("f32", (a) => where(a.gt(1), a, -1), "np.where(a > 1, a, -1)"),
    unaryCase("bool", (a) => where(a as Expr<"bool">, 1, 0.5), 'typed(np.where(a, 1, 0.5), "f32")'),
    unaryCase("i8", (a) => where(a.lt(0), a, a.astype("u8")), "np.where(a < 0, a, a.astype(np.uint8))"),
    unaryCase("f32", (a) => a.clip(-1, 2.5), "np.clip(a, -1, 2.5)"),
    unaryCase("i32", (a) => a.clip(null, 7), "np.clip(a, None, 7)"),
    unaryCase("i32", (a) => a.clip(7, 3), "np.clip(a, 7, 3)"),
    unaryCase("f64", (a) => complex(a, a.neg()), "np.stack([a, -a], 1).view(np.complex128)[:, 0]"),
    unaryCase("u8", (a) => complex(0.5, a), 'typed(0.5 + 1j * a, "c64")'),
  ]));
