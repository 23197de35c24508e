// Installs the workspace with the pinned pnpm and builds it. With --quiet, prints only when a step fails.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const { packageManager } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const quiet = process.argv.includes("--quiet");

/** @param {string} step @param {string[]} args */
function pnpm(step, args) {
  const status = quiet && process.stderr.isTTY;
  if (status) process.stderr.write(`${step}...`);
  const result = spawnSync("npx", ["--yes", "--prefer-offline", packageManager, ...args], {
    cwd: root,
    stdio: quiet ? ["ignore", "pipe", "pipe"] : "inherit",
    shell: process.platform === "win32",
    maxBuffer: 1 << 28,
    env: { ...process.env, TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" },
  });
  if (status) process.stderr.write("\r\x1b[K");
  if (result.status === 0) return;
  console.error(`${result.stdout ?? ""}${result.stderr ?? ""}${result.error?.message ?? ""}`);
  console.error(`${step} failed. The build needs Node 20.19 or later, CMake and a C++ compiler.`);
  process.exit(result.status ?? 1);
}

pnpm("Installing", ["install", "--frozen-lockfile", "--config.confirmModulesPurge=false"]);
pnpm("Building", ["exec", "turbo", "run", "build", "build:native"]);
