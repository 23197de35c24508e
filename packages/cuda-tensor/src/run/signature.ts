// All that a plan depends on, as a list of numbers: a formula's structure, types, shapes and layouts, but not its numbers,
// memory or offsets. It is worked out for every run, so it builds no string.

import { firstAddress, overlapOf } from "../formula/layout.js";
import type { Node, NodeOf } from "../formula/node.js";
import type { Request } from "../plan/fusion.js";
import { TYPES } from "../types/data-type.js";

const INITIAL_LENGTH = 1024;

let numbers = new Float64Array(INITIAL_LENGTH);
let length = 0;
let hash = 0;

function add(value: number): void {
  if (length === numbers.length) {
    const longer = new Float64Array(2 * length);
    longer.set(numbers);
    numbers = longer;
  }
  numbers[length++] = value;
  hash = Math.imul(hash ^ value, 0x01000193) ^ (hash >>> 15);
}

function addList(list: readonly number[]): void {
  add(list.length);
  for (let i = 0; i < list.length; i++) add(list[i]);
}

/** Each kind starts with its own number. Those of instructions are 0 and up. */
function addDetail(node: Node, target: NodeOf<"load"> | undefined): void {
  switch (node.kind) {
    case "map":
      add(node.detail.id);
      return;
    case "constant":
      add(-1);
      add(TYPES[node.type].id);
      return;
    case "load":
      add(-2);
      add(firstAddress(node) % 16);
      add(target === undefined ? 0 : overlapOf(node, target));
      addList(node.detail.strides);
      break;
    case "position":
      add(-3);
      add(node.detail.offset);
      addList(node.detail.strides);
      break;
    case "draw":
      add(-4);
      add(Number(node.detail.distribution === "normal"));
      add(Number(node.detail.replay !== undefined));
      break;
    case "view":
      add(-5);
      addList(node.detail.flatMap(({ from = -1, start, step }) => [from, start, step]));
      break;
    case "reshape":
      add(-6);
      break;
    case "reduce":
      add(-7);
      add(node.detail.reducer.id);
      addList(node.detail.axes);
      return;
    case "gather":
      add(-8);
      add(node.detail);
      return;
    case "concat":
      add(-9);
      add(node.operands.length);
      add(node.detail);
      return;
    case "scatter":
      add(-10);
      add(node.detail.axis);
      add(Number(node.detail.adds));
      break;
  }
  add(TYPES[node.type].id);
  addList(node.shape);
}

/** Makes this request's signature the current one, and returns its hash. */
export function sign({ nodes, roots, target }: Request): number {
  if (numbers.length > 64 * INITIAL_LENGTH) numbers = new Float64Array(INITIAL_LENGTH);
  length = 0;
  hash = 0;
  add(target === undefined ? -1 : target.number);
  add(roots.length);
  for (let i = 0; i < roots.length; i++) add(roots[i].number);
  for (let i = 0; i < nodes.length; i++) {
    const node = nodes[i];
    addDetail(node, target);
    const { operands } = node;
    for (let j = 0; j < operands.length; j++) add(operands[j].number);
  }
  // V8 keeps only small integers unboxed.
  return hash >> 2;
}

export const currentSignature = (): Float64Array => numbers.slice(0, length);

export function isCurrentSignature(signature: Float64Array): boolean {
  if (signature.length !== length) return false;
  for (let i = 0; i < length; i++) if (signature[i] !== numbers[i]) return false;
  return true;
}
