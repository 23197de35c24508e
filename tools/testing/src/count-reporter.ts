import { writeFileSync } from "node:fs";
import type { Reporter, TestModule } from "vitest/node";

/** Lists why tests were skipped and ends with one line of counts, also written to `CUDA_TEST_COUNTS` if set. */
export default class CountReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], errors: readonly unknown[]): void {
    const counts = { passed: 0, failed: errors.length, skipped: 0, pending: 0 };
    const reasons = new Map<string, number>();
    for (const module of modules) {
      if (module.errors().length > 0) counts.failed++;
      for (const test of module.children.allTests()) {
        const result = test.result();
        counts[result.state]++;
        if (result.state !== "skipped") continue;
        const reason = result.note ?? "filtered out, or no reason given";
        reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
      }
    }
    for (const [reason, count] of reasons) console.log(`skipped ${count}: ${reason}`);
    const line = `${counts.passed} passed, ${counts.failed + counts.pending} failed, ${counts.skipped} skipped`;
    console.log(line);
    if (process.env.CUDA_TEST_COUNTS) writeFileSync(process.env.CUDA_TEST_COUNTS, `${line}\n`);
  }
}
