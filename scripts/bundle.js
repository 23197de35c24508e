// rolldown's configuration for the package in the current folder. It replaces the entry points that tsc wrote with
// bundled ones, since Node takes about a millisecond to load each module. What they share goes into chunks beside
// them, so a package has one state whichever entry points are imported.
import { readFileSync } from "node:fs";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const modules = Object.values(manifest.exports).flatMap((entry) => entry.default ?? []);
const entries = [...modules, ...Object.values(manifest.bin ?? {})].flatMap(
  (file) => file.match(/dist\/(.*)\.js/)?.[1] ?? [],
);
const packages = [manifest.name, ...Object.keys(manifest.dependencies ?? {})];

// Importing a built-in module runs all of its lazy getters, which load others that nothing here uses.
const builtinsWithoutImports = {
  name: "builtins-without-imports",
  renderChunk: (/** @type {string} */ code) =>
    code.replace(
      /^import (\{.*\}|\w+) from ("node:.*");$/gm,
      (_, names, id) => `const ${names.replaceAll(" as ", ": ")} = process.getBuiltinModule(${id});`,
    ),
};

export default {
  input: Object.fromEntries(entries.map((entry) => [entry, `src/${entry}.ts`])),
  external: (/** @type {string} */ id) => packages.includes(id.split("/")[0]),
  platform: "node",
  plugins: [builtinsWithoutImports],
  transform: { target: "es2022" },
  preserveEntrySignatures: "allow-extension",
  output: {
    dir: "dist",
    // The prefix keeps a chunk from replacing a module that tsc wrote.
    chunkFileNames: "shared-[name].js",
    comments: false,
    // Messages and console.log show the names of classes.
    keepNames: true,
  },
};
