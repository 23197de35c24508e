// Learns the layouts of the structs that kernels take by value. It has a run of the compiler to itself, so that
// nothing in it can fail a source or change its image.

import type { StructLayout } from "./layout.js";
import { LayoutProbe, type LayoutQuestion } from "./layout-probe.js";
import { memberNames, scanDefinitions } from "./member-scan.js";
import { type Input, runNvrtc } from "./nvrtc.js";
import type { ProgramKernel } from "./program.js";
import type { Steps } from "./steps.js";

function questionsFor(kernels: readonly ProgramKernel[], texts: readonly string[]): LayoutQuestion[] {
  const parameters = kernels.flatMap((kernel) => kernel.parameters ?? []);
  const types = new Set(parameters.flatMap(({ kind, text }) => (kind === "opaque" ? text : [])));
  if (types.size === 0) return [];
  const definitions = scanDefinitions(texts);
  return [...types]
    .map((type) => ({ type, members: memberNames(type, definitions) }))
    .filter(({ members }) => members.length > 0);
}

/** `input` is known to compile, and `texts` are its source and the user's headers. */
export function* askForLayouts(
  input: Input,
  kernels: readonly ProgramKernel[],
  texts: readonly string[],
): Steps<StructLayout[]> {
  let questions = questionsFor(kernels, texts);
  while (questions.length > 0) {
    const probe = new LayoutProbe(questions);
    const output = yield* runNvrtc({ ...input, source: input.source + probe.suffix, expressions: probe.expressions });
    if (output.compiled) return probe.read(output.symbols);
    const rest = probe.blameless(output.log);
    questions = rest.length < questions.length ? rest : [];
  }
  return [];
}
