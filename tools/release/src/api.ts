// check: fails where a built package lacks something that its snapshot records. update: rewrites the snapshots.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeApi } from "./api/describe.js";
import { findBreaks, formatSnapshot } from "./api/snapshot.js";
import { entryPoints, packageFolder, packageNames, repositoryRoot } from "./repository.js";

const command = process.argv[2];
if (command !== "check" && command !== "update") throw new Error("Usage: api.js check | update");

const folder = join(repositoryRoot, "tools/release/generated");
mkdirSync(folder, { recursive: true });
for (const name of packageNames) {
  const api = describeApi(packageFolder(name), entryPoints(name));
  const path = join(folder, `${name}.api.txt`);
  if (command === "update") writeFileSync(path, formatSnapshot(api));
  const snapshot = readFileSync(path, "utf8");
  const breaks = findBreaks(snapshot, api);
  if (breaks.length > 0) {
    console.error(breaks.join("\n"));
    console.error(`If ${name} is meant to change so, run \`npm run api:update\` and say so in a changeset.`);
    process.exitCode = 1;
  } else if (snapshot === formatSnapshot(api)) {
    console.log(`${name} matches its snapshot.`);
  } else {
    console.log(`${name} has additions, which are not protected until \`npm run api:update\` records them.`);
  }
}
