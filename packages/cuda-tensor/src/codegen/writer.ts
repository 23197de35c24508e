// The names that the parts of one kernel share: its arrays, positions and loop variables. The loops' coordinates are
// `outer0`, `inner0` and so on, and `Index` is their type.

import {
  type KernelPlan,
  laneSpace,
  type MemoryArray,
  operandsOf,
  type Position,
  type RandomArray,
  type Space,
  type Term,
} from "../plan/kernel.js";
import { computedType, storedType } from "../types/c-types.js";
import { TYPES } from "../types/data-type.js";
import { sizeOf } from "../types/shape.js";
import { Parameters } from "./parameters.js";

const SUM_OR_DIFFERENCE = /^\$0 [+-] \$1$/;
const U64 = "unsigned long long";

/** The multiplier and shift that `divide_index` takes. */
function reciprocal(divisor: number): [number, number] {
  const shift = 32 - Math.clz32(divisor - 1);
  return [Number((BigInt(2 ** shift - divisor) << 32n) / BigInt(divisor)) + 1, shift];
}

export const lines = <T>(items: readonly T[], line: (item: T) => string): string => items.map(line).join("\n");

export function unrolled(variable: string, count: number, body: string): string {
  return `#pragma unroll\nfor (int ${variable} = 0; ${variable} < ${count}; ${variable}++) {\n${body}\n}`;
}

export class Writer {
  readonly parameters = new Parameters();
  /** Declarations that go at the top of the kernel. */
  readonly prologue: string[] = [];
  readonly #names = new Map<unknown, Map<string, string>>();
  readonly #numbers: Map<Term, number>;

  constructor(readonly kernel: KernelPlan) {
    this.#numbers = new Map(kernel.terms.map((term, i) => [term, i]));
  }

  /**
   * Whether a float is needed twice in a kernel with several passes. If one use were contracted with its last multiplication
   * and the other not, a row's greatest element less itself would not be 0.
   */
  isRounded(term: Term): boolean {
    const { terms, passes, writesRows } = this.kernel;
    if (
      term.kind !== "apply" ||
      TYPES[term.instruction.type].kind !== "float" ||
      SUM_OR_DIFFERENCE.test(term.instruction.code)
    )
      return false;
    return (writesRows || passes.length > 1) && terms.filter((user) => operandsOf(user).includes(term)).length > 1;
  }

  /** Calls `make` once for each owner and role. */
  once(owner: unknown, role: string, make: () => string): string {
    const names = this.#names.get(owner) ?? new Map<string, string>();
    this.#names.set(owner, names);
    if (!names.has(role)) names.set(role, make());
    return names.get(role) as string;
  }

  /** A variable that belongs to a term. */
  name(role: string, term: Term): string {
    return `${role}${this.#numbers.get(term)}`;
  }

  /** A parameter of type `Index`. */
  index(owner: unknown, role: string, value: number): string {
    const most = this.kernel.wide ? Number.MAX_SAFE_INTEGER : 2 ** 31 - 1;
    return this.once(owner, role, () => this.parameters.fixed(this.indexType, Math.min(value, most)));
  }

  get indexType(): string {
    return this.kernel.wide ? "long long" : "int";
  }

  /** How many turns the loops of a space make in all. */
  count(space: Space): string {
    return this.index(space, "count", sizeOf(this.kernel[space]));
  }

  extent(space: Space, axis: number): string {
    return this.index(space, `extent ${axis}`, this.kernel[space][axis]);
  }

  quotient(dividend: string, owner: unknown, role: string, divisor: number): string {
    if (this.kernel.wide) return `(Index)((${U64})${dividend} / ${this.index(owner, role, divisor)})`;
    const operands = this.once(owner, `reciprocal of ${role}`, () => {
      const [multiplier, shift] = reciprocal(divisor);
      return `${this.parameters.fixed("unsigned", multiplier)}, ${this.parameters.fixed("int", shift)}`;
    });
    return `divide_index(${dividend}, ${operands})`;
  }

  /** Declares the coordinates of turn `flat` of a space's loops. */
  coordinates(space: Space, flat: string): string {
    const extents = this.kernel[space];
    if (extents.length === 0) return "";
    const lines = [`Index ${space}0 = ${flat};`];
    for (let axis = extents.length - 1; axis > 0; axis--) {
      const rest = `${space}Rest${axis}`;
      lines.push(
        `const Index ${rest} = ${this.quotient(`${space}0`, space, `extent ${axis}`, extents[axis])};`,
        `const Index ${space}${axis} = ${space}0 - ${rest} * ${this.extent(space, axis)};`,
        `${space}0 = ${rest};`,
      );
    }
    return lines.join("\n");
  }

  stride(position: Position, space: Space, axis: number): string {
    const stride = position[space][axis];
    const isLane = space === laneSpace(this.kernel) && axis === position[space].length - 1;
    return stride === 0 || (stride === 1 && isLane) ? String(stride) : this.index(position, `${space} ${axis}`, stride);
  }

  /** The distance between the elements of neighbouring lanes, where those are moved as a vector. */
  laneStride(position: Position): string {
    const space = laneSpace(this.kernel);
    return this.stride(position, space, position[space].length - 1);
  }

  /** The position at the present coordinates. An array in memory has its offset in its pointer. */
  position(position: Position, array: MemoryArray | RandomArray | undefined): string {
    const parts = array?.kind === "memory" ? [] : [this.index(position, "offset", position.offset)];
    for (const space of ["outer", "inner"] as const) {
      position[space].forEach((stride, axis) => {
        if (stride !== 0) parts.push(`${space}${axis} * ${this.stride(position, space, axis)}`);
      });
    }
    return `(${parts.join(" + ") || 0})`;
  }

  #declare(type: string, value: string): string {
    const name = `array${this.prologue.length}`;
    this.prologue.push(`${type} const ${name} = ${value};`);
    return name;
  }

  pointer(array: MemoryArray): string {
    return this.once(array, "pointer", () => {
      const { slot, tensor, offset } = array;
      const { bytes } = TYPES[array.type];
      const writes = this.kernel.writes.some((write) => write.array === array);
      const qualifier = writes ? "" : "const ";
      const memory = this.once(slot, `${qualifier}memory`, () =>
        this.parameters.add(`${qualifier}void*`, { kind: "memory", slot }),
      );
      const start =
        tensor === undefined
          ? this.parameters.fixed("long long", offset * bytes)
          : this.parameters.add("long long", { kind: "offset", node: tensor, added: offset, bytes });
      const type = `${qualifier}${storedType(array.type)}*`;
      // Counted in bytes, the offset is added once. In elements, the compiler adds it to every index.
      return this.#declare(type, `(${type})((${qualifier}char*)${memory} + ${start})`);
    });
  }

  /** The first two arguments of a draw's function. Each replay of a graph has its own key. */
  generator({ node, replay }: RandomArray): string {
    return this.once(node, "generator", () => {
      const seed = this.parameters.add(U64, { kind: "seed", node });
      const counter = this.parameters.add(
        "const void*",
        replay === undefined ? { kind: "fixed", value: null } : { kind: "memory", slot: replay },
      );
      const key = this.#declare(U64, `${seed} + (${counter} ? *(const ${U64}*)${counter} : 0)`);
      return `${key}, ${this.parameters.add(U64, { kind: "serial", node })}`;
    });
  }

  /** The type of an array's elements as they are read. */
  elementType(array: MemoryArray | RandomArray | undefined): string {
    return array ? storedType(array.type) : "Index";
  }

  element(array: MemoryArray | RandomArray | undefined, position: string): string {
    if (!array) return position;
    if (array.kind === "memory") return `${this.pointer(array)}[${position}]`;
    return `draw_element<${computedType(array.type)}, ${drawFunction(array)}>(${this.generator(array)}, ${position})`;
  }
}

export const drawFunction = ({ distribution, type }: RandomArray): string => `draw_${distribution}_${type}`;
