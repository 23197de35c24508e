import { writeFileSync } from "node:fs";
import type { Reporter, TestModule } from "vitest/node";

/**
 * Lists why tests were skipped and ends with one line of counts. If `CUDA_TEST_COUNTS` names a file, that line is
 * written there too, followed by a line for each failure.
 */
export default class CountReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], errors: readonly unknown[]): void {
    const counts = { passed: 0, failed: errors.length, skipped: 0, pending: 0 };
    const reasons = new Map<string, number>();
    const failures = errors.map((error) => describeFailure("outside the tests", error));
    for (const module of modules) {
      for (const group of [module, ...module.children.allSuites()]) {
        if (group.errors().length === 0) continue;
        counts.failed++;
        failures.push(describeFailure(module.relativeModuleId, group.errors()[0]));
      }
      for (const test of module.children.allTests()) {
        const result = test.result();
        counts[result.state]++;
        if (result.state === "failed") {
          failures.push(describeFailure(`${module.relativeModuleId} > ${test.fullName}`, result.errors[0]));
        }
        if (result.state !== "skipped") continue;
        const reason = result.note ?? "filtered out, or no reason given";
        reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
      }
    }
    for (const [reason, count] of reasons) console.log(`skipped ${count}: ${reason}`);
    const line = `${counts.passed} passed, ${counts.failed + counts.pending} failed, ${counts.skipped} skipped`;
    console.log(line);
    if (process.env.CUDA_TEST_COUNTS)
      writeFileSync(process.env.CUDA_TEST_COUNTS, `${[line, ...failures].join("\n")}\n`);
  }
}

function describeFailure(where: string, error: unknown): string {
  const message = String((error as { message?: unknown } | undefined)?.message ?? error);
  return `${where}: ${message.replace(/\s+/g, " ").slice(0, 600)}`;
}
