// The compile methods of `Context`, as functions that default to `Context.default()`.
import { type CompileOptions, Context, type Image, type Module, Stream } from "cuda-safe";
import { defaultContext, describe, rejectInsteadOfThrow } from "cuda-safe/extension";

export interface CompileOnOptions extends CompileOptions {
  /** The default is the context of `stream` or of the stream being captured, or else `Context.default()`. */
  context?: Context | undefined;
  stream?: Stream | undefined;
}

/** Calls `use` with the context that `options` choose, and with the other options. */
function onContext<T>(options: CompileOnOptions | undefined, use: (context: Context, rest?: CompileOptions) => T): T {
  if (typeof options !== "object" || options === null || !("context" in options || "stream" in options)) {
    return use(defaultContext(), options);
  }
  const { context: named, stream, ...rest } = options;
  if (stream !== undefined && !(stream instanceof Stream)) {
    throw new TypeError(`compile: stream must be a Stream, but got ${describe(stream)}.`);
  }
  const context = named === undefined ? (stream?.context ?? defaultContext()) : named;
  if (context instanceof Context) return use(context, rest);
  throw new TypeError(`compile: context must be a Context, but got ${describe(context)}.`);
}

/** Compiles CUDA C++ off the main thread. From a literal source, TypeScript infers each kernel's arguments. */
export function compile<const Source extends string>(
  source: Source,
  options?: CompileOnOptions,
): Promise<Module<Source>> {
  return rejectInsteadOfThrow(() => onContext(options, (context, rest) => context.compile(source, rest)));
}

export function compileSync<const Source extends string>(source: Source, options?: CompileOnOptions): Module<Source> {
  return onContext(options, (context, rest) => context.compileSync(source, rest));
}

export function compileFile(path: string | URL, options?: CompileOnOptions): Promise<Module> {
  return rejectInsteadOfThrow(() => onContext(options, (context, rest) => context.compileFile(path, rest)));
}

export function compileFileSync(path: string | URL, options?: CompileOnOptions): Module {
  return onContext(options, (context, rest) => context.compileFileSync(path, rest));
}

/** Loads ready PTX or a cubin, which needs no NVRTC. */
export function loadModule(image: Image, options?: Pick<CompileOnOptions, "context" | "stream">): Module {
  return onContext(options, (context) => context.loadModule(image));
}
