// How far a result may be from NumPy's. The ULP bounds are read from the table in the docs.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { DataType } from "cuda-tensor";
import { repositoryRoot } from "cuda-testing";
import { COMPLEX_TYPES, FLOAT_TYPES } from "../numpy/host-array.js";

const page = readFileSync(join(repositoryRoot, "docs/tensor-operations.md"), "utf8");

const BOUNDS = new Map(
  [...page.matchAll(/^\|(.*)\| *(\d+) *\| *(\d*) *\|$/gm)].flatMap(([, names, real, complex]) =>
    (names.match(/\w+/g) ?? []).map((name) => [name, { real: Number(real), complex: Number(complex) }] as const),
  ),
);

/** For an operation whose operands are converted to `type`. */
export function ulpsFor(operation: string, type: DataType): number {
  const { real = 0, complex = 0 } = BOUNDS.get(operation) ?? {};
  if (COMPLEX_TYPES.includes(type)) return complex;
  if (!FLOAT_TYPES.includes(type)) return 0;
  return type === "f16" || type === "bf16" ? Math.min(real, 1) : real;
}
