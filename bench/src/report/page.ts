import type { Results } from "../results.js";
import { costTable } from "./costs.js";
import { layerTable } from "./profile.js";
import { sections } from "./tables.js";

/** Replaces what stands between each `<!-- generated: name -->` and the `<!-- end -->` after it. */
export function fillPage(page: string, results: Results, profile: Results): string {
  const parts: Record<string, string> = {
    ...sections(results),
    costs: costTable(results),
    layers: layerTable(profile),
  };
  return page.replace(/(<!-- generated: (\w+) -->).*?(<!-- end -->)/gs, (_, start, name, end) => {
    if (name in parts) return `${start}\n\n${parts[name]}\n${end}`;
    throw new Error(`The page asks for "${name}", but the parts are ${Object.keys(parts).join(", ")}.`);
  });
}
