// The commands that install what is missing.
import { existsSync } from "node:fs";
import { release } from "node:os";
import type { Fix } from "./report.js";

export type System = "linux" | "container" | "wsl" | "windows" | "unsupported";

function thisSystem(): System {
  if (process.platform !== "linux") return process.platform === "win32" ? "windows" : "unsupported";
  if (existsSync("/.dockerenv") || existsSync("/run/.containerenv")) return "container";
  return /microsoft/i.test(release()) ? "wsl" : "linux";
}

const DOWNLOAD = "https://www.nvidia.com/drivers";

const DRIVER: Record<System, Fix[]> = {
  linux: [
    { when: "On Ubuntu, install the newest driver and restart", command: "sudo ubuntu-drivers install" },
    { when: `Elsewhere, install version 550 or later from your distribution or ${DOWNLOAD}` },
  ],
  container: [
    {
      when: "With driver 550 or later and the NVIDIA Container Toolkit on the host, pass the GPU in",
      command: "docker run --gpus all <image>",
    },
  ],
  wsl: [
    {
      when: `Install the Windows driver from ${DOWNLOAD}, and none inside WSL. Then, in Windows`,
      command: "wsl --update; wsl --shutdown",
    },
  ],
  windows: [{ when: `Install version 550 or later from ${DOWNLOAD}` }],
  unsupported: [{ when: "NVIDIA has no CUDA driver for this system. Use Linux or Windows" }],
};

export const driverFixes = (system: System = thisSystem()): Fix[] => DRIVER[system];

export function deviceFixes(): Fix[] {
  const hidden = process.env.CUDA_VISIBLE_DEVICES === undefined ? [] : [unset("CUDA_VISIBLE_DEVICES")];
  const passIn = thisSystem() === "container" ? DRIVER.container : [];
  return [...hidden, { when: "See whether the driver finds a GPU", command: "nvidia-smi" }, ...passIn];
}

export function unset(variable: string): Fix {
  return {
    when: `${variable} is "${process.env[variable]}". Correct it, or`,
    command: thisSystem() === "windows" ? `Remove-Item Env:${variable}` : `unset ${variable}`,
  };
}

/** Conda's names, then pip's for CUDA 13 and for CUDA 12. */
const PACKAGES = {
  // NVRTC and its headers go together, since the headers are looked for beside it.
  compiler: [
    ["cuda-nvrtc", "cuda-cudart-dev", "cuda-cccl"],
    ["nvidia-cuda-nvrtc", "nvidia-cuda-runtime", "nvidia-cuda-cccl", "nvidia-cuda-crt"],
    ["nvidia-cuda-nvrtc-cu12", "nvidia-cuda-runtime-cu12", "nvidia-cuda-cccl-cu12", "nvidia-cuda-nvcc-cu12"],
  ],
  runtime: [["cuda-cudart"], ["nvidia-cuda-runtime"], []],
  cublas: [["libcublas"], ["nvidia-cublas"], []],
};

export function packageFixes(what: keyof typeof PACKAGES, major: number): Fix[] {
  const [conda, pip13, pip12] = PACKAGES[what];
  const wheels = major === 12 ? pip12 : pip13.map((name) => `"${name}==13.*"`);
  return [
    {
      when: "In an active conda environment",
      command: `conda install -c conda-forge ${conda.join(" ")} cuda-version=${major}`,
    },
    { when: "Or in an active Python environment", command: `pip install ${wheels.join(" ")}` },
    { when: `Or set CUDA_HOME to a CUDA ${major} toolkit` },
  ];
}
