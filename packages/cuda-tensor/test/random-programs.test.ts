// CUDA_TEST_PROGRAMS is the number of programs, and CUDA_TEST_SEED the seed of the first.
import { expect, test } from "vitest";
import { fullOrBrief } from "./numpy/coverage.js";
import { askPython, needsNumpy } from "./numpy/judge.js";
import { runProgram } from "./numpy/programs/run.js";

const COUNT = Number(process.env.CUDA_TEST_PROGRAMS ?? fullOrBrief(200, 25));
const FIRST_SEED = Number(process.env.CUDA_TEST_SEED ?? 0);
const AT_ONCE = 25;

const FIRST_SEEDS = Array.from({ length: Math.ceil(COUNT / AT_ONCE) }, (_, batch) => FIRST_SEED + batch * AT_ONCE);

test.for(FIRST_SEEDS)("the programs from seed %i agree with NumPy", async (first, context) => {
  const count = Math.min(AT_ONCE, FIRST_SEED + COUNT - first);
  needsNumpy(context);
  const programs = await askPython(Array.from({ length: count }, (_, i) => ({ code: `random_program(${first + i})` })));
  const failures: string[] = [];
  const runs = programs.flatMap(({ texts, arrays }, index) =>
    ["fused", "unfused"].map((form, which) =>
      runProgram(texts[which], arrays).catch((error) => {
        failures.push(`Seed ${first + index}, ${form}: ${error}\n${texts[which]}`);
      }),
    ),
  );
  await Promise.all(runs);
  if (failures.length > 0) expect.fail(failures.join("\n\n"));
});
