// Statistics of samples. The seeds are fixed, so the bounds, of about five standard errors, never fail by chance.
import { expect } from "vitest";

const meanOf = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** `moments[k]` is the distribution's mean of x^k. The first half of them are checked. */
export function expectMoments(values: number[], moments: number[]): void {
  for (let k = 1; 2 * k < moments.length; k++) {
    const error = Math.sqrt((moments[2 * k] - moments[k] ** 2) / values.length);
    expect(Math.abs(meanOf(values.map((x) => x ** k)) - moments[k]), `moment ${k}`).toBeLessThan(5 * error);
  }
}

/** Kolmogorov and Smirnov's test. `slack` allows for the rounding of the values. */
export function expectDistribution(values: number[], cdf: (x: number) => number, slack = 0): void {
  const n = values.length;
  const gap = Float64Array.from(values)
    .sort()
    .reduce((most, x, i) => Math.max(most, cdf(x) - i / n, (i + 1) / n - cdf(x)), 0);
  expect(gap).toBeLessThan(2.6 / Math.sqrt(n) + slack);
}

/** The chi-square test that each of `count` bins is as likely. */
export function expectEvenBins(bins: number[], count: number): void {
  const seen = Array(count).fill(0);
  for (const bin of bins) seen[bin]++;
  const expected = bins.length / count;
  const chiSquare = seen.reduce((sum, each) => sum + (each - expected) ** 2 / expected, 0);
  expect(Object.keys(seen)).toHaveLength(count);
  expect(Math.abs(chiSquare - (count - 1))).toBeLessThan(5 * Math.sqrt(2 * count) + 10);
}

/** For two samples that are uniform from 0 to 1. */
export function expectIndependent(a: number[], b: number[]): void {
  expectEvenBins(
    a.map((x, i) => 16 * Math.floor(16 * x) + Math.floor(16 * b[i])),
    256,
  );
}

/** By Marsaglia's series. */
export function normalCdf(x: number): number {
  let sum = x;
  for (let term = x, n = 3; Math.abs(term) > 1e-12; n += 2) {
    term *= (x * x) / n;
    sum += term;
  }
  return 0.5 + (sum * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
}
