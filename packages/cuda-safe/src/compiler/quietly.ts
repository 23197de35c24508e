/** Runs a file operation whose failure only means that the cache is of no use this time. */
export function quietly<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}
