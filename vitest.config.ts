import { defineConfig } from "vitest/config";
import { filesOf } from "./tools/testing/src/subsets.js";

export default defineConfig(({ mode }) => ({
  test: {
    include: filesOf(mode),
    globalSetup: "tools/testing/src/choose-backend.ts",
    reporters: ["default", "./tools/testing/src/count-reporter.ts"],
    // Tests run what is built, loaded by Node itself as a user's program would.
    server: { deps: { external: [/\/(packages|tools)\/[^/]+\/dist\//] } },
    // A kernel fault is sticky for its whole process, so each file gets one.
    pool: "forks",
    // The default keeps one core free, which is half of a small machine.
    maxWorkers: "100%",
    execArgv: ["--expose-gc"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
  oxc: { target: "es2022" },
}));
