/** Which elements of a result are checked. The step is odd, so that they fall in many columns. */
export function samplePositions(size: number): number[] {
  const step = Math.floor(size / 1000) | 1;
  return [...Array.from({ length: Math.ceil(size / step) }, (_, i) => i * step), size - 1];
}
