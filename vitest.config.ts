import { defaultExclude, defineConfig } from "vitest/config";

const COMPILER_TESTS = "packages/cuda-safe/test/{compile-!(cache),struct-layout}.test.ts";
const TYPE_TESTS = "packages/*/test/{types,source-types,editor}.test.ts";

/** What `vitest run --mode <name>` leaves out, since it would only repeat `npm test`. */
const LEFT_OUT: Record<string, string[]> = {
  "oldest-driver": ["packages/{cuda-sys,cuda-sim}/**", "{tools,bench}/**", COMPILER_TESTS, TYPE_TESTS],
  "other-node": [
    "{tools/bindgen,tools/release,bench}/**",
    COMPILER_TESTS,
    TYPE_TESTS,
    // The simulator, apart from the addon that controls it.
    "packages/cuda-sim/test/!(controls).test.ts",
    // What the headers say and which libraries a machine has.
    "packages/*/test/{abi,toolkits,doctor}.test.ts",
    // Which driver calls are made, and in what order. The soak still runs random programs.
    "tools/reliability/test/{driver-failures,random-programs}.test.ts",
  ],
};

export default defineConfig(({ mode }) => ({
  test: {
    include: ["{packages,tools}/*/test/**/*.test.ts", "{examples,bench}/test/**/*.test.ts"],
    exclude: [...defaultExclude, ...(LEFT_OUT[mode] ?? [])],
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
