import { declare } from "../c-type.js";
import {
  type CallbackDeclaration,
  type Constant,
  type EnumDeclaration,
  fieldsOf,
  type RecordDeclaration,
  type TypeDeclaration,
} from "../description.js";
import { cannotMap, isText, type Model, type Resolved, sizeOf } from "../model.js";
import { type Problems, Unmappable } from "../problems.js";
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
    case "array": {
      if (type.of.kind === "record")
        return `$.structArrayCodec(${model.names(type.of.record.name)[0]}, ${type.length})`;
      const element = type.of.kind === "scalar" ? codec(model, targets, type.of, name) : "$.codecs.handle";
      return `$.arrayCodec(${typedArrayOf(type.of)}, ${element}, ${type.length})`;
    }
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
    const step = type.kind === "array" && type.of.kind !== "record" ? sizeOf(type.of) : 1;
    if (field.offset % step !== 0 || declaration.alignment < step)
      throw new Unmappable(`the array ${field.name} is not aligned`);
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
  // The addon's trampolines take up to six integers or pointers.
  const word = (type: Resolved): [type: string, code: string] => {
    if (type.kind === "scalar" && !type.code.startsWith("f")) return [type.name, `"${type.code}"`];
    if (type.kind !== "pointer" && type.kind !== "handle") return cannotMap(type, "a parameter");
    if (type.kind === "pointer" && isText({ ...type, constant: true })) return ["string | null", '"text"'];
    if (type.kind === "pointer" && type.to.kind === "record") return [`${type.to.name} | null`, type.to.name];
    return [outputType(type), '"u64"'];
  };
  if (parameters.length > 6) throw new Unmappable("it is a callback with more than six parameters");
  const words = parameters.map(({ type }) => word(model.resolve(type)));
  const result = model.resolve(returns);
  if (result.kind !== "void" && result.kind !== "scalar") cannotMap(result, "its result");
  const [resultType, resultCode] =
    returns === "void" ? ["void", '"void"'] : [inputType(model, result, name), word(result)[1]];
  return `/** \`${returns} (*)(${parameters.map(({ type }) => type).join(", ")})\` */
export type ${name} = (${words.map(([type], index) => `${parameters[index].name}: ${type}`).join(", ")}) => ${resultType};
export const ${name}: CallbackType<${name}> = $.callbackType("${name}", ${resultCode}, [${words.map(([, code]) => code).join(", ")}]);`;
}

function declaration(model: Model, targets: Targets, type: TypeDeclaration): string[] {
  if (type.kind === "opaque") return [];
  if (type.kind === "callback") return [callback(model, type)];
  if (type.kind !== "typedef") {
    const [name, ...aliases] = model.names(type.name);
    return [
      type.kind === "enum" ? enumeration(name, type) : record(model, targets, name, type),
      ...aliases.map((alias) => `export type ${alias} = ${name};\nexport const ${alias}: typeof ${name} = ${name};`),
    ];
  }
  const definition = model.definition(type.name);
  if (definition?.kind === "callback") {
    const { name } = definition;
    return [`export type ${type.name} = ${name};\nexport const ${type.name}: typeof ${name} = ${name};`];
  }
  if (definition?.kind !== "typedef") return [];
  if (model.library.handles?.includes(type.name)) return [`export type ${type.name} = Handle<"${type.name}">;`];
  return [`export type ${type.name} = ${outputType(model.resolve(type.type))};`];
}

function literal(type: Resolved, value: number | string): string {
  return type.kind === "scalar" && (type.size < 8 || type.code === "f64") ? `${value}` : `${value}n`;
}

function constant(model: Model, { name, type, value }: Constant): string {
  const resolved = model.resolve(type);
  if (isText(resolved)) return `export const ${name}: string = ${JSON.stringify(value)};`;
  if (typeof value !== "object") return `export const ${name}: ${outputType(resolved)} = ${literal(resolved, value)};`;
  if (resolved.kind !== "record") return cannotMap(resolved, name);
  const fields = fieldsOf(resolved.record.fields).map(
    (field) => `  ${field.name}: ${literal(model.resolve(field.type), value[field.name])},\n`,
  );
  return `export const ${name}: Readonly<FieldsOf<${resolved.name}>> = Object.freeze({\n${fields.join("")}});`;
}

/** The library's enums, records, callback types, typedefs and constants. */
export function emitTypes(model: Model, targets: Targets, problems: Problems): string[] {
  const { types, constants } = model.description;
  return [
    ...types.flatMap((type) => problems.attempt(type.name, () => declaration(model, targets, type)).flat()),
    constants.flatMap((each) => problems.attempt(each.name, () => constant(model, each))).join("\n"),
  ];
}
