import type { Member, RecordDeclaration, Signature } from "../description.js";
import { cannotMap, type Model, type Resolved } from "../model.js";
import { Unmappable } from "../problems.js";
import { banner } from "./banner.js";

// Integers of 32 and 64 bits are passed alike whatever their sign. Narrower ones are extended by the caller.
const machineTypes = {
  i8: "int8_t",
  u8: "uint8_t",
  i16: "int16_t",
  u16: "uint16_t",
  i32: "int32_t",
  u32: "int32_t",
  i64: "uint64_t",
  u64: "uint64_t",
  f32: "float",
  f64: "double",
};
const letters: Record<string, string> = {
  void: "v",
  "void*": "p",
  int8_t: "c",
  uint8_t: "C",
  int16_t: "s",
  uint16_t: "S",
  int32_t: "i",
  uint64_t: "l",
  float: "f",
  double: "d",
};
const maxArguments = 32;

/** Gathers the distinct machine-level signatures, and writes the C++ that calls each. */
export class SignatureTable {
  readonly #structs = new Map<string, string>();
  readonly #signatures = new Map<string, { returns: string; parameters: string[] }>();

  /** Returns the signature's name, by which the addon finds it. */
  add(model: Model, signature: Signature, where: string): string {
    if (signature.parameters.length > maxArguments) throw new Unmappable(`it has more than ${maxArguments} parameters`);
    const returns = this.#type(model, model.resolve(signature.returns), where);
    const parameters = signature.parameters.map(({ type }) => this.#type(model, model.resolve(type), where));
    const letter = (type: string) => letters[type] ?? `{${type}}`;
    const name = `${letter(returns)}:${parameters.map(letter).join("")}`;
    this.#signatures.set(name, { returns, parameters });
    return name;
  }

  #type(model: Model, type: Resolved, where: string): string {
    if (type.kind === "void") return "void";
    if (type.kind === "scalar") return machineTypes[type.code];
    if (type.kind === "handle" || type.kind === "callback") return "uint64_t";
    if (type.kind === "pointer") return "void*";
    return type.kind === "record" ? this.#struct(model, type.record) : cannotMap(type, where);
  }

  #struct(model: Model, record: RecordDeclaration): string {
    const { kind, name, size, alignment } = record;
    const member = (field: Member): string => {
      if ("anonymous" in field) return `  ${field.anonymous} {\n${field.fields.map(member).join("")}  };\n`;
      const type = model.resolve(field.type);
      const element = this.#type(model, type.kind === "array" ? type.of : type, name);
      return `  ${element} ${field.name}${type.kind === "array" ? `[${type.length}]` : ""};\n`;
    };
    const fields = record.fields.map(member);
    const check = `static_assert(sizeof(${name}) == ${size} && alignof(${name}) == ${alignment});`;
    this.#structs.set(name, `${kind} alignas(${alignment}) ${name} {\n${fields.join("")}};\n${check}\n`);
    return name;
  }

  source(): string {
    const signatures = [...this.#signatures].sort(([a], [b]) => (a < b ? -1 : 1));
    const callers = signatures.map(([, { returns, parameters }], index) => {
      const values = parameters.map((type, at) =>
        this.#structs.has(type) ? `Load<${type}>(Load<void*>(w + ${at}))` : `Load<${type}>(w + ${at})`,
      );
      const call = `reinterpret_cast<${returns} (*)(${parameters.join(", ")})>(f)(${values.join(", ")})`;
      const head = `void Call${index}(void* f, const uint64_t*${values.length ? " w" : ""}, void*`;
      return returns === "void" ? `${head}) {\n  ${call};\n}` : `${head} result) {\n  Store(result, ${call});\n}`;
    });
    const rows = signatures.map(([name, { parameters }], index) => {
      const bits = parameters.map((type, at) => (type === "void*" || this.#structs.has(type) ? 2 ** at : 0));
      return `    {"${name}", Call${index}, ${parameters.length}, 0x${bits.reduce((a, b) => a + b, 0).toString(16)}},`;
    });
    return [
      `${banner}#include "../signature.h"\n\nnamespace cuda_sys {\nnamespace {\n`,
      ...this.#structs.values(),
      ...callers,
      "\n}  // namespace\n\nconst Signature kSignatures[] = {",
      ...rows,
      `};\nconst size_t kSignatureCount = ${rows.length};\n\n}  // namespace cuda_sys\n`,
    ].join("\n");
  }
}
