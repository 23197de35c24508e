// An n-body step of three kernels, captured once as a graph and replayed with one call for each step.
import assert from "node:assert/strict";
import { Context, compile, DeviceBuffer } from "cuda-memory";

const BODIES = 256;
const STEPS = 50;

using module = await compile(`
  // A body is its position in x, y and z, and its mass in w.
  __global__ void drift(int n, float dt, float4* bodies, const float4* velocities) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 p = bodies[i], v = velocities[i];
    bodies[i] = make_float4(p.x + dt * v.x, p.y + dt * v.y, p.z + dt * v.z, p.w);
  }

  __global__ void kick(int n, float dt, const float4* bodies, float4* velocities) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 p = bodies[i], v = velocities[i];
    for (int j = 0; j < n; j++) {
      float dx = bodies[j].x - p.x, dy = bodies[j].y - p.y, dz = bodies[j].z - p.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      float pull = dt * bodies[j].w * inverse * inverse * inverse;
      v = make_float4(v.x + pull * dx, v.y + pull * dy, v.z + pull * dz, 0);
    }
    velocities[i] = v;
  }`);

const initial = Float32Array.from({ length: 4 * BODIES }, (_, i) => (i % 4 === 3 ? 1 / BODIES : Math.sin(i * i)));
using bodies = await DeviceBuffer.from(initial);
using velocities = DeviceBuffer.alloc("f32", 4 * BODIES);

function leapfrog(dt: number): void {
  module.kernel("drift").launch({ threads: BODIES }, BODIES, dt / 2, bodies, velocities);
  module.kernel("kick").launch({ threads: BODIES }, BODIES, dt, bodies, velocities);
  module.kernel("drift").launch({ threads: BODIES }, BODIES, dt / 2, bodies, velocities);
}

async function furthestMove(): Promise<number> {
  return Math.max(...(await bodies.toArray()).map((value, i) => Math.abs(value - initial[i])));
}

using step = Context.default().stream.capture(() => leapfrog(0.01));
for (let i = 0; i < STEPS; i++) step.launch();
const moved = await furthestMove();

// The same graph with other values. Leapfrog is reversible, so running time backwards must bring every body home.
step.update(() => leapfrog(-0.01));
for (let i = 0; i < STEPS; i++) step.launch();
const error = await furthestMove();

assert.ok(moved > 0.01 && error < 1e-4, `moved ${moved}, and came back to within ${error}`);
console.log(
  `OK: ${BODIES} bodies moved by up to ${moved.toFixed(3)}, and came back to within ${error.toExponential(1)}`,
);
