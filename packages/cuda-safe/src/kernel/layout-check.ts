// Compares a struct's description with its real layout. The same bytes can be described in several ways, so both are
// flattened into runs of numbers and pointers, and only those and the fields' names are compared.

import { groupBy } from "../compiler/group-by.js";
import { type Layout, layoutSize, type StructLayout } from "../compiler/layout.js";
import { type ScalarType, scalarSize } from "../values/scalar.js";

interface Field {
  /** Such as "points[1].at". */
  path: string;
  name: string;
  offset: number;
}

/** A field that has no fields: a scalar, vector or pointer, or an array of them. */
export interface Leaf extends Field {
  end: number;
  element: Exclude<Layout, { kind: "array" | "struct" }>;
  isArray: boolean;
}

export interface FlatLayout {
  /** At every depth. */
  fields: Field[];
  /** In the order of their offsets. */
  leaves: Leaf[];
}

export function flatten(root: StructLayout): FlatLayout {
  const flat: FlatLayout = { fields: [], leaves: [] };
  function visit(layout: Layout, field: Field): void {
    let element = layout;
    while (element.kind === "array") element = element.item;
    if (element.kind !== "struct") {
      flat.leaves.push({ ...field, end: field.offset + layoutSize(layout), element, isArray: element !== layout });
    } else if (layout.kind === "array") {
      const stride = layoutSize(layout.item);
      for (let i = 0; i < layout.length; i++) {
        visit(layout.item, { ...field, path: `${field.path}[${i}]`, offset: field.offset + i * stride });
      }
    } else {
      for (const { name, offset, layout: inner } of element.members) {
        const member = { path: field.path ? `${field.path}.${name}` : name, name, offset: field.offset + offset };
        flat.fields.push(member);
        visit(inner, member);
      }
    }
  }
  visit(root, { path: "", name: "", offset: 0 });
  return flat;
}

const paddingName = /^_*(pad|padding|reserved|unused|dummy|filler|spare|align)[_\d]*$|^_+\d*$/i;
const isHalf = (type: ScalarType) => type === "f16" || type === "bf16";
const isInteger = (type: ScalarType) => !isHalf(type) && type !== "f32" && type !== "f64";
const holdsBitsOf = (bits: ScalarType, half: ScalarType) => isHalf(half) && /^(i16|u16|u32)$/.test(bits);

/** Padding and arrays of bytes say nothing of what is in them. */
function isUntyped({ name, element, isArray }: Leaf): boolean {
  return paddingName.test(name) || (isArray && element.kind === "scalar" && /^[iu]8$/.test(element.type));
}

function numbersAgree(a: ScalarType, b: ScalarType): boolean {
  return a === b || (isInteger(a) && isInteger(b)) || holdsBitsOf(a, b) || holdsBitsOf(b, a);
}

function pointeesAgree(a: ScalarType | null, b: ScalarType | null): boolean {
  if (a === null || b === null || scalarSize(a) === 1 || scalarSize(b) === 1) return true;
  return isInteger(a) && isInteger(b) ? scalarSize(a) === scalarSize(b) : numbersAgree(a, b);
}

/** Whether a described leaf and a real one give the same type to the bytes where they overlap. */
function agree(one: Leaf, other: Leaf): boolean {
  if (isUntyped(one) || isUntyped(other)) return true;
  const [a, b] = [one.element, other.element];
  const inStep = (size: number) => (one.offset - other.offset) % size === 0;
  if (a.kind === "pointer" || b.kind === "pointer") {
    if (a.kind === "pointer" && b.kind === "pointer") {
      // A description has no way to spell a pointer to pointers.
      return inStep(8) && (/\*.*\*/.test(b.text) || pointeesAgree(a.element, b.element));
    }
    return inStep(8) && [a, b].every((side) => side.kind === "pointer" || /^[iu]64$/.test(side.type));
  }
  const areScalars = [one, other].every(({ element, isArray }) => element.kind === "scalar" && !isArray);
  if (areScalars && one.name === other.name && scalarSize(a.type) !== scalarSize(b.type)) return false;
  return numbersAgree(a.type, b.type) && inStep(Math.min(scalarSize(a.type), scalarSize(b.type)));
}

/** A field is surely misplaced if it lies where another belongs, and the description has that other one elsewhere. */
function misplacedField(described: FlatLayout, real: FlatLayout): string | undefined {
  const placeOf = ({ name, offset }: Field) => `${name} ${offset}`;
  const absentFrom = (flat: FlatLayout) => {
    const named = groupBy(flat.fields, ({ name }) => (paddingName.test(name) ? [] : [name]));
    const places = new Set(flat.fields.map(placeOf));
    return (field: Field) => (places.has(placeOf(field)) ? undefined : named.get(field.name)?.[0]);
  };
  const [elsewhereInReal, elsewhereInDescribed] = [absentFrom(real), absentFrom(described)];
  const displaced = new Map(real.fields.filter(elsewhereInDescribed).map((field) => [field.offset, field]));
  const describedAt = new Map(described.fields.map((field) => [field.path, field]));
  for (const field of described.fields) {
    const [rightful, namesake] = [displaced.get(field.offset), elsewhereInReal(field)];
    const swapped = rightful && paddingName.test(field.name) && describedAt.get(rightful.path);
    if (swapped) return `its field ${swapped.path} is at byte ${swapped.offset}, but belongs at byte ${field.offset}`;
    if (!rightful || !namesake) continue;
    return `its field ${field.path} is at byte ${field.offset}, where ${rightful.path} belongs, and ${namesake.path} belongs at byte ${namesake.offset}`;
  }
  return undefined;
}

const spell = ({ path, element, isArray, offset }: Leaf) =>
  `${path} (\`${element.text}${isArray ? "[]" : ""}\` at byte ${offset})`;

function wrongField({ leaves: described }: FlatLayout, { leaves: real }: FlatLayout): string | undefined {
  let first = 0;
  for (const leaf of real) {
    while (first < described.length && described[first].end <= leaf.offset) first++;
    let covered = 0;
    for (let i = first; i < described.length && described[i].offset < leaf.end; i++) {
      if (!agree(described[i], leaf)) return `its field ${spell(described[i])} lies where ${spell(leaf)} belongs`;
      covered += Math.min(described[i].end, leaf.end) - Math.max(described[i].offset, leaf.offset);
    }
    if (covered < leaf.end - leaf.offset && !isUntyped(leaf)) {
      return `it leaves out ${covered > 0 ? "part of " : ""}the field ${spell(leaf)}`;
    }
  }
  return undefined;
}

/** Throws if `described` contradicts `real`. `what` says which struct `real` is. */
export function checkLayout(what: string, described: StructLayout, real: FlatLayout): void {
  const flat = flatten(described);
  const difference = misplacedField(flat, real) ?? wrongField(flat, real);
  if (difference === undefined) return;
  throw new TypeError(
    `${what}, but the packed struct differs: ${difference}. Give struct() the same fields, in the same order.`,
  );
}
