// Reading and setting environment variables.

/** An empty variable counts as not set. */
export function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export function environmentError(problem: string): Error {
  return new Error(`fromEnvironment: ${problem}`);
}

export function wholeVariable(name: string, least: number, most = 2 ** 31 - 1): number | undefined {
  const text = variable(name);
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw environmentError(`${name} is ${JSON.stringify(text)}. Set it to a whole number from ${least} to ${most}.`);
}

/** Sets a variable, or removes it, until the result is disposed. NCCL sees that only if the main thread does it. */
export function overrideVariable(name: string, value: string | undefined): Disposable {
  const assign = (text: string | undefined) => {
    if (text === undefined) delete process.env[name];
    else process.env[name] = text;
  };
  const before = process.env[name];
  assign(value);
  return { [Symbol.dispose]: () => assign(before) };
}
