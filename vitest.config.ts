import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,tools}/*/test/**/*.test.ts", "{examples,bench}/test/**/*.test.ts"],
    globalSetup: "tools/testing/src/choose-backend.ts",
    reporters: ["default", "./tools/testing/src/count-reporter.ts"],
    // Tests run what is built, loaded by Node itself as a user's program would.
    server: { deps: { external: [/\/(packages|tools)\/[^/]+\/dist\//] } },
    // A kernel fault is sticky for its whole process, so each file gets one.
    pool: "forks",
    execArgv: ["--expose-gc"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
  oxc: { target: "es2022" },
});
