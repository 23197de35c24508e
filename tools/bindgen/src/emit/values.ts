// How a C type is written in TypeScript, and which pointers it takes.
import { cannotMap, isText, type Model, type Resolved, sizeOf } from "../model.js";

const typedArrays = {
  i8: "Int8Array",
  u8: "Uint8Array",
  i16: "Int16Array",
  u16: "Uint16Array",
  i32: "Int32Array",
  u32: "Uint32Array",
  i64: "BigInt64Array",
  u64: "BigUint64Array",
  f32: "Float32Array",
  f64: "Float64Array",
};

export function typedArrayOf(element: Resolved): string {
  return typedArrays[element.kind === "scalar" ? element.code : "u64"];
}

/** The type of a value that comes out of C. */
export function outputType(type: Resolved): string {
  if (type.kind === "void") return "void";
  if (type.kind === "array") return type.of.kind === "record" ? `StructArray<${type.of.name}>` : typedArrayOf(type.of);
  return type.kind === "scalar" || type.kind === "handle" || type.kind === "record" ? type.name : "bigint";
}

/** The type of a value that goes into C through the parameter or field `name`. */
export function inputType(model: Model, type: Resolved, name: string): string {
  switch (type.kind) {
    case "scalar":
      return type.code === "i64" || type.code === "u64" ? "number | bigint" : type.name;
    case "handle":
      return `${type.name} | null`;
    case "record":
      return type.name;
    case "callback":
      return `Callback<${type.name}> | bigint | null`;
    case "array": {
      if (type.of.kind === "record") {
        const { name } = type.of;
        return `readonly (${name} | FieldsOf<${name}>)[] | StructArray<${name}>`;
      }
      if (type.of.kind === "pointer") return "ArrayLike<bigint | null>";
      const text = type.of.kind === "scalar" && type.of.character ? " | string" : "";
      return `ArrayLike<${inputType(model, type.of, name)}>${text}`;
    }
    case "pointer": {
      const list = model.listOf(type, name);
      if (list) return `readonly ${list === "strings" ? "(string | Pointer)" : "Pointer"}[] | Pointer`;
      if (isText(type) || type.image) return "string | Pointer";
      return type.to.kind === "record" ? `Pointer<${type.to.name}>` : "Pointer";
    }
    default:
      return cannotMap(type, name);
  }
}

/** Gathers the `Target` objects that tell the run time what a pointer accepts, one constant for each kind. */
export class Targets {
  readonly #model: Model;
  readonly #names = new Map<string, string>();

  constructor(model: Model) {
    this.#model = model;
  }

  /** The constant for a pointer, or for a record that is passed by value. */
  of(type: Resolved, name: string): string {
    const to = type.kind === "pointer" ? type.to : type;
    const isImage = type.kind === "pointer" && type.image;
    const accepts = this.#model.listOf(type, name) ?? (isText(type) ? "text" : isImage ? "image" : "bytes");
    const struct = to.kind === "record" ? `"${this.#model.names(to.record.name)[0]}"` : "undefined";
    const constant = type.kind === "pointer" && type.constant;
    const text = `{ size: ${sizeOf(to)}, constant: ${constant}, accepts: "${accepts}", struct: ${struct} }`;
    if (!this.#names.has(text)) this.#names.set(text, `$target${this.#names.size}`);
    return this.#names.get(text) as string;
  }

  source(): string {
    return [...this.#names].map(([text, name]) => `const ${name}: $.Target = ${text};`).join("\n");
  }
}
