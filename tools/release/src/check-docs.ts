// Type-checks the code in the READMEs and docs/, and follows their relative links.
import { execFileSync } from "node:child_process";
import { checkCodeBlocks } from "./docs/code-blocks.js";
import { findBrokenLinks } from "./docs/links.js";
import { repositoryRoot } from "./repository.js";

process.chdir(repositoryRoot);
const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*README.md", "docs/*.md"];
const pages = execFileSync("git", listing, { encoding: "utf8" }).split("\0").filter(Boolean);
const { checked, errors } = checkCodeBlocks(pages);
if (errors.length > 0) errors.push("A block that is not meant to stand alone opens with ```ts fragment.");
const problems = [...errors, ...(await findBrokenLinks(pages))];
for (const problem of problems) console.error(problem);
console.log(`Checked ${checked} blocks of TypeScript and the links of ${pages.length} pages.`);
if (problems.length > 0) process.exitCode = 1;
