// CUDA C++ for a planned kernel.

import type { KernelPlan } from "../plan/kernel.js";
import { columnsBody } from "./columns.js";
import { mapBody } from "./map.js";
import type { Argument } from "./parameters.js";
import { rowsBody } from "./rows.js";
import { Writer } from "./writer.js";

/** What stands for a kernel's name in its text, so that equal kernels have equal text. */
export const KERNEL_NAME = "KERNEL_NAME";

export interface KernelSource {
  /** What its name starts with in a profile. */
  readonly label: string;
  readonly text: string;
}

export interface GeneratedKernel extends KernelSource {
  readonly arguments: readonly Argument[];
  /** The slots whose error marks it passes on. */
  readonly inputs: readonly number[];
  /** Whether it can set an error mark itself. */
  readonly checks: boolean;
}

const BODIES = { map: mapBody, rows: rowsBody, columns: columnsBody };

/** One thread passes the inputs' marks on. A mark is null where no failure is possible. */
function passMarksOn({ parameters, inputs }: Writer, mark: string): string {
  const marks = Array.from(inputs, (slot) => parameters.add("const void*", { kind: "mark", slot }));
  return `if (${mark} && blockIdx.x == 0 && blockIdx.y == 0 && threadIdx.x == 0) {
unsigned bits = 0;
${marks.map((input) => `if (${input}) bits |= *(const unsigned*)${input};`).join("\n")}
if (${parameters.add("bool", { kind: "replacesMark" })}) *(unsigned*)${mark} = bits;
else if (bits) atomicOr((unsigned*)${mark}, bits);
}`;
}

export function generate(kernel: KernelPlan): GeneratedKernel {
  const writer = new Writer(kernel);
  const body = BODIES[kernel.form](writer);
  const mark = writer.parameters.add("void*", { kind: "mark", slot: kernel.write.array.slot });
  const marks = passMarksOn(writer, mark);
  const checks = kernel.terms.some((term) => term.kind === "apply" && term.instruction.check);
  const bounds = kernel.blocks ? [kernel.threads, kernel.blocks] : [kernel.threads];
  const text = `__global__ void __launch_bounds__(${bounds}) ${KERNEL_NAME}(${writer.parameters.declarations.join(", ")}) {
typedef ${writer.indexType} Index;
${writer.prologue.join("\n")}
${checks ? "unsigned failures = 0;" : ""}
${body}
${checks ? `if (failures) atomicOr((unsigned*)${mark}, failures);` : ""}
${marks}
}`;
  return { label: kernel.form, text, arguments: writer.parameters.arguments, inputs: [...writer.inputs], checks };
}
