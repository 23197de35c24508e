// Compares entries of the matrix with NumPy.
import { expect, type TestContext } from "vitest";
import { difference } from "../numpy/compare.js";
import { type HostArray, partsOf } from "../numpy/host-array.js";
import { askPython, needsNumpy } from "../numpy/judge.js";
import { type Entry, isAccepted } from "./matrix.js";
import { formulaOf } from "./one-kernel.js";

const named = ({ inputs }: Entry) => Object.fromEntries(inputs.map((input, index) => ["ab"[index], input]));

/**
 * For these functions, C leaves the sign of a part open when the other part is NaN. It also leaves those of
 * exp(-Infinity + NaN i) open, which is how `pow` gets a zero from an infinite or NaN part.
 */
function withoutOpenSigns(array: HostArray, { operation, inputs }: Entry): HostArray {
  if (partsOf(array.type) === 1 || !/^(a?(sin|cos)h?|exp|expm1|sqrt|pow)$/.test(operation)) return array;
  const values = array.values as Float64Array;
  const isOpenZero = (index: number) =>
    operation === "pow" &&
    values[index] === 0 &&
    values[index ^ 1] === 0 &&
    inputs.some((input) => ![index, index ^ 1].every((part) => Number.isFinite(input.values[part])));
  const isOpen = (index: number) => Number.isNaN(values[index ^ 1]) || isOpenZero(index);
  return { ...array, values: values.map((part, index) => (isOpen(index) ? Math.abs(part) : part)) };
}

/** Fails with a line for each entry whose result differs, or that only one of the two refuses. */
export async function expectEntriesAsNumpy(
  test: TestContext,
  entries: Entry[],
  run: (entries: Entry[]) => Promise<HostArray[]>,
): Promise<void> {
  needsNumpy(test);
  const accepted = entries.filter((entry) => isAccepted(() => formulaOf(entry)));
  const questions = entries.map((entry) => ({ code: `import elementwise\n${entry.numpy}`, inputs: named(entry) }));
  const [answers, results] = await Promise.all([askPython(questions), run(accepted)]);
  const failures = entries.flatMap((entry, index) => {
    const [got, wanted] = [results[accepted.indexOf(entry)], answers[index].arrays[0]];
    if (!got || !wanted)
      return got === wanted ? [] : [`${entry.name}: only ${got ? "NumPy" : "cuda-tensor"} refuses it`];
    const found = difference(withoutOpenSigns(got, entry), withoutOpenSigns(wanted, entry), entry, named(entry));
    return found === undefined ? [] : [`${entry.name}: ${found}`];
  });
  expect(accepted).not.toHaveLength(0);
  if (failures.length > 0) expect.fail(`${failures.length} of ${entries.length} differ:\n${failures.join("\n")}`);
}
