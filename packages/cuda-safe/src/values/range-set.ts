/** A union of byte ranges. Ranges that touch are merged, so it stays small however often parts are added. */
export class RangeSet {
  /** Sorted: each even entry starts a range, and the next is one past its end, so that an empty range has a place. */
  readonly #bounds: number[] = [];

  add(start: number, end: number): void {
    const [first, last] = [this.#countUpTo(start - 1), this.#countUpTo(end + 1)];
    this.#bounds.splice(first, last - first, ...(first % 2 === 0 ? [start] : []), ...(last % 2 === 0 ? [end + 1] : []));
  }

  contains(start: number, end: number): boolean {
    const index = this.#countUpTo(start);
    return index % 2 === 1 && this.#bounds[index] > end;
  }

  #countUpTo(value: number): number {
    let [low, high] = [0, this.#bounds.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#bounds[middle] <= value) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
