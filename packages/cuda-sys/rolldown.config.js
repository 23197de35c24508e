// Replaces the entry points that tsc wrote with bundled ones: Node takes about a millisecond to load each module.
import manifest from "./package.json" with { type: "json" };

const entries = Object.values(manifest.exports).flatMap((entry) => entry.default?.match(/dist\/(.*)\.js/)[1] ?? []);

export default {
  input: Object.fromEntries(entries.map((entry) => [entry, `src/${entry}.ts`])),
  platform: "node",
  transform: { target: "es2022" },
  preserveEntrySignatures: "allow-extension",
  output: {
    dir: "dist",
    chunkFileNames: "[name].js",
    comments: false,
    codeSplitting: { groups: [{ name: "core", test: /src[\\/](bindings|symbols)\.ts$/ }] },
  },
};
