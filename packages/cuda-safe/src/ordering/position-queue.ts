/** Items in the order of their positions. Adding near the end, taking the first and searching are all cheap. */
export class PositionQueue<T extends { readonly position: number }> {
  #items: (T | undefined)[] = [];
  #start = 0;

  get size(): number {
    return this.#items.length - this.#start;
  }

  get first(): T | undefined {
    return this.#items[this.#start];
  }

  get last(): T | undefined {
    return this.#items.at(-1);
  }

  /** It comes after the items of the same position. */
  add(item: T): void {
    if (item.position >= (this.last?.position ?? 0)) this.#items.push(item);
    else this.#items.splice(this.#indexFrom(item.position + 1), 0, item);
  }

  shift(): T | undefined {
    const item = this.first;
    if (item === undefined) return undefined;
    this.#items[this.#start++] = undefined;
    if (2 * this.#start >= this.#items.length) {
      this.#items = this.#items.slice(this.#start);
      this.#start = 0;
    }
    return item;
  }

  /** Needs at least two items. */
  removeSecondToLast(): T {
    return this.#items.splice(-2, 1)[0] as T;
  }

  /** The first item at or after `position`. */
  from(position: number): T | undefined {
    return this.#items[this.#indexFrom(position)];
  }

  #indexFrom(position: number): number {
    let [low, high] = [this.#start, this.#items.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#items[middle] as T).position < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
