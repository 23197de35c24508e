// Prices two call options by Monte Carlo, and checks them against their closed forms. The random paths are never
// stored: each is drawn, followed and summed inside a kernel.
import assert from "node:assert/strict";
import { Device } from "cuda-memory";
import { calc, type Expr, Random } from "cuda-tensor";

const PATHS = Device.get(0).name.includes("simulator") ? 20_000 : 100_000_000;
const [SPOT, STRIKE, RATE, VOLATILITY, YEARS] = [100, 105, 0.03, 0.2, 1];
const DRIFT = RATE - VOLATILITY ** 2 / 2;
const DISCOUNT = Math.exp(-RATE * YEARS);

const random = new Random(1);

/** What each path pays. The option is on the geometric mean of the price at evenly spaced dates. */
function payoffs(dates: number): Expr<"f32"> {
  const dt = YEARS / dates;
  let logReturn = calc`0`;
  let total = calc`0`;
  for (let date = 0; date < dates; date++) {
    logReturn = calc`${logReturn} + ${DRIFT * dt} + ${VOLATILITY} * sqrt(${dt}) * ${random.normal([PATHS])}`;
    total = total.add(logReturn);
  }
  return calc`${DISCOUNT} * maximum(${SPOT} * exp(${total} / ${dates}) - ${STRIKE}, 0)`.expect("f32");
}

/** That mean is log-normal, so Black and Scholes's formula prices it. */
function exactPrice(dates: number): Promise<number> {
  const meanTime = (YEARS * (dates + 1)) / (2 * dates);
  const variance = (VOLATILITY ** 2 * meanTime * (2 * dates + 1)) / (3 * dates);
  const forward = SPOT * Math.exp(DRIFT * meanTime + variance / 2);
  const d1 = (Math.log(forward / STRIKE) + variance / 2) / Math.sqrt(variance);
  const d2 = d1 - Math.sqrt(variance);
  const cdf = (x: number) => calc`(1 + erf(${x} / sqrt(2))) / 2`;
  return calc`${DISCOUNT} * (${forward} * ${cdf(d1)} - ${STRIKE} * ${cdf(d2)})`.expect("f32").item();
}

// A European option looks only at the last price, and this Asian one at the price in every quarter.
for (const [name, dates] of Object.entries({ European: 1, Asian: 4 })) {
  const paid = payoffs(dates);
  // Each read draws the same paths again. std(), or one evalAll of both, would store every payoff between its kernels.
  const [price, meanSquare] = [await paid.mean().item(), await paid.square().mean().item()];
  const [error, exact] = [Math.sqrt((meanSquare - price ** 2) / PATHS), await exactPrice(dates)];
  console.log(`${name} call: ${price.toFixed(4)} ± ${error.toFixed(4)}, and exactly ${exact.toFixed(4)}`);
  assert.ok(Math.abs(price - exact) < 4 * error, "the estimate is more than four standard errors from the exact price");
}
console.log(`OK: both prices agree with their closed forms, over ${PATHS.toLocaleString("en")} paths`);
