// Runs the pinned pnpm, which npx fetches on first use: `node scripts/pnpm.js add ...`.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

const { packageManager } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const { status, error } = spawnSync("npx", ["--yes", "--prefer-offline", packageManager, ...process.argv.slice(2)], {
  stdio: "inherit",
  shell: process.platform === "win32",
  env: { ...process.env, TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" },
});
if (error) console.error(`Could not run npx, which comes with Node: ${error.message}`);
process.exit(status ?? 1);
