import { type DataType, type Expr, Tensor } from "cuda-tensor";
import { describe, expect, test } from "vitest";
import { type Case, expectAsNumpy } from "./numpy/cases.js";
import { fullOrBrief } from "./numpy/coverage.js";
import {
  ALL_TYPES,
  COMPLEX_TYPES,
  FLOAT_TYPES,
  generate,
  type HostArray,
  hostArray,
  INTEGER_TYPES,
  integerLimits,
} from "./numpy/host-array.js";
import { inPython } from "./numpy/judge.js";
import { noise, wholeNumbers } from "./numpy/samples.js";

const WITHOUT_IDENTITY = ["min", "max", "argmin", "argmax"] as const;
const EXPONENTIAL = ["logSumExp", "softmax", "logSoftmax"] as const;
const OF_ANY_TYPE = ["sum", "prod", "mean", "var", "std", "any", "all", "countNonzero"] as const;
const REDUCTIONS = [...OF_ANY_TYPE, ...WITHOUT_IDENTITY, ...EXPONENTIAL];
type Name = (typeof REDUCTIONS)[number];

interface Options {
  axis?: number | number[];
  keepDims?: boolean;
  correction?: number;
  type?: DataType;
}

interface View {
  ours(x: Expr): Expr;
  numpy: string;
}

const WHOLE: View = { ours: (x) => x, numpy: "x" };
const TRANSPOSED: View = { ours: (x) => x.T, numpy: "x.T" };
const sliced = (...indices: Parameters<Expr["at"]>): View => ({
  ours: (x) => x.at(...indices),
  numpy: `at(x, *${inPython(indices)})`,
});
const broadcast = (shape: number[]): View => ({
  ours: (x) => x.broadcastTo(shape),
  numpy: `np.broadcast_to(x, ${inPython(shape)})`,
});

function reduction(name: Name, x: HostArray, options: Options = {}, view = WHOLE): Case {
  return {
    name: `${name}(${JSON.stringify(options)}) of ${view.numpy}, x: ${x.type} [${x.shape}]`,
    inputs: { x },
    ours: ({ x }) => view.ours(x)[name](options),
    numpy: `reduce("${name}", ${view.numpy}, types["x"], **${inPython(options)})`,
    // NumPy's choice between two zeros depends on the processor.
    ignoreZeroSign: ["min", "max", "logSoftmax"].includes(name) || COMPLEX_TYPES.includes(x.type),
  };
}

function accepts(name: Name, { axis }: Options): boolean {
  if (name.endsWith("oftmax")) return typeof axis === "number";
  return !(name.startsWith("arg") && Array.isArray(axis));
}

const rowsOf = (type: DataType, rows: (number | bigint)[][]) => hostArray(type, rows.flat(), [rows.length, 5]);

const ORDINARY_ROWS = [
  [3, 1, 4, 1, 5],
  [2, 7, 7, 0, 0],
  [0, 0, 0, 0, 0],
  [1, 1, 1, 1, 1],
  [0, 0, 0, 0, 1],
];

const SPECIAL_ROWS = [
  [-2.5, -0.125, -7, -0.125, -7],
  [NaN, 1, 2, 3, 4],
  [1, 9, NaN, -9, NaN],
  [Infinity, 0, -Infinity, 1, NaN],
  [1, Infinity, 2, Infinity, 3],
  [1, -Infinity, 2, -Infinity, 3],
  [Infinity, 1, -Infinity, 1, 1],
  [0, Infinity, 1, 1, 1],
  [-Infinity, -Infinity, -Infinity, -Infinity, -Infinity],
  [Infinity, Infinity, Infinity, Infinity, Infinity],
  [-0, -0, -0, -0, -0],
  [-0, 0, -0, 0, 0],
  [0, -0, -1, -1, -0],
  [1000, 1001, 999, 1000, 1002],
  [-1000, -1001, -999, -1000, -1002],
  [60000, 60000, -60000, -60000, 1],
];

function limitRows(type: DataType): bigint[][] {
  const [min, max] = integerLimits(type);
  return [
    [max, max, max, max, max],
    [min, min, min, min, min],
    [max - 1n, max, min + 1n, min, max],
    [max, 1n, 1n, 3n, min + 1n],
  ];
}

describe("values", () => {
  const alongRows = (names: readonly Name[], x: HostArray) => names.map((name) => reduction(name, x, { axis: -1 }));

  test.for(fullOrBrief(FLOAT_TYPES, ["f16", "f32"]))("%s with NaN, infinities, ties and zeros", (type, context) =>
    expectAsNumpy(context, alongRows(REDUCTIONS, rowsOf(type, [...ORDINARY_ROWS, ...SPECIAL_ROWS]))),
  );

  test.for(fullOrBrief(INTEGER_TYPES, ["i8", "u64"]))("%s with ties and limits", (type, context) =>
    expectAsNumpy(context, [
      ...alongRows(REDUCTIONS, rowsOf(type, ORDINARY_ROWS)),
      ...alongRows(["sum", "prod", "mean", "all", ...WITHOUT_IDENTITY], rowsOf(type, limitRows(type))),
    ]),
  );

  test("bool", (context) =>
    expectAsNumpy(context, alongRows([...OF_ANY_TYPE, ...WITHOUT_IDENTITY], rowsOf("bool", ORDINARY_ROWS))));

  test.for(fullOrBrief(COMPLEX_TYPES, ["c64"]))("%s", (type, context) => {
    const x = wholeNumbers(type, [40, 5], -1, 2);
    const withNaN = generate(type, [2, 5], (index) => (index % 13 === 2 ? NaN : index));
    return expectAsNumpy(context, [...alongRows(OF_ANY_TYPE, x), ...alongRows(["sum", "var", "all"], withNaN)]);
  });

  test("16-bit floats accumulate in f32", (context) => {
    const ones = (["f16", "bf16"] as const).map((type) => generate(type, [3, 9000], () => 1));
    return expectAsNumpy(
      context,
      ones.flatMap((x) => alongRows(["sum", "mean"], x)),
    );
  });

  test("a large mean costs a variance no accuracy, and a long sum stays accurate", (context) => {
    const cases = fullOrBrief([[50, 1000], [2, 50_000], [300_000]], [[2, 50_000]]).flatMap((shape) => {
      const x = generate("f32", shape, (index) => 100 + noise(index));
      return [...alongRows(["sum", "var"], x), reduction("var", x, { axis: -1 }, TRANSPOSED)];
    });
    return expectAsNumpy(context, cases);
  });
});

describe("options", () => {
  test("an axis, a list of axes or none, with and without keepDims", (context) => {
    const x = wholeNumbers("f32", [3, 4, 1, 5], -2, 3);
    const axes = [undefined, 0, 1, 2, -1, [], [1], [0, 1], [3, 0], [-1, -3], [0, 1, 2, 3]];
    const cases = fullOrBrief<Name[]>(REDUCTIONS, ["sum", "argmin"]).flatMap((name) =>
      axes
        .filter((axis) => accepts(name, { axis }))
        .flatMap((axis) => [false, true].map((keepDims) => (name.endsWith("oftmax") ? { axis } : { axis, keepDims })))
        .map((options) => reduction(name, x, options)),
    );
    return expectAsNumpy(context, [...cases, reduction("softmax", x)]);
  });

  test("a correction, even one that leaves no degree of freedom", (context) => {
    const x = rowsOf("f32", ORDINARY_ROWS);
    const cases = [1, 1.5, 5, 6].flatMap((correction) =>
      (["var", "std"] as const).map((name) => reduction(name, x, { axis: 1, correction })),
    );
    return expectAsNumpy(context, cases);
  });

  test("the type of an index", (context) => {
    const x = rowsOf("f32", ORDINARY_ROWS);
    return expectAsNumpy(context, [
      reduction("argmax", x, { type: "i64" }),
      reduction("argmin", x, { axis: 1, type: "i64" }),
    ]);
  });
});

describe("few elements", () => {
  const [noColumns, noRows] = [
    [3, 0],
    [0, 3],
  ].map((shape) => hostArray("f32", [], shape));

  test("an empty axis gives the identity", (context) => {
    const cases = [...OF_ANY_TYPE, ...EXPONENTIAL].flatMap((name) => [
      reduction(name, noColumns, { axis: 1 }),
      reduction(name, noRows, { axis: 0 }),
      ...(accepts(name, {}) ? [reduction(name, noRows)] : []),
    ]);
    return expectAsNumpy(context, cases);
  });

  test.for(WITHOUT_IDENTITY)("%s refuses an empty axis", (name) => {
    using x = Tensor.zeros([3, 0]);
    expect(() => x[name]({ axis: 1 })).toThrow(RangeError);
    expect(() => x[name]()).toThrow(RangeError);
  });

  test("there may be no rows to reduce", (context) =>
    expectAsNumpy(
      context,
      REDUCTIONS.map((name) => reduction(name, noRows, { axis: 1 })),
    ));

  test("one element, at rank 0 and on an axis", (context) => {
    const cases = fullOrBrief<Name[]>(REDUCTIONS, ["sum", "var", "argmax", "all", "softmax"]).flatMap((name) => [
      ...(accepts(name, {}) ? [reduction(name, hostArray("f32", [-2.5], []))] : []),
      reduction(name, hostArray("f32", [-2.5, 0, NaN, Infinity], [4, 1]), { axis: 1 }),
    ]);
    return expectAsNumpy(context, cases);
  });
});

type Layout = [shape: number[], axis: Options["axis"], view?: View];

// The lengths lie on both sides of each limit at which the engine picks another kind of kernel.
const LAYOUTS: Record<string, Layout[]> = {
  "short rows": [3, 8, 31, 32, 100, 257, 1024].map((length) => [[37, length], 1]),
  "rows in registers": [4095, 4096, 4100, 16383, 16384].map((length) => [[3, length], 1]),
  "streamed rows": [16385, 16392, 131072].map((length) => [[2, length], 1]),
  "rows split over blocks": [
    [[2, 131073], 1],
    [[300_000], 0],
    [[501, 301], undefined],
  ],
  columns: [
    [[5, 3000], 0],
    [[300, 257], 0],
    [[2001, 64], 0],
    [[20_000, 8], 0],
  ],
  "middle and separated axes": [
    [[6, 130, 20], 1],
    [[3, 5001, 7], 1],
    [
      [40, 9, 33],
      [0, 2],
    ],
    [
      [5, 6, 7, 8],
      [1, 3],
    ],
  ],
  "three columns": [
    [[50_001, 3], 0],
    [[50_001, 3], 1],
  ],
  "unaligned, strided and reversed slices": [
    [[9, 1028], 1, sliced(null, [1, 1025])],
    [[140_001], 0, sliced([1, null])],
    [[301, 68], 0, sliced([1, null], [3, 67])],
    [[9, 2000], 1, sliced(null, [null, null, 2])],
    [[3, 20_000], 1, sliced([null, null, -1], [null, null, -1])],
  ],
  "transposed inputs": [
    [[300, 130], 1, TRANSPOSED],
    [[130, 300], 0, TRANSPOSED],
    [[257, 129], undefined, TRANSPOSED],
    [[33, 5, 65], 1, TRANSPOSED],
  ],
  "broadcast rows": [
    [[512], 1, broadcast([70, 512])],
    [[512], 0, broadcast([70, 512])],
    [[70, 1], 1, broadcast([70, 513])],
  ],
};

/** Small whole numbers, whose sums are exact, with the extremes in a few places far apart in each reduced group. */
function withRareExtremes(type: DataType, [shape, axis]: Layout): HostArray {
  const reduced = shape.filter((_, index) => axis === undefined || [axis].flat().includes(index));
  const rarity = Math.min(0.2, 2 / reduced.reduce((count, length) => count * length, 1));
  return generate(type, shape, (index) => {
    const draw = noise(index);
    return draw < rarity ? 9 : draw > 1 - rarity ? 0 : 1 + Math.floor(noise(index, 1) * 8);
  });
}

describe("layouts", () => {
  const matrix = fullOrBrief<Partial<Record<DataType, Name[]>>>(
    {
      f32: ["sum", "var", "argmax", "min", "softmax", "logSumExp"],
      f16: ["mean", "argmin", "logSoftmax"],
      f64: ["std", "softmax"],
      u8: ["sum", "all"],
      i64: ["argmax"],
      c128: ["sum"],
    },
    { f32: ["sum", "var", "argmax"], f16: ["softmax"], u8: ["sum"] },
  );

  test.for(Object.keys(LAYOUTS))("%s", (group, context) => {
    const cases = LAYOUTS[group].flatMap((layout) =>
      ALL_TYPES.flatMap((type) => {
        const [, axis, view] = layout;
        const names = matrix[type]?.filter((name) => accepts(name, { axis })) ?? [];
        const x = names.length > 0 ? withRareExtremes(type, layout) : undefined;
        return x ? names.map((name) => reduction(name, x, { axis }, view)) : [];
      }),
    );
    return expectAsNumpy(context, cases);
  });

  test("a NaN or an infinity counts wherever it is in a long row or column", (context) => {
    const cases = fullOrBrief([4096, 16384, 16392, 131073], [16392]).flatMap((length) => {
      const rows = [
        (at: number) => (at === length - 1 ? NaN : 1),
        (at: number) => (at % 3001 === 3000 ? NaN : at % 7),
        (at: number) => (at === length - 2 ? Infinity : 1),
        (at: number) => (at < length - 3 ? -Infinity : 1),
      ];
      const byRow = generate("f32", [4, length], (index) => rows[Math.floor(index / length)](index % length));
      const byColumn = generate("f32", [length, 4], (index) => rows[index % 4](Math.floor(index / 4)));
      return (["max", "argmax", "logSumExp", "softmax"] as const).flatMap((name) => [
        reduction(name, byRow, { axis: 1 }),
        reduction(name, byColumn, { axis: 0 }),
      ]);
    });
    return expectAsNumpy(context, cases);
  });
});
