/** Times `loop`, which repeats an operation `count` times by itself, and gives the nanoseconds for each. */
export async function nanoseconds(count: number, loop: (count: number) => unknown): Promise<number> {
  const start = performance.now();
  const pending = loop(count);
  if (pending) await pending;
  return ((performance.now() - start) * 1e6) / count;
}
