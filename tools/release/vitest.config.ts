import { defineConfig } from "vitest/config";

// The checks of what is published. They need `scripts/pack` first and take minutes, so `npm test` leaves them out.
export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ["checks/*.check.ts"],
    reporters: ["verbose", "../testing/src/count-reporter.ts"],
    maxWorkers: "100%",
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
  oxc: { target: "es2022" },
});
