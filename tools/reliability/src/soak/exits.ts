// Many processes, each of which ends at a random moment with work in flight.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { EXIT_CODES, PLANNED_ERROR, type Route } from "./routes.js";

const PROGRAM = fileURLToPath(new URL("exiting.js", import.meta.url));
const ROUTES = Object.keys(EXIT_CODES) as Route[];
const HUNG_AFTER_MS = 60_000;

/** Node's report of the planned error, and nothing else. */
const PLANNED_REPORT = new RegExp(
  `^file:.*\\n.*\\n.*\\^\\n\\nError: ${PLANNED_ERROR}\\n( +at .*\\n)*\\nNode\\.js v\\S+\\n$`,
);

/** Resolves to what was wrong with one exit, if anything. */
function tryExit(route: Route, seed: number): Promise<string | undefined> {
  return new Promise((resolve) => {
    const options = { timeout: HUNG_AFTER_MS, killSignal: "SIGKILL" } as const;
    const args = [...process.execArgv, PROGRAM, route, String(seed)];
    const child = execFile(process.execPath, args, options, (_, stdout, stderr) => {
      const noise = stdout + (EXIT_CODES[route] === 1 ? stderr.replace(PLANNED_REPORT, "") : stderr);
      const end = child.killed ? "hung" : `ended with ${child.signalCode ?? child.exitCode}`;
      const clean = child.exitCode === EXIT_CODES[route] && noise === "";
      resolve(clean ? undefined : `\`exiting.js ${route} ${seed}\` ${end}\n${noise}`);
    });
  });
}

/** Prints the count, and returns the exits that went wrong. */
export async function soakExits(exits: number, parallel: number, seed: number): Promise<string[]> {
  const problems: string[] = [];
  const start = performance.now();
  let started = 0;
  async function takeTurns(): Promise<void> {
    while (started < exits) {
      const problem = await tryExit(ROUTES[started % ROUTES.length], seed * 1000 + started++);
      if (problem) problems.push(problem);
    }
  }
  await Promise.all(Array.from({ length: parallel }, takeTurns));
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(
    `${exits} exits with work in flight, ${seconds} s: ${problems.length} with a signal, hang, noise or wrong code`,
  );
  return problems;
}
