// The libraries that cuda-sys binds. Adding one takes an entry here and a line in cuda-sys's `exports`.

export interface Library {
  name: string;
  /** The first is included. Everything declared in any of them is described, with the types that it uses. */
  headers: string[];
  /** How to find and check it: see `Loading` in cuda-sys, against which the generated table is compiled. */
  loading: { majors: number[]; version: { symbol: string; style: string }; [key: string]: unknown };
  /** C++ text to put before the header, for one that declares some of its C functions to C++ only. */
  cppPrelude?: string;
  /** A header of `PFN_name_v12080` typedefs, which tell when each symbol came. */
  versionHeader?: string;
  /** Versions that no header tells, by a pattern of names. */
  since?: Record<string, number>;
  /** Functions whose first symbol is exported too, as `name_v1`. It must have the same signature. */
  firstVersions?: string[];
  /** Integer typedefs that are handles or device addresses. */
  handles?: string[];
  /** Names of the `void**` parameters and fields that go in. */
  pointerLists?: RegExp;
  /** By function, the `void*` parameter that is a code image. PTX is text, so it also takes a string. */
  images?: Record<string, string>;
  /** Set if a pointer to a scalar is never used after the call returns, so that a copy can stand in for it. */
  copiesOutValues?: true;
  /** The status enum, for a library that the simulator implements. */
  simulatedStatus?: string;
}

const pointerLists = /^(kernelParams|extra|args|data|dptrs|\w*[oO]ptions?Values)$/;

export const libraries: Library[] = [
  {
    name: "driver",
    headers: ["cuda.h"],
    loading: {
      title: "CUDA driver",
      majors: [13, 12],
      backwardCompatible: true,
      linux: "libcuda.so.1",
      windows: "nvcuda.dll",
      version: { symbol: "cuDriverGetVersion", style: "packed" },
    },
    versionHeader: "cudaTypedefs.h",
    firstVersions: ["cuEventElapsedTime"],
    handles: [
      "CUdeviceptr_v2",
      "CUgraphConditionalHandle",
      "CUtexObject_v1",
      "CUsurfObject_v1",
      "CUmemGenericAllocationHandle_v1",
    ],
    pointerLists,
    images: {
      cuModuleLoadData: "image",
      cuModuleLoadDataEx: "image",
      cuLibraryLoadData: "code",
      cuLinkAddData: "data",
    },
    copiesOutValues: true,
    simulatedStatus: "CUresult",
  },
  {
    name: "runtime",
    headers: [
      "cuda_runtime_api.h",
      "driver_types.h",
      "device_types.h",
      "surface_types.h",
      "texture_types.h",
      "library_types.h",
    ],
    loading: {
      title: "CUDA runtime",
      majors: [13],
      linux: "libcudart.so.#",
      windows: "cudart64_#.dll",
      version: { symbol: "cudaRuntimeGetVersion", style: "packed" },
      packages: { conda: "cuda-cudart", pip: { 13: "nvidia-cuda-runtime~=13.0" }, wheelFolder: "cuda_runtime" },
    },
    handles: ["cudaGraphConditionalHandle", "cudaTextureObject_t", "cudaSurfaceObject_t"],
    pointerLists,
    images: { cudaLibraryLoadData: "code" },
    copiesOutValues: true,
    simulatedStatus: "cudaError_t",
  },
  {
    name: "nvrtc",
    headers: ["nvrtc.h"],
    loading: {
      title: "NVRTC",
      majors: [13, 12],
      linux: "libnvrtc.so.#",
      windows: "nvrtc64_#0_0.dll",
      version: { symbol: "nvrtcVersion", style: "pair" },
      companion: "nvrtc-builtins",
      packages: {
        conda: "cuda-nvrtc",
        pip: { 13: "nvidia-cuda-nvrtc~=13.0", 12: "nvidia-cuda-nvrtc-cu12" },
        wheelFolder: "cuda_nvrtc",
      },
    },
    since: { "PCH|FlowCallback": 12080 },
    copiesOutValues: true,
    simulatedStatus: "nvrtcResult",
  },
  {
    name: "cublas",
    headers: ["cublas_v2.h", "cublas_api.h"],
    loading: {
      title: "cuBLAS",
      majors: [13],
      linux: "libcublas.so.#",
      windows: "cublas64_#.dll",
      version: { symbol: "cublasGetProperty", style: "property" },
      companion: "cublasLt",
      packages: { conda: "libcublas", pip: { 13: "nvidia-cublas~=13.0" }, wheelFolder: "cublas" },
    },
    // The 16-bit floats are C++ classes, passed by pointer only: their bits stand in for them.
    cppPrelude: `
      #define __CUDA_FP16_H__
      #define __CUDA_BF16_H__
      typedef unsigned short __half;
      typedef unsigned short __nv_bfloat16;`,
  },
];
