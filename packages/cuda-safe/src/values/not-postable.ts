/**
 * The value of a field that keeps an object from being posted to another thread. A structured clone refuses a symbol,
 * and quotes it. A getter that throws would break `JSON.stringify` and tests' comparisons too.
 */
export const NOT_POSTABLE: symbol = Symbol.for(
  "A CUDA object belongs to one thread. For a buffer or a tensor, post the ticket from `await x.share()` or " +
    "`await x.transfer()`, and open() it there",
);
