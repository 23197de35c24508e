// Compares answers with plain sums in f32, over the version of the matrix that each one names.
import assert from "node:assert/strict";
import { Tensor } from "cuda-tensor";
import { loadMatrix, MATCHES } from "../matrix.js";
import { QUERIES, type Search } from "./clients.js";

/** The precision of f16. */
const isClose = (a: number, b: number) => Math.abs(a - b) < 1e-3;

export async function checkAnswers(searches: Search[]): Promise<void> {
  for (const version of new Set(searches.map(({ body }) => body.version))) {
    using rows = loadMatrix(version);
    for (const [query, values] of QUERIES.entries()) {
      using vector = await Tensor.from(values);
      const products = rows.mul(vector).sum({ axis: 1 });
      using reference = products.div(Math.hypot(...values)).eval();
      const [scores, highest] = await Promise.all([reference.toArray(), reference.topK(MATCHES).values.toArray()]);
      for (const { body } of searches.filter((each) => each.query === query && each.body.version === version)) {
        assert.equal(new Set(body.matches.map(({ row }) => row)).size, MATCHES);
        const isRight = body.matches.every(
          ({ row, score }, i) => isClose(score, scores[row]) && isClose(score, highest[i]),
        );
        assert.ok(isRight, `a wrong answer: ${JSON.stringify(body)}`);
      }
    }
  }
}
