import type { Description, TypeDeclaration } from "../description.js";

function dropped<T extends { name: string }>(earlier: T[], later: T[]): T[] {
  const names = new Set(later.map(({ name }) => name));
  return earlier.filter(({ name }) => !names.has(name));
}

/**
 * A later release's description, with every name and value of an earlier one. Programs rely on those: a driver refuses
 * a `CUDA_VERSION` later than its own, and a later count of attributes includes some that it lacks.
 */
export function merge(earlier: Description, later: Description): Description {
  const keepMembers = (type: TypeDeclaration): TypeDeclaration => {
    const before = earlier.types.find(({ name }) => name === type.name);
    return type.kind === "enum" && before?.kind === "enum"
      ? { ...type, members: { ...type.members, ...before.members } }
      : type;
  };
  // An enum that was renamed stays as another name for the new one.
  const keepName = (type: TypeDeclaration): TypeDeclaration => {
    const [member] = type.kind === "enum" ? Object.keys(type.members) : [];
    const renamed = later.types.find((other) => other.kind === "enum" && member in other.members);
    return renamed ? { kind: "typedef", name: type.name, type: renamed.name } : type;
  };
  return {
    ...later,
    types: [...later.types.map(keepMembers), ...dropped(earlier.types, later.types).map(keepName)],
    constants: [...earlier.constants, ...dropped(later.constants, earlier.constants)],
    functions: [...later.functions, ...dropped(earlier.functions, later.functions)],
  };
}
