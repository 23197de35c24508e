// `npm start -- [file]`: runs the demo on the GPU, or on the simulator where there is none.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { Device, MissingLibraryError } from "cuda-memory";
import { environment, isActive } from "cuda-sim";
import { main } from "./main.js";

function whyNoGpu(): string | undefined {
  try {
    Device.get(0);
    return undefined;
  } catch (error) {
    return error instanceof MissingLibraryError ? "No NVIDIA driver could be loaded." : (error as Error).message;
  }
}

const args = process.argv.slice(2);
const reason = isActive() ? undefined : whyNoGpu();

if (reason === undefined) {
  process.exitCode = await main(args);
} else {
  // A process of its own, because this one may hold a real driver that has no device.
  const { status } = spawnSync(process.execPath, [fileURLToPath(import.meta.url), ...args], {
    stdio: "inherit",
    env: { ...process.env, ...environment(), HISTOGRAM_FALLBACK_REASON: reason },
  });
  process.exitCode = status ?? 1;
}
