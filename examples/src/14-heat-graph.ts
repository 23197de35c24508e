// Heat spreading through a square plate whose edges are held at 0. Two steps are captured once as a graph, and replayed.
import assert from "node:assert/strict";
import { Context, Device } from "cuda-memory";
import { calc, linspace, Tensor } from "cuda-tensor";

const [POINTS, STEPS] = Device.get(0).name.includes("simulator") ? [33, 100] : [1025, 100_000];
// The time step over the square of the spacing. Above 1/4, the method is unstable.
const RATIO = 0.2;

// This pattern keeps its shape as it cools, which gives an exact answer to compare with.
const wave = linspace(0, Math.PI, POINTS, { type: "f64" }).sin();
const initial = wave.reshape([POINTS, 1]).mul(wave);
using plate = initial.eval();
using next = Tensor.zeros(plate.shape, { type: "f64" });

/** The points inside the edges, moved by some rows and columns. It is a view, so nothing is copied. */
const inside = (grid: Tensor<"f64">, down = 0, right = 0) =>
  grid.at([1 + down, POINTS - 1 + down], [1 + right, POINTS - 1 + right]);

/** One kernel. */
function step(from: Tensor<"f64">, to: Tensor<"f64">): void {
  const around = calc`${inside(from, -1, 0)} + ${inside(from, 1, 0)} + ${inside(from, 0, -1)} + ${inside(from, 0, 1)}`;
  inside(to).assign(calc`${inside(from)} + ${RATIO} * (${around} - 4 * ${inside(from)})`);
}

using twoSteps = Context.default().stream.capture(() => {
  step(plate, next);
  step(next, plate);
});
for (let done = 0; done < STEPS; done += 2) twoSteps.launch();

const time = (STEPS * RATIO) / (POINTS - 1) ** 2;
const decay = Math.exp(-2 * Math.PI ** 2 * time);
const error = await plate.sub(initial.mul(decay)).abs().max().item();

// The method's own error falls with the square of the spacing.
assert.ok(error < 1 / POINTS ** 2, `the plate is ${error} from the exact solution`);
const quarter = (POINTS - 1) / 4;
console.log(await plate.at([quarter, -1, quarter], [quarter, -1, quarter]).format({ precision: 3 }));
console.log(
  `OK: after ${STEPS} steps the centre has cooled to ${decay.toFixed(4)}, with an error of ${error.toExponential(1)}`,
);
