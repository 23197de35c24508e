// Lists each device with its attributes and limits, and raises one limit.
import assert from "node:assert/strict";
import { Context, CudaError, Device, Limit } from "cuda-safe";

function readLimit(context: Context, limit: Limit): number | string {
  try {
    return context.limit(limit);
  } catch (error) {
    if (error instanceof CudaError) return `not available (${error.code})`;
    throw error;
  }
}

const show = (name: string, value: unknown) => console.log(`  ${name.padEnd(32)} ${value}`);

assert.ok(
  Device.count() > 0,
  "There is no CUDA device. To use the simulator, pass --import cuda-sim/register to Node.",
);

for (const device of Device.all()) {
  using context = Context.open(device);
  const { major, minor } = device.computeCapability;
  const { free, total } = context.memoryInfo();

  console.log(`Device ${device.ordinal}: ${device.name}`);
  show("compute capability", `${major}.${minor}`);
  show("memory", `${Math.floor(free / 2 ** 20)} MiB free of ${Math.floor(total / 2 ** 20)}`);
  for (const name of ["multiprocessorCount", "warpSize", "maxThreadsPerBlock", "maxSharedMemoryPerBlock"] as const) {
    show(name, device.attribute(name));
  }

  console.log("Limits");
  for (const limit of Limit.values) show(limit, readLimit(context, limit));

  // The driver rounds a limit, so setLimit returns what it settled on.
  const settled = context.setLimit("stackSize", 1025);
  assert.ok(settled >= 1025);
  assert.equal(context.limit("stackSize"), settled);
  console.log(`OK: asked for a stack of 1025 bytes, and got ${settled}`);
}
