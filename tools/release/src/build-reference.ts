// Builds the API reference from the built declarations, which are what users get.
// With --check it stops before writing the pages, of which there are thousands.
import { join } from "node:path";
import { Application, Converter, ReflectionKind, TSConfigReader } from "typedoc";
import { entryPoints, packageFolder, packageNames, readManifest, repositoryRoot } from "./repository.js";

/** How many of our packages lie below this one. */
function depthOf(name: string): number {
  const below = Object.keys(readManifest(packageFolder(name)).dependencies ?? {});
  return Math.max(0, ...below.filter((other) => packageNames.includes(other)).map((other) => 1 + depthOf(other)));
}

// Lower layers first, so that a name is documented where it is declared and not where it is exported again.
const entries = packageNames.toSorted((a, b) => depthOf(a) - depthOf(b)).flatMap(entryPoints);
const application = await Application.bootstrap(
  {
    name: "CUDA for TypeScript",
    entryPoints: entries.map((entry) => entry.types),
    tsconfig: join(repositoryRoot, "tools/release/tsconfig.reference.json"),
    readme: "none",
    disableSources: true,
    excludeExternals: true,
    highlightLanguages: ["c", "cpp", "typescript", "javascript", "bash"],
    validation: { notExported: false },
  },
  [new TSConfigReader()],
);
application.converter.on(Converter.EVENT_CREATE_DECLARATION, (context, reflection) => {
  if (!reflection.kindOf(ReflectionKind.Module)) return;
  const file = context.getSymbolFromReflection(reflection)?.declarations?.[0].getSourceFile().fileName;
  reflection.name = entries.find((entry) => entry.types === file)?.specifier ?? reflection.name;
});

const project = await application.convert();
if (project && process.argv[2] !== "--check")
  await application.generateDocs(project, join(repositoryRoot, ".cache/reference"));
if (!project || application.logger.hasErrors()) process.exitCode = 1;
