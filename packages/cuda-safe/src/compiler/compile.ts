import { libraryInfo } from "cuda-sys";
import { checkVersions, chooseArchitecture, type Target } from "./architecture.js";
import { buildProgram, missingHeader } from "./build.js";
import { cacheKey, readCached, writeCached } from "./cache.js";
import { CompileError } from "./compile-error.js";
import { findIncludedFiles, type IncludedFiles, stamp } from "./included-files.js";
import { supportedArchitectures } from "./nvrtc.js";
import { type CompileOptions, parseRequest, type Request } from "./options.js";
import type { Program } from "./program.js";
import { scanSources } from "./source-scan.js";
import { runBlocking, runOffThread, type Steps } from "./steps.js";

export type { Target } from "./architecture.js";
export type { CompileOptions } from "./options.js";
export { type Program, type ProgramGlobal, type ProgramKernel, resolveGlobal, resolveKernel } from "./program.js";

function advice(log: string, toolkit: readonly string[]): string | undefined {
  const header = missingHeader(log);
  if (header === undefined) return undefined;
  const general = `If ${header} is yours, pass its folder in \`includePaths\` or its text in \`headers\`.`;
  return toolkit.length > 0
    ? `${general} CUDA's headers were looked for in ${toolkit.join(", ")}. Host-only headers cannot be used.`
    : `${general} If it is CUDA's: no toolkit headers were found beside NVRTC. Install them (conda: cuda-cudart-dev ` +
        "and cuda-cccl), or set CUDA_HOME to a toolkit.";
}

/** NVRTC reuses a precompiled header whatever became of the headers in it, unless the command line differs. */
function precompiledHeaderGuard({ flags, headers }: Request, { texts, resolved, complete }: IncludedFiles): string[] {
  if (!flags.some((flag) => /^--?(create-|use-)?pch(=|\s|$)/.test(flag))) return [];
  return [`--define-macro=__CUDA_SAFE_HEADERS_${cacheKey(complete ? [headers, texts, resolved] : Math.random())}`];
}

function* compile(source: string, options: CompileOptions | undefined, target: Target): Steps<Program> {
  const request = parseRequest(source, options);
  const nvrtc = libraryInfo("nvrtc");
  const toolkit = nvrtc.includePaths;
  const architecture = request.architecture ?? chooseArchitecture(nvrtc, supportedArchitectures(), target);
  checkVersions(nvrtc, target, architecture);

  const keyOf = ({ texts, resolved, shadows, complete }: IncludedFiles) =>
    request.cache && complete
      ? cacheKey([
          request,
          texts,
          resolved,
          shadows,
          architecture,
          nvrtc.version,
          stamp(nvrtc.path),
          toolkit.map(stamp),
        ])
      : undefined;
  const files = findIncludedFiles(request, toolkit);
  const key = keyOf(files);
  const cached = key && readCached(key);
  if (cached) return cached;

  const folders = (paths: readonly string[]) => paths.map((path) => `--include-path=${path}`);
  const flags = [`--gpu-architecture=${architecture}`, ...folders(request.includePaths), ...request.flags];
  const program = yield* buildProgram(
    {
      ...request,
      headers: [...request.headers, ...files.converted],
      options: [...flags, ...folders(toolkit), ...precompiledHeaderGuard(request, files)],
      expressions: request.kernels,
    },
    scanSources([request.source, ...request.headers.map(([, text]) => text), ...files.texts]),
  );
  if ("failure" in program) throw new CompileError(request.name, program.failure, advice(program.failure, toolkit));
  if (program.image.length <= 1) {
    throw new TypeError(`compile: the flags ${request.flags.join(" ")} give neither a cubin nor PTX to load.`);
  }
  // A header that was edited during the compile may or may not be in the result.
  if (key && key === keyOf(findIncludedFiles(request, toolkit))) yield* writeCached(key, program);
  return program;
}

/** Compiles CUDA C++ on a thread of its own. */
export function compileProgram(source: string, options: CompileOptions | undefined, target: Target): Promise<Program> {
  return runOffThread(compile(source, options, target));
}

export function compileProgramSync(source: string, options: CompileOptions | undefined, target: Target): Program {
  return runBlocking(compile(source, options, target));
}
