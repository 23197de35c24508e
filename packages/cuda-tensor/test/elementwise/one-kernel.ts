// Puts the instructions of many entries into one plain kernel, which compiles far sooner than a kernel for each.
import { compile, DeviceBuffer } from "cuda-memory";
import { withDeviceLibrary } from "../../dist/device/library.js";
import { leaf, type Node } from "../../dist/formula/node.js";
import { computedType, narrow, widen } from "../../dist/types/c-types.js";
import { ARRAY_CLASSES, type HostArray, partsOf } from "../numpy/host-array.js";
import type { Entry } from "./matrix.js";

/** The entry's formula, over stand-ins whose offset says which operand they are. */
export function formulaOf({ inputs, onNodes }: Entry): Node {
  return onNodes(...inputs.map(({ type, shape }, offset) => leaf("position", { strides: [], offset }, type, shape)));
}

/** Adds the statements that compute `node`, and gives its variable. */
function emit(node: Node, statements: string[]): string {
  const type = computedType(node.type);
  const operands = node.operands.map((operand) => emit(operand, statements));
  const value =
    node.kind === "map"
      ? node.detail.code.replace(/\$(\d)/g, (_, index) => operands[index])
      : `((const ${type}*)${"ab"[(node.detail as { offset: number }).offset]})[i]`;
  statements.push(`const ${type} v${statements.length} = ${value};`);
  return `v${statements.length - 1}`;
}

/** Arrays hold computed types, as `HostArray` does. Entries that come to the same code share a case. */
export function kernelFor(formulas: Node[]): { source: string; choices: number[] } {
  const bodies = formulas.map((formula) => {
    const { type } = formula;
    const statements: string[] = [];
    const result = widen(type, narrow(type, emit(formula, statements)));
    return `${statements.join(" ")} ((${computedType(type)}*)out)[i] = ${result};`;
  });
  const distinct = [...new Set(bodies)];
  const source = `
    extern "C" __global__ void run(int choice, int n, const void* a, const void* b, void* out) {
      for (int i = threadIdx.x; i < n; i += blockDim.x) switch (choice) {
        ${distinct.map((body, choice) => `case ${choice}: { ${body} } break;`).join("\n")}
      }
    }`;
  return { source, choices: bodies.map((body) => distinct.indexOf(body)) };
}

export async function runInOneKernel(entries: Entry[]): Promise<HostArray[]> {
  const formulas = entries.map(formulaOf);
  const { source, choices } = kernelFor(formulas);
  using module = await compile(withDeviceLibrary(source));
  const upload = ({ values }: HostArray) => DeviceBuffer.from(new Uint8Array(values.buffer));
  const results: HostArray[] = [];
  for (const [index, { inputs }] of entries.entries()) {
    const { type, shape, size } = formulas[index];
    using a = await upload(inputs[0]);
    using b = await upload(inputs[inputs.length - 1]);
    using out = DeviceBuffer.alloc("u8", size * partsOf(type) * ARRAY_CLASSES[type].BYTES_PER_ELEMENT);
    module.kernel("run").launch({ grid: 1, block: 32 }, choices[index], size, a, b, out);
    results.push({ type, shape, values: new ARRAY_CLASSES[type]((await out.toArray()).buffer as ArrayBuffer) });
  }
  return results;
}
