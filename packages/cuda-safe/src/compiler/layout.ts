// A struct's layout, as the compiler reports it or as `struct()` describes it.

import { elementSize } from "../values/element-type.js";
import { scalarSize } from "../values/scalar.js";
import type { ParameterType } from "./parameter-type.js";

export interface Member {
  name: string;
  offset: number;
  layout: Layout;
}

export interface StructLayout {
  kind: "struct";
  text: string;
  size: number;
  /** Sorted by offset. A layout from the compiler may lack some, and has none unless the struct is standard-layout. */
  members: Member[];
}

export type Layout =
  Exclude<ParameterType, { kind: "opaque" }> | { kind: "array"; item: Layout; length: number } | StructLayout;

export const arrayOf = (item: Layout, length: number): Layout => ({ kind: "array", item, length });

export function layoutSize(layout: Layout): number {
  switch (layout.kind) {
    case "scalar":
      return scalarSize(layout.type);
    case "vector":
      return elementSize(layout.type) * layout.lanes;
    case "pointer":
      return 8;
    case "array":
      return layoutSize(layout.item) * layout.length;
    case "struct":
      return layout.size;
  }
}
