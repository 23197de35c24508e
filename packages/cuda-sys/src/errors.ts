import type { LibraryName } from "./generated/libraries.js";

/** No usable copy of a CUDA library was found. */
export class MissingLibraryError extends Error {
  override readonly name = "MissingLibraryError";
  readonly library: LibraryName;
  /** Each place that was tried, with what was wrong there. */
  readonly tried: readonly string[];

  constructor(message: string, library: LibraryName, tried: readonly string[]) {
    super(message);
    this.library = library;
    this.tried = tried;
  }
}

type SymbolDetails = Pick<MissingSymbolError, "library" | "symbol" | "since" | "disabled">;

/** The library lacks a function, or `CUDA_SYS_DISABLE` names it. */
export class MissingSymbolError extends Error {
  override readonly name = "MissingSymbolError";
  declare readonly library: LibraryName;
  declare readonly symbol: string;
  /** The first version of CUDA known to have the symbol, such as `"12.8"`. For NCCL it is a version of NCCL. */
  declare readonly since: string | undefined;
  declare readonly disabled: boolean;

  constructor(message: string, details: SymbolDetails) {
    super(message);
    Object.assign(this, details);
  }
}
