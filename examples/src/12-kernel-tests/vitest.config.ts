import { Device } from "cuda-memory";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // The same tests run on the GPU where there is one, and on the simulator elsewhere.
  test: { setupFiles: Device.isAvailable() ? [] : ["cuda-sim/register"] },
  // Lowers `using`, which Node lacks before version 24.
  oxc: { target: "es2022" },
});
