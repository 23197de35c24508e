import { DATA_TYPES, type DataType, TYPES } from "./data-type.js";

const RANKS = { bool: 0, unsigned: 1, signed: 1, float: 2, complex: 3 };

/** Its place in the order of `bool`, integers, floats and complex types. */
export const kindRank = (type: DataType): number => RANKS[TYPES[type].kind];

function promoteIntegers(a: DataType, b: DataType): DataType {
  if (TYPES[a].kind === TYPES[b].kind) return TYPES[a].bytes > TYPES[b].bytes ? a : b;
  const [signed, unsigned] = TYPES[a].kind === "signed" ? [a, b] : [b, a];
  if (unsigned === "u64") return "f64";
  return `i${8 * Math.max(TYPES[signed].bytes, 2 * TYPES[unsigned].bytes)}` as DataType;
}

function derivePromotion(a: DataType, b: DataType): DataType {
  const [low, high] = [a, b].sort((x, y) => kindRank(x) - kindRank(y));
  if (a === b || low === "bool") return high;
  if (floatType(high) !== high) return promoteIntegers(a, b);
  if (floatType(low) !== low) return high;
  const real = realType(a) === "f64" || realType(b) === "f64" ? "f64" : "f32";
  return TYPES[high].kind === "complex" ? complexType(real) : real;
}

const PROMOTIONS = DATA_TYPES.map((a) => DATA_TYPES.map((b) => derivePromotion(a, b)));

/** The type in which values of two types meet: NumPy's, except that an integer never widens a float or complex type. */
export function promote(a: DataType, b: DataType): DataType {
  return a === b ? a : PROMOTIONS[TYPES[a].id][TYPES[b].id];
}

/** The type in which a float function takes a value: `f32` for integers and `bool`. */
export function floatType(type: DataType): DataType {
  const { kind } = TYPES[type];
  return kind === "float" || kind === "complex" ? type : "f32";
}

/** The type of a complex type's parts. Any other type is its own. */
export function realType(type: DataType): DataType {
  return type === "c64" ? "f32" : type === "c128" ? "f64" : type;
}

/** The complex type that a value of `type` becomes. */
export function complexType(type: DataType): DataType {
  return realType(type) === "f64" ? "c128" : "c64";
}
