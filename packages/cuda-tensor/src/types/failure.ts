// What can go wrong while a kernel runs. Each has one bit in the error mark of the result.

const badIndex = (operation: string): string =>
  `${operation}: an index was out of range. For an axis of length n, indices go from -n to n - 1.`;

const MESSAGES = {
  take: badIndex("take"),
  takeAlong: badIndex("takeAlong"),
  put: badIndex("put"),
  putAdd: badIndex("putAdd"),
  pow: 'pow: an integer was raised to a negative power. Convert it first, as by astype("f32").',
};

export type Failure = keyof typeof MESSAGES;

const FAILURES = Object.keys(MESSAGES) as Failure[];

export const failureBit = (failure: Failure): number => 1 << FAILURES.indexOf(failure);

export function failureError(bits: number): RangeError {
  const messages = FAILURES.filter((failure) => bits & failureBit(failure)).map((failure) => MESSAGES[failure]);
  return new RangeError(`${messages.join(" ")} The memory that was read stays marked until all of it is overwritten.`);
}
