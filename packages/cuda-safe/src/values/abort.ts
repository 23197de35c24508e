// Listening to the caller's AbortSignal. Any number of waits and copies may share one, and Node warns at eleven
// listeners, so each signal gets a single listener, for as long as something waits.

const waiting = new WeakMap<AbortSignal, Set<() => void>>();

function tellAll(this: AbortSignal): void {
  for (const listener of waiting.get(this) ?? []) listener();
  waiting.delete(this);
}

export function listenForAbort(signal: AbortSignal | undefined, listener: () => void): void {
  if (!signal) return;
  const listeners = waiting.get(signal) ?? new Set();
  if (listeners.size === 0) signal.addEventListener("abort", tellAll, { once: true });
  waiting.set(signal, listeners.add(listener));
}

export function stopListening(signal: AbortSignal | undefined, listener: () => void): void {
  if (!signal) return;
  const listeners = waiting.get(signal);
  if (listeners?.delete(listener) && listeners.size === 0) signal.removeEventListener("abort", tellAll);
}

/** Settles as `promise` does, or rejects when `signal` aborts. */
export function abortable(promise: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    else listenForAbort(signal, abort);
    promise.finally(() => stopListening(signal, abort)).then(() => resolve(), reject);
  });
}
