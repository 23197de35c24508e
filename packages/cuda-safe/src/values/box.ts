import { checkInteger } from "./checks.js";

/** Where a box lies in linear data. `offset` is that of its first element, and `span` reaches to its last. */
export interface BoxLayout {
  offset: number;
  span: number;
  pitch: number;
  rows: number;
}

const MOST_PITCH_BYTES = 2 ** 31 - 1;

/** Checks that a box fits in linear data. Widths, `x`, `pitch` and `length` count elements of `elementBytes`, or bytes. */
export function checkBox(
  what: string,
  place: { x?: number; y?: number; z?: number; pitch?: number | undefined; height?: number },
  { width, height, depth }: { width: number; height: number; depth: number },
  length: number,
  elementBytes?: number,
): BoxLayout {
  const unit = elementBytes ? "elements" : "bytes";
  const [x, y, z] = checkOrigin(what, place);
  const pitch = checkInteger(
    `${what}'s pitch`,
    place.pitch ?? width,
    0,
    Math.floor(MOST_PITCH_BYTES / (elementBytes ?? 1)),
  );
  if (x + width > pitch)
    throw new RangeError(`${what}'s pitch is ${pitch} ${unit}, too small for rows of ${width} from x = ${x}.`);
  const rows = checkInteger(`${what}'s height`, place.height ?? y + height, y + height);
  const offset = (z * rows + y) * pitch + x;
  const span = width * height * depth === 0 ? 0 : ((depth - 1) * rows + height - 1) * pitch + width;
  if (span === 0 || offset + span <= length) return { offset, span, pitch, rows };
  throw new RangeError(`${what} has ${length} ${unit}, but the copy needs ${offset + span}.`);
}

export function checkOrigin(what: string, place: { x?: number; y?: number; z?: number }): number[] {
  return (["x", "y", "z"] as const).map((axis) => checkInteger(`${what}'s ${axis}`, place[axis] ?? 0));
}
