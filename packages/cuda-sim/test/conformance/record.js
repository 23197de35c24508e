// Prints what the backend in use answers, in the form of answers.tsv: node record.js [group...]
import { answersOf, groups } from "./run-group.js";

const wanted = process.argv.length > 2 ? process.argv.slice(2) : groups;
const queue = wanted.entries();
const sections = [];
async function work() {
  for (const [index, group] of queue) {
    const answers = await answersOf(group, { surviveCrashes: true });
    sections[index] = [...answers].map(([question, answer]) => `${group}\t${question}\t${answer}\n`).join("");
  }
}
await Promise.all([work(), work(), work(), work()]);
process.stdout.write(sections.join(""));
