import type { Node } from "./node.js";

/** Up to this depth a formula is walked by recursion, which is quicker. */
const SHALLOW = 16;

let walks = 0;

/** Every node of these formulas once, each after its operands. Until the next walk, a node's `number` is its position. */
export function walk(roots: readonly Node[]): Node[] {
  const current = ++walks;
  const nodes: Node[] = [];
  for (let i = 0; i < roots.length; i++) {
    const root = roots[i];
    if (root.walk !== current) (root.depth <= SHALLOW ? walkShallow : walkDeep)(root, nodes, current);
  }
  return nodes;
}

function walkShallow(node: Node, nodes: Node[], current: number): void {
  const { operands } = node;
  node.walk = current;
  for (let i = 0; i < operands.length; i++) if (operands[i].walk !== current) walkShallow(operands[i], nodes, current);
  node.number = nodes.push(node) - 1;
}

/** The deepest operand comes first, so that few results are waiting at any time. */
function walkDeep(root: Node, nodes: Node[], current: number): void {
  const stack = [root];
  while (stack.length > 0) {
    const node = stack[stack.length - 1];
    if (node.walk !== current) {
      node.walk = current;
      node.number = -1;
      if (pushOperands(stack, node, current)) continue;
    }
    stack.pop();
    if (node.number < 0) node.number = nodes.push(node) - 1;
  }
}

function pushOperands(stack: Node[], { operands, depth }: Node, current: number): boolean {
  const before = stack.length;
  let deepest: Node | undefined;
  for (let i = operands.length - 1; i >= 0; i--) {
    const operand = operands[i];
    if (operand.walk === current) continue;
    if (deepest === undefined && operand.depth === depth - 1) deepest = operand;
    else stack.push(operand);
  }
  if (deepest !== undefined) stack.push(deepest);
  return stack.length > before;
}
