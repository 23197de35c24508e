import type { Description } from "./description.js";
import { simulatorHeader } from "./emit/simulator-header.js";
import type { Library } from "./libraries.js";

/** Every generated file, by its path from the repository's root. `descriptions` is in the order of `libraries`. */
export function generate(libraries: Library[], descriptions: Description[]): Map<string, string> {
  const files = new Map<string, string>();
  for (const [index, { name, simulatedStatus }] of libraries.entries()) {
    if (!simulatedStatus) continue;
    const others = descriptions.filter((_, other) => other !== index && libraries[other].simulatedStatus);
    const header = simulatorHeader(descriptions[index], simulatedStatus, others);
    files.set(`packages/cuda-sim/native/generated/${name}.h`, header);
  }
  return files;
}
