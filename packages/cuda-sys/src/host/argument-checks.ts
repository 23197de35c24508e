export function checkAddress(what: string, value: unknown): asserts value is bigint {
  if (typeof value !== "bigint") throw new TypeError(`${what} must be a bigint, but got ${typeof value}.`);
  if (BigInt.asUintN(64, value) !== value) throw new RangeError(`${what} must fit in 64 bits, but got ${value}.`);
}

export function checkCount(what: string, value: unknown): asserts value is number {
  if (typeof value !== "number") throw new TypeError(`${what} must be a number, but got ${typeof value}.`);
  if (!Number.isSafeInteger(value) || value < 0) {
    throw new RangeError(`${what} must be a whole number that is not negative, but got ${value}.`);
  }
}
