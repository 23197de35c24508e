import bundle from "../../scripts/bundle.js";

// Importing a library loads two files, its own and the core. `keepNames` would add a third.
const codeSplitting = { groups: [{ name: "core", test: /src[\\/](bindings|symbols)\.ts$/ }] };

export default { ...bundle, output: { ...bundle.output, keepNames: false, codeSplitting } };
