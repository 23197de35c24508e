// A kernel's parameters. Every size, stride and number is one, so that the source depends only on the formula, the
// types and the kind of layout.

type LaunchField = "shift" | "width" | "parts";

/** Where the value of a parameter comes from when the kernel runs. */
export type Argument =
  | { readonly kind: "fixed"; readonly value: number | boolean | null }
  | { readonly kind: "memory" | "mark"; readonly slot: number }
  /** A tensor's offset plus `added`, in elements of `bytes`. */
  | { readonly kind: "offset"; readonly node: number; readonly added: number; readonly bytes: number }
  | { readonly kind: "constant" | "re" | "im" | "seed" | "serial"; readonly node: number }
  /** A bit for each output whose mark is replaced, rather than added to. */
  | { readonly kind: "replacedMarks" }
  | { readonly kind: "launch"; readonly field: LaunchField };

export class Parameters {
  readonly declarations: string[] = [];
  readonly arguments: Argument[] = [];

  /** Returns the parameter's name. */
  add(type: string, argument: Argument): string {
    const name = `p${this.arguments.length}`;
    this.declarations.push(`${type} ${name}`);
    this.arguments.push(argument);
    return name;
  }

  fixed(type: string, value: number | boolean | null): string {
    return this.add(type, { kind: "fixed", value });
  }

  /** A number that differs between the launches of one kernel. */
  ofLaunch(field: LaunchField): string {
    return this.add("int", { kind: "launch", field });
  }
}
