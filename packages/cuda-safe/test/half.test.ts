import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decode, encode, fromBits, toBits } from "../dist/values/half.js";

const formats = [
  { type: "f16", fractionBits: 10, bias: 15, infinity: 0x7c00 },
  { type: "bf16", fractionBits: 7, bias: 127, infinity: 0x7f80 },
] as const;

const everyPattern = Uint16Array.from({ length: 65536 }, (_, bits) => bits);

function neighbour(value: number, step: bigint): number {
  const bits = new BigInt64Array(Float64Array.of(value).buffer);
  bits[0] += step;
  return new Float64Array(bits.buffer)[0];
}

describe.each(formats)("$type", ({ type, fractionBits, bias, infinity }) => {
  /** By the definition, with infinity's pattern standing for the next power of two. */
  function magnitude(bits: number): number {
    const exponent = bits >> fractionBits;
    const fraction = (bits % 2 ** fractionBits) / 2 ** fractionBits;
    return exponent === 0 ? fraction * 2 ** (1 - bias) : (1 + fraction) * 2 ** (exponent - bias);
  }

  function value(bits: number): number {
    const rest = bits & 0x7fff;
    return rest > infinity ? Number.NaN : (bits >> 15 ? -1 : 1) * (rest === infinity ? Infinity : magnitude(rest));
  }

  test("all 65,536 patterns decode to their values and encode back", () => {
    const values = decode(type, everyPattern);
    const again = encode(type, values);
    const wrong = everyPattern.filter(
      (bits) =>
        !Object.is(values[bits], value(bits)) ||
        !Object.is(fromBits(type, bits), value(bits)) ||
        (Number.isNaN(value(bits)) ? !Number.isNaN(value(again[bits])) : again[bits] !== bits),
    );
    expect([...wrong]).toEqual([]);
  });

  test("every midpoint goes to the even side, and the doubles beside it to the nearer", () => {
    const wrong: number[] = [];
    for (let below = 0; below < infinity; below++) {
      const middle = (magnitude(below) + magnitude(below + 1)) / 2;
      const cases = [
        [neighbour(middle, -1n), below],
        [middle, below + (below & 1)],
        [neighbour(middle, 1n), below + 1],
      ];
      for (const [x, bits] of cases)
        if (toBits(type, x) !== bits || toBits(type, -x) !== (bits | 0x8000)) wrong.push(x);
    }
    expect(wrong).toEqual([]);
  });

  test("any double in range goes to a nearest value", () => {
    const doubles = fc.double({ min: 2 ** -140, max: magnitude(infinity - 1), noNaN: true });
    const nearest = fc.property(doubles, (x) => {
      const bits = toBits(type, x);
      const error = (candidate: number) => Math.abs(magnitude(candidate) - x);
      return error(bits) <= error(bits + 1) && error(bits) <= error(Math.max(0, bits - 1));
    });
    fc.assert(nearest, { seed: 1, numRuns: 5000 });
  });

  test("extremes overflow to infinity and underflow to a signed zero", () => {
    const bits = encode(type, [Number.MAX_VALUE, -1e39, Number.MIN_VALUE, -1e-300]);
    expect([...bits]).toEqual([infinity, 0x8000 | infinity, 0, 0x8000]);
  });
});

test("plain arrays, subarrays and empty ones are taken", () => {
  expect([...decode("f16", [0x3c00, 0xc000])]).toEqual([1, -2]);
  expect([...decode("bf16", Uint16Array.of(0, 0x3f80, 0).subarray(1, 2))]).toEqual([1]);
  expect(encode("f16", []).length).toBe(0);
});

test("bad operands are refused", () => {
  expect(() => encode("f32" as never, [1])).toThrow(/must be "f16" or "bf16"/);
  expect(() => encode("f16", 3 as never)).toThrow(TypeError);
  expect(() => encode("f16", [1, "2"] as never)).toThrow(/element 1 must be a number/);
  expect(() => decode("f16", Float32Array.of(1))).toThrow(/Uint16Array/);
  expect(() => decode("f16", [1.5])).toThrow(RangeError);
});
