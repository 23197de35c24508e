// Refreshes docs/performance.md and its chart from bench/generated/, after copying a run's folder there if given one.
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chart } from "./report/chart.js";
import { fillPage } from "./report/page.js";
import type { Results } from "./results.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const [from] = process.argv.slice(2);

function load(name: string): Results {
  const kept = join(root, "bench/generated", name);
  const path = from && existsSync(join(from, name)) ? join(from, name) : kept;
  const results: Results = JSON.parse(readFileSync(path, "utf8"));
  if (results.quick) throw new Error(`${path} is from a --quick run, whose figures mean nothing.`);
  if (path !== kept) copyFileSync(path, kept);
  return results;
}

if (from && !["results.json", "profile.json"].some((name) => existsSync(join(from, name)))) {
  throw new Error(`${from} has no results.json or profile.json. Name the folder that was the benchmark's --out.`);
}
const [results, profile] = [load("results.json"), load("profile.json")];
const page = join(root, "docs/performance.md");
writeFileSync(page, fillPage(readFileSync(page, "utf8"), results, profile));
writeFileSync(join(root, "docs/performance.svg"), chart(results));
console.log("Wrote docs/performance.md and docs/performance.svg.");
