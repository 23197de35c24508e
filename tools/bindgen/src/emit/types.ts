import { declare } from "../c-type.js";
import { type CallbackDeclaration, type EnumDeclaration, fieldsOf, type RecordDeclaration } from "../description.js";
import { cannotMap, isText, type Model, type Resolved } from "../model.js";
import { inputType, outputType, type Targets, typedArrayOf } from "./values.js";

function enumeration(name: string, { members }: EnumDeclaration): string {
  const lines = Object.entries(members).map(([member, value]) => `  ${member}: ${value},\n`);
  return `export type ${name} = EnumValue<"${name}">;
export const ${name} = $.enumeration("${name}", {\n${lines.join("")}});`;
}

function codec(model: Model, targets: Targets, type: Resolved, name: string): string {
  switch (type.kind) {
    case "scalar":
      return `$.codecs.${type.code}`;
    case "handle":
      return "$.codecs.handle";
    case "record":
      return `$.structCodec(${model.names(type.record.name)[0]})`;
    case "callback":
      return `$.callbackCodec(${type.name})`;
    case "pointer":
      return `$.pointerCodec(${targets.of(type, name)})`;
    case "array":
      if (type.of.kind !== "scalar" && type.of.kind !== "handle") return cannotMap(type, name);
      return `$.arrayCodec(${typedArrayOf(type.of)}, ${codec(model, targets, type.of, name)}, ${type.length})`;
    default:
      return cannotMap(type, name);
  }
}

function record(model: Model, targets: Targets, name: string, declaration: RecordDeclaration): string {
  const accessors: string[] = [];
  const initializers: string[] = [];
  const layout: string[] = [];
  for (const field of fieldsOf(declaration.fields)) {
    const type = model.resolve(field.type);
    const input = type.kind === "record" ? `${type.name} | FieldsOf<${type.name}>` : inputType(model, type, field.name);
    const comment = `  /** \`${declare(field.type, field.name)}\` */\n`;
    accessors.push(`${comment}  get ${field.name}(): ${outputType(type)};\n  set ${field.name}(value: ${input});\n`);
    initializers.push(`  ${field.name}?: ${input};\n`);
    layout.push(`  ${field.name}: [${field.offset}, ${codec(model, targets, type, field.name)}],\n`);
  }
  const { kind, size, alignment } = declaration;
  return `/** A ${kind} of ${size} bytes. */
export interface ${name} extends Struct<"${name}", {\n${initializers.join("")}}> {\n${accessors.join("")}}
export const ${name}: StructClass<${name}> = $.struct("${name}", ${size}, ${alignment}, () => ({\n${layout.join("")}}));`;
}

function callback(model: Model, { name, returns, parameters }: CallbackDeclaration): string {
  // The addon's trampolines take up to four arguments in integer registers.
  const word = (type: Resolved): [type: string, code: string] => {
    if (type.kind === "scalar" && !type.code.startsWith("f")) return [type.name, `"${type.code}"`];
    if (type.kind !== "pointer" && type.kind !== "handle") return cannotMap(type, name);
    if (type.kind === "pointer" && isText({ ...type, constant: true })) return ["string | null", '"text"'];
    if (type.kind === "pointer" && type.to.kind === "record") return [`${type.to.name} | null`, type.to.name];
    return [outputType(type), '"u64"'];
  };
  if (parameters.length > 4) throw new Error(`Cannot map the callback ${name}: it has more than four parameters.`);
  const words = parameters.map(({ type }) => word(model.resolve(type)));
  const result = model.resolve(returns);
  if (result.kind !== "void" && result.kind !== "scalar") cannotMap(result, name);
  const [resultType, resultCode] =
    returns === "void" ? ["void", '"void"'] : [inputType(model, result, name), word(result)[1]];
  return `/** \`${returns} (*)(${parameters.map(({ type }) => type).join(", ")})\` */
export type ${name} = (${words.map(([type], index) => `${parameters[index].name}: ${type}`).join(", ")}) => ${resultType};
export const ${name}: CallbackType<${name}> = $.callbackType("${name}", ${resultCode}, [${words.map(([, code]) => code).join(", ")}]);`;
}

/** The library's enums, records, callback types, typedefs and constants. */
export function emitTypes(model: Model, targets: Targets): string[] {
  const types = model.description.types.flatMap((type) => {
    if (type.kind === "opaque") return [];
    if (type.kind === "callback") return callback(model, type);
    if (type.kind !== "typedef") {
      const [name, ...aliases] = model.names(type.name);
      return [
        type.kind === "enum" ? enumeration(name, type) : record(model, targets, name, type),
        ...aliases.map((alias) => `export type ${alias} = ${name};\nexport const ${alias}: typeof ${name} = ${name};`),
      ];
    }
    if (model.definition(type.name)?.kind !== "typedef") return [];
    if (model.library.handles?.includes(type.name)) return `export type ${type.name} = Handle<"${type.name}">;`;
    return `export type ${type.name} = ${outputType(model.resolve(type.type))};`;
  });
  const constants = model.description.constants.map(({ name, type, value }) => {
    const resolved = model.resolve(type);
    const wide = resolved.kind !== "scalar" || resolved.size === 8;
    return `export const ${name}: ${outputType(resolved)} = ${value}${wide ? "n" : ""};`;
  });
  return [...types, constants.join("\n")];
}
