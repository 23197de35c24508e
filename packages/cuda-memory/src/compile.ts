// cuda-safe's compiling, on the default context unless another is named.
import { type CompileOptions, Context, type Image, type Module, Stream } from "cuda-safe";
import { describe, rejectInsteadOfThrow } from "cuda-safe/extension";

export interface CompileOnOptions extends CompileOptions {
  /** The default is the stream's context, or else `Context.default()`. */
  context?: Context | undefined;
  stream?: Stream | undefined;
}

function split(options: CompileOnOptions | undefined): [Context, CompileOptions | undefined] {
  if (typeof options !== "object" || options === null || !("context" in options || "stream" in options)) {
    return [Context.default(), options];
  }
  const { context: named, stream, ...rest } = options;
  if (stream !== undefined && !(stream instanceof Stream)) {
    throw new TypeError(`compile: stream must be a Stream, but got ${describe(stream)}.`);
  }
  const context = named === undefined ? (stream?.context ?? Context.default()) : named;
  if (context instanceof Context) return [context, rest];
  throw new TypeError(`compile: context must be a Context, but got ${describe(context)}.`);
}

/** Compiles CUDA C++ off the main thread. From a literal source, TypeScript infers each kernel's arguments. */
export function compile<const Source extends string>(
  source: Source,
  options?: CompileOnOptions,
): Promise<Module<Source>> {
  return rejectInsteadOfThrow(() => {
    const [context, rest] = split(options);
    return context.compile(source, rest);
  });
}

export function compileSync<const Source extends string>(source: Source, options?: CompileOnOptions): Module<Source> {
  const [context, rest] = split(options);
  return context.compileSync(source, rest);
}

export function compileFile(path: string | URL, options?: CompileOnOptions): Promise<Module> {
  return rejectInsteadOfThrow(() => {
    const [context, rest] = split(options);
    return context.compileFile(path, rest);
  });
}

export function compileFileSync(path: string | URL, options?: CompileOnOptions): Module {
  const [context, rest] = split(options);
  return context.compileFileSync(path, rest);
}

/** Loads ready PTX or a cubin, which needs no NVRTC. */
export function loadModule(image: Image, options?: Pick<CompileOnOptions, "context" | "stream">): Module {
  return split(options)[0].loadModule(image);
}
