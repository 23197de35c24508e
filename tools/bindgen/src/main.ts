// describe: headers -> description. generate: description -> code. check: both, failing on any difference.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe } from "./describe/describe.js";
import { descriptionPath, formatDescription, readDescription, repositoryRoot } from "./description.js";
import { generate } from "./generate.js";
import { libraries } from "./libraries.js";
import { findToolchain } from "./toolchain.js";

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function described(): Map<string, string> {
  const toolchain =
    findToolchain() ??
    fail("Reading the headers needs clang and several releases of them. Run scripts/fetch-toolchain.");
  return new Map(
    libraries.map((library) => [descriptionPath(library.name), formatDescription(describe(library, toolchain))]),
  );
}

function generated(): Map<string, string> {
  const descriptions = libraries.map(({ name }) => readDescription(name));
  return generate(libraries, descriptions);
}

function changed(files: Map<string, string>): [string, string][] {
  return [...files]
    .map(([path, text]): [string, string] => [join(repositoryRoot, path), text])
    .filter(([path, text]) => !existsSync(path) || readFileSync(path, "utf8") !== text);
}

const command = process.argv[2];
if (command === "describe" || command === "generate") {
  for (const [path, text] of changed(command === "describe" ? described() : generated())) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    console.log(`wrote ${path}`);
  }
} else if (command === "check") {
  const stale = changed(new Map([...described(), ...generated()])).map(([path]) => path);
  if (stale.length > 0) fail(`Out of date; run bindgen's describe, then generate:\n${stale.join("\n")}`);
  console.log("The description and the generated code match the headers.");
} else {
  fail("Usage: bindgen describe | generate | check");
}
