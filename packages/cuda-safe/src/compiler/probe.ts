// Gets kernels' exact types from the compiler. The probe is a template instance with those types as its arguments,
// appended to the source. NVRTC reports its mangled name, in which every typedef and macro is resolved.

import { parameterType, parseTemplateArguments } from "./mangled-name.js";
import type { ParameterType } from "./parameter-type.js";

/** Part of every name that the probe adds, and the file that the compiler attributes its lines to. */
export const PROBE = "cuda_safe_probe";

export interface Query {
  /** A C++ expression for the kernel. */
  expression: string;
  /** Set where the name may not exist, such as under `#if 0`. The compile then still succeeds. */
  mayBeAbsent?: { scope: string[]; name: string };
}

// `$` stands for the prefix, which keeps every name clear of the user's macros. The result type is deduced too,
// so that an overloaded name is an error and is not taken for its overload with no parameters.
const TEMPLATES = `
template <class $_T, bool = __is_enum($_T)> struct $_plain { typedef $_T $_type; };
template <class $_T> struct $_plain<$_T, true> { typedef __underlying_type($_T) $_type; };
template <class $_R, class... $_T>
__device__ auto $_ask($_R (*)($_T...)) -> $_R (*)($_T..., typename $_plain<$_T>::$_type...);
__device__ int $_ask(int);
template <class...> __global__ void $() {}
`.replaceAll("$", PROBE);

export function optionalQuery(scope: string[], name: string): Query {
  return { expression: ["", ...scope, name].join("::"), mayBeAbsent: { scope, name } };
}

/** Declares a placeholder for each name that may be absent. A using-directive makes it lose to a real declaration. */
function placeholders(queries: readonly Query[]): string {
  const optional = queries.flatMap((query) => query.mayBeAbsent ?? []);
  if (optional.length === 0) return "";
  const names = new Set(optional.map(({ name }) => name));
  const directives = optional.map(({ scope }) =>
    scope.reduceRight((inner, name) => `namespace ${name} { ${inner} }`, `using namespace ::${PROBE}_absent;`),
  );
  return [`namespace ${PROBE}_absent { enum { ${[...names].join(", ")} }; }`, ...new Set(directives)].join("\n");
}

/** The text to append to the source, and the name expression whose lowered name holds the answers. */
export function buildProbe(queries: readonly Query[]): { suffix: string; expression: string } {
  const types = queries.map(({ expression }) => `decltype(${PROBE}_ask(${expression}))`);
  return {
    suffix: `\n\n#line 1 "${PROBE}"${TEMPLATES}${placeholders(queries)}\n`,
    expression: `${PROBE}<${types.join(", ")}>`,
  };
}

/** The parameters of each kernel asked for, in order; undefined for one that is absent. */
export function readAnswers(loweredName: string): (ParameterType[] | undefined)[] {
  return (parseTemplateArguments(loweredName) ?? []).map((answer) => {
    // The list comes twice: as written, and with each enum replaced by its integer type.
    const types = answer.pointee?.parameters?.map(parameterType);
    const count = (types?.length ?? 0) / 2;
    return types?.slice(count).map((type, i) => ({ ...type, text: types[i].text }));
  });
}
