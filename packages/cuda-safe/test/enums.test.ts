import * as safe from "cuda-safe";
import { CUlimit, CUmem_advise } from "cuda-sys/driver";
import { expect, test } from "vitest";

const { Limit, MemAdvise, MemcpyKind } = safe;

test("MemAdvise, MemcpyKind and Limit have the C members, in order", () => {
  expect(MemAdvise.values).toEqual([
    "setReadMostly",
    "unsetReadMostly",
    "setPreferredLocation",
    "unsetPreferredLocation",
    "setAccessedBy",
    "unsetAccessedBy",
  ]);
  expect(MemAdvise.values.map(MemAdvise.toRaw)).toEqual(Object.values(CUmem_advise));
  expect(MemcpyKind.values).toEqual(["hostToHost", "hostToDevice", "deviceToHost", "deviceToDevice", "default"]);
  expect(MemcpyKind.values.map(MemcpyKind.toRaw)).toEqual([0, 1, 2, 3, 4]);
  expect(Limit.values).toHaveLength(CUlimit.CU_LIMIT_MAX);
  expect(Limit.values.slice(0, 3)).toEqual(["stackSize", "printfFifoSize", "mallocHeapSize"]);
  expect(Limit.toRaw("maxL2FetchGranularity")).toBe(5);
  expect(() => Limit.fromRaw(CUlimit.CU_LIMIT_MAX)).toThrow(RangeError);
});

const companions = Object.entries(safe).filter(([, value]) => typeof value?.fromRaw === "function");

test.each(companions)("%s round-trips, sorts and refuses", (title, companion) => {
  expect(Object.isFrozen(companion) && Object.isFrozen(companion.values)).toBe(true);
  for (const value of companion.values) {
    expect(value).toMatch(/^[a-z][A-Za-z\d]*$/);
    expect(companion.parse(value)).toBe(value);
    expect(companion.toRaw(companion.fromRaw(companion.toRaw(value)))).toBe(companion.toRaw(value));
  }
  const sorted = companion.values.toReversed().sort(companion.compare);
  expect(sorted.map(companion.toRaw)).toEqual(companion.values.map(companion.toRaw));
  for (const bad of ["toString", "__proto__", "", 1, null, undefined, {}, Symbol("x")]) {
    expect(() => companion.parse(bad)).toThrow(
      new RegExp(`is not a valid ${title}. Use one of "${companion.values[0]}"`),
    );
  }
  for (const bad of [-5, 0.5, "1", Number.NaN]) expect(() => companion.fromRaw(bad)).toThrow(RangeError);
});
