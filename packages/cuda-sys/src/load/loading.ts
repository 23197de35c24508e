/** How to find and check one library. `#` in a file name stands for the major version. */
export interface Loading {
  title: string;
  /** The major versions with the ABI that was described, newest first. */
  majors: number[];
  /** Set if later majors keep that ABI too. */
  backwardCompatible?: true;
  linux: string;
  windows: string;
  /** `packed` fills one int with 13000, `pair` fills two, `property` is asked for 0 (major) and 1 (minor). */
  version: { symbol: string; style: "packed" | "pair" | "property" };
  /** The start of the names of files beside the library that it opens by name. */
  companion?: string;
  /** Its conda package, what to ask pip for by major version, and its folder in the wheels for CUDA 12. The driver has none. */
  packages?: { conda: string; pip: Record<number, string>; wheelFolder: string };
}
