import { expect, test } from "vitest";
import { compile, realHeaders } from "./fixtures/compiler.js";
import { described, fieldsOf, sizeOf } from "./fixtures/described.js";

/** C++ that compiles only if the real header agrees with what the built package says. */
function claims({ model, exports }: (typeof described)[number]): string[] {
  const lines: string[] = [];
  const claim = (expression: string, value: unknown) => lines.push(`static_assert((${expression}) == ${value});`);
  for (const type of model.description.types) {
    if (!("spelling" in type)) continue;
    const [name, ...aliases] = model.names(type.name);
    const ours = exports[name];
    for (const alias of aliases) {
      expect(exports[alias], alias).toBe(ours);
      claim(`std::is_same_v<${alias}, ${type.spelling}>`, true);
    }
    if (type.kind === "enum") {
      expect(Object.isFrozen(ours)).toBe(true);
      for (const [member, value] of Object.entries(ours)) claim(member, value);
      claim(`sizeof(${type.spelling})`, 4);
      // -Werror=switch finds a value that we lack.
      const cases = new Map(Object.entries(ours).map(([member, value]) => [value, `case ${member}:`]));
      lines.push(`void covers(${type.spelling} value) { switch (value) { ${[...cases.values()].join(" ")} break; } }`);
      continue;
    }
    claim(`sizeof(${type.spelling})`, ours.sizeof);
    claim(`alignof(${type.spelling})`, ours.alignof);
    for (const field of fieldsOf(type.fields)) {
      const resolved = model.resolve(field.type);
      const member = `decltype(((${type.spelling}*)0)->${field.name})`;
      claim(`offsetof(${type.spelling}, ${field.name})`, ours.offsetof(field.name));
      claim(`sizeof(${member})`, sizeOf(resolved));
      if (resolved.kind !== "scalar" || resolved.character) continue;
      claim(`std::is_floating_point_v<${member}>`, resolved.code[0] === "f");
      claim(`std::is_unsigned_v<${member}>`, resolved.code[0] === "u");
    }
  }
  for (const { name } of model.description.constants) {
    // A cast to a pointer is no constant expression, but the optimizer folds it.
    lines.push(`void check_${name}() { if ((long long)(${name}) != ${exports[name]}) wrong(); }`);
  }
  for (const { name, symbol, aliases } of model.description.functions) {
    for (const other of aliases ? [name, ...aliases] : []) {
      expect(exports[other], other).toBe(exports[name]);
      claim(`&${other} == &${symbol}`, true);
    }
  }
  return lines;
}

function check(header: string, include: string, lines: string[]): Promise<void> {
  const start = `#include <cstddef>\n#include <type_traits>\n#include <${header}>`;
  const source = [start, '__attribute__((error("a constant differs"))) void wrong();', ...lines].join("\n");
  return compile(source, ["-O1", "-S", "-o", "/dev/null", "-Werror=switch", "-isystem", include]);
}

test.for(described)(
  "$name: every value, size, alignment and offset is the real header's",
  async (library, { skip }) => {
    const [header] = library.model.library.headers;
    const include = realHeaders(header) ?? skip("needs CUDA 13.0's headers");
    const lines = claims(library);
    expect(lines.length).toBeGreaterThan(library.model.description.types.length);
    await check(header, include, lines);
  },
);

test("the comparison notices a wrong offset, a wrong constant and a missing member", async ({ skip }) => {
  const include = realHeaders("cuda.h") ?? skip("needs CUDA 13.0's headers");
  const lines = claims(described[0]).filter((line) => /CUmemLocation_st|CU_STREAM_LEGACY|covers.*CUlimit/.test(line));
  const damaged = (from: string, to: string) =>
    check("cuda.h", include, [lines.join("\n").replace(from, to)]).then(() => "compiled", String);
  expect(await damaged("id)) == 4", "id)) == 8")).toMatch(/static.assert/);
  expect(await damaged("!= 1)", "!= 2)")).toMatch(/a constant differs/);
  expect(await damaged("case CU_LIMIT_STACK_SIZE:", "")).toMatch(/CU_LIMIT_STACK_SIZE.* not handled/);
});

test("every function of the headers is exported under its C name", () => {
  const counts = described.map(({ name, model, exports }) => {
    for (const entry of model.description.functions) {
      expect([exports[entry.name].name, exports[entry.name].length]).toEqual([entry.name, entry.parameters.length]);
    }
    return [name, model.description.functions.filter((entry) => !entry.name.endsWith("_v1")).length];
  });
  expect(Object.fromEntries(counts)).toEqual({ driver: 449, runtime: 310, nvrtc: 24, cublas: 539 });
});
