import type { Description } from "./description.js";
import { banner } from "./emit/banner.js";
import { coverage } from "./emit/coverage.js";
import { emitFunctions } from "./emit/functions.js";
import { SignatureTable } from "./emit/signatures.js";
import { simulatorHeader } from "./emit/simulator-header.js";
import { emitTypes } from "./emit/types.js";
import { Targets } from "./emit/values.js";
import type { Library } from "./library.js";
import { Model } from "./model.js";
import { Problems } from "./problems.js";

const imports = `import type { Callback, CallbackType, EnumValue, FieldsOf, Handle, Pointer, Struct, StructArray, StructClass } from "../bindings.js";
import * as $ from "../bindings.js";`;

function entryPoint(model: Model, signatures: SignatureTable): string {
  const targets = new Targets(model);
  const problems = new Problems(model.library.name);
  const declarations = [...emitTypes(model, targets, problems), ...emitFunctions(model, targets, signatures, problems)];
  problems.throwIfAny();
  return `${banner}${[imports, targets.source(), ...declarations].join("\n\n")}\n`;
}

function libraryTable(libraries: Library[]): string {
  const table = Object.fromEntries(
    libraries.map(({ name, loading, headers }) => [name, { ...loading, header: headers[0] }]),
  );
  return `${banner}import type { Loading } from "../load/loading.js";

export type LibraryName = ${libraries.map(({ name }) => `"${name}"`).join(" | ")};

export const loadings: Record<LibraryName, Loading> = ${JSON.stringify(table, null, 2)};
`;
}

/** Every generated file, by its path from the repository's root. `descriptions` is in the order of `libraries`. */
export function generate(libraries: Library[], descriptions: Description[]): Map<string, string> {
  const files = new Map<string, string>();
  const signatures = new SignatureTable();
  for (const [index, library] of libraries.entries()) {
    const { name, simulatedStatus } = library;
    files.set(
      `packages/cuda-sys/src/generated/${name}.ts`,
      entryPoint(new Model(library, descriptions[index]), signatures),
    );
    if (!simulatedStatus) continue;
    const others = descriptions.filter((_, other) => other !== index && libraries[other].simulatedStatus);
    const header = simulatorHeader(descriptions[index], simulatedStatus, others);
    files.set(`packages/cuda-sim/native/generated/${name}.h`, header);
  }
  files.set("packages/cuda-sys/src/generated/libraries.ts", libraryTable(libraries));
  files.set("packages/cuda-sys/native/generated/signatures.cc", signatures.source());
  files.set("docs/generated/coverage.md", coverage(libraries, descriptions));
  return files;
}
