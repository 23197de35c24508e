/** A part of C that has no mapping to JavaScript. The message completes "Cannot map <declaration>: ". */
export class Unmappable extends Error {}

/** Gathers the declarations of one library that cannot be mapped, so that one run names them all. */
export class Problems {
  readonly #library: string;
  readonly #lines = new Set<string>();

  constructor(library: string) {
    this.#library = library;
  }

  /** The results of `map` for one declaration: one, or none if it cannot be mapped. */
  attempt<T>(declaration: string, map: () => T): T[] {
    try {
      return [map()];
    } catch (error) {
      if (!(error instanceof Unmappable)) throw error;
      this.add(declaration, error.message);
      return [];
    }
  }

  add(declaration: string, reason: string): void {
    this.#lines.add(`Cannot map ${declaration}: ${reason}.`);
  }

  throwIfAny(): void {
    if (this.#lines.size === 0) return;
    const fix = `In the entry for ${this.#library}, use skip, rename or opaque.`;
    throw new Error([...this.#lines, fix].join("\n"));
  }
}
