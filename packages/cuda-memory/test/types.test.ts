import { checkTypeCases } from "cuda-testing/type-cases";
import { test } from "vitest";

test("the published types accept right programs and refuse wrong ones", (context) =>
  checkTypeCases(context, import.meta.url));
