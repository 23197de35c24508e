// A kernel in which 2^shift neighbouring threads share each row. It makes one pass over the row for each level of
// reductions, and another if it writes whole rows.

import { isRead, operandsOf, type Term } from "../plan/kernel.js";
import { type Chunks, chooseVector } from "./chunks.js";
import { laneScope, loadUniforms, varyingTerms } from "./loads.js";
import { Accumulator, reductionPrologue } from "./reduction.js";
import { reachable, type Scope, typeOf } from "./scope.js";
import { writeElement, writtenTerms } from "./stores.js";
import { reduceChunks, writeChunks } from "./sweep.js";
import { lines, type Writer } from "./writer.js";

interface Pass {
  readonly accumulators: readonly Accumulator[];
  /** The terms that it reads or computes itself, and those that it takes from an earlier pass. */
  readonly terms: readonly Term[];
  readonly taken: readonly Term[];
}

class Rows {
  readonly #passes: Pass[];
  /** What a resident row keeps in registers for later passes. */
  readonly #kept = new Set<Term>();
  readonly #chunks: Chunks;

  constructor(private readonly writer: Writer) {
    const { passes, writesRows, resident, chunks } = writer.kernel;
    const varying = varyingTerms(writer);
    const earlier = new Set<Term>();
    this.#passes = [...passes, ...(writesRows ? [[]] : [])].map((reductions) => {
      const roots = reductions.length > 0 ? reductions.flatMap(operandsOf) : writtenTerms(writer);
      const needed = reachable(roots, (term) => earlier.has(term));
      const terms = needed.filter((term) => !earlier.has(term));
      const taken = needed.filter((term) => earlier.has(term));
      for (const term of taken) if (!isRead(term)) this.#kept.add(term);
      for (const term of terms) if (resident && varying.has(term)) earlier.add(term);
      return { accumulators: reductions.map((term) => new Accumulator(writer, term)), terms, taken };
    });
    this.#chunks = {
      count: chunks,
      thread: "thread",
      threads: "width",
      apart: `width * ${writer.kernel.lanes}`,
      end: "length",
    };
  }

  #scope(own: readonly Term[]): Scope {
    return laneScope(this.writer, (term) => {
      if (term.kind === "reduce") return this.writer.name("result", term);
      return this.#kept.has(term) && !own.includes(term) ? `${this.writer.name("kept", term)}[c].at[l]` : undefined;
    });
  }

  #compute({ accumulators, terms, taken }: Pass): string {
    const { writer } = this;
    const scope = this.#scope(terms);
    const kept = terms.filter((term) => this.#kept.has(term));
    const shared = [...taken, ...kept].map((term) => writer.name(isRead(term) ? "read" : "kept", term));
    const sweep = { chunks: this.#chunks, terms, shared };
    if (accumulators.length === 0) return writeChunks(writer, sweep, scope);
    const additions = lines(accumulators, (accumulator) => accumulator.addElement(scope));
    const keeping = lines(kept, (term) => `${writer.name("kept", term)}[c].at[l] = ${scope.value(term)};`);
    return reduceChunks(writer, sweep, `${scope.lines.join("\n")}\n${additions}\n${keeping}`);
  }

  #sweep(pass: Pass): string {
    const { writer } = this;
    const work = this.#compute(pass);
    if (writer.kernel.resident) return work;
    return `#pragma unroll 1
for (Index start = (Index)blockIdx.y * span; start < length; start += (Index)gridDim.y * span) {
${chooseVector(writer, this.#chunks)}
${work}
}`;
  }

  #combineRow({ term, state, combine }: Accumulator): string {
    const exchange = this.writer.name("exchange", term);
    return `__shared__ ${term.reducer.state} ${exchange}[${this.writer.kernel.threads / 32}];
${state} = combine_row(${state}, width, ${exchange}, ${combine});`;
  }

  #pass(pass: Pass): string {
    const { accumulators } = pass;
    let sweep = this.#sweep(pass);
    if (this.writer.kernel.splittable) {
      const addParts = lines(accumulators, (each) => each.add(each.partial("(long long)row * parts + part")));
      sweep = `if (parts > 0) {
#pragma unroll 1
for (int part = thread; part < parts; part += width) {\n${addParts}\n}
} else {\n${sweep}\n}`;
    }
    return `${lines(accumulators, (each) => `${each.declare()}\n${each.reset()}`)}
${sweep}
${lines(accumulators, (each) => this.#combineRow(each))}
${lines(accumulators, (each) => `const ${typeOf(each.term)} ${this.writer.name("result", each.term)} = ${each.result()};`)}`;
  }

  /** Writes one result for each row. */
  #finish(): string {
    const write = writeElement(this.writer, this.#scope([]));
    if (!this.writer.kernel.splittable) return write;
    const { accumulators } = this.#passes[0];
    const partials = lines(
      accumulators,
      (each) => `${each.partial("(long long)row * gridDim.y + blockIdx.y")} = ${each.state};`,
    );
    return `if (gridDim.y > 1) {\n${partials}\n} else {\n${write}\n}`;
  }

  body(): string {
    const { writer } = this;
    const { lanes, chunks, resident, writesRows } = writer.kernel;
    // Threads past the last row stay, with no elements, since the others wait for them at each barrier.
    return `${reductionPrologue(writer)}
const int thread = threadIdx.x & (width - 1), span = width * ${lanes * chunks};
const Index wanted = (Index)blockIdx.x * (blockDim.x >> shift) + (threadIdx.x >> shift);
const Index row = min(wanted, ${writer.count("outer")} - 1), length = row == wanted ? ${writer.count("inner")} : 0;
${writer.coordinates("outer", "row")}
${loadUniforms(writer)}
${resident ? `const Index start = 0;\n${chooseVector(writer, this.#chunks)}` : ""}
${lines([...this.#kept], (term) => `Lanes<${typeOf(term)}, ${lanes}> ${writer.name("kept", term)}[${chunks}];`)}
${lines(this.#passes, (pass) => this.#pass(pass))}
${writesRows ? "" : `if (row == wanted && thread == 0) {\n${this.#finish()}\n}`}`;
  }
}

export const rowsBody = (writer: Writer): string => new Rows(writer).body();
