// `build:source` installs a published package's devDependencies, with no lockfile. So they keep to what the C++ needs.
const NATIVE_TOOLS = ["cmake-js", "node-addon-api"];

/** @param {{ devDependencies?: Record<string, string> }} manifest */
function beforePacking({ devDependencies = {}, ...manifest }) {
  const kept = Object.entries(devDependencies).filter(([name]) => NATIVE_TOOLS.includes(name));
  return kept.length === 0 ? manifest : { ...manifest, devDependencies: Object.fromEntries(kept) };
}

module.exports = { hooks: { beforePacking } };
