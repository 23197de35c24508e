// saxpy with cuda-sys: the C API, call for call. Statuses, lifetimes and argument types are yours to get right.
import assert from "node:assert/strict";
import { enumName } from "cuda-sys";
import * as cu from "cuda-sys/driver";
import * as nvrtc from "cuda-sys/nvrtc";

const check = (status: cu.CUresult) => assert.equal(enumName(cu.CUresult, status), "CUDA_SUCCESS");
const checkNvrtc = (status: nvrtc.nvrtcResult) => assert.equal(enumName(nvrtc.nvrtcResult, status), "NVRTC_SUCCESS");

// An out-parameter is a typed array of one element.
const device = new Int32Array(1);
const [context, program, size, module, kernel, x, y] = Array.from({ length: 7 }, () => new BigUint64Array(1));

check(cu.cuInit(0));
check(cu.cuDeviceGet(device, 0));
check(cu.cuDevicePrimaryCtxRetain(context, device[0]));
check(cu.cuCtxSetCurrent(context[0]));

const [major, minor] = [new Int32Array(1), new Int32Array(1)];
check(cu.cuDeviceGetAttribute(major, cu.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device[0]));
check(cu.cuDeviceGetAttribute(minor, cu.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device[0]));

const source = `
  extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
  }`;
checkNvrtc(nvrtc.nvrtcCreateProgram(program, source, "saxpy.cu", 0, null, null));
checkNvrtc(nvrtc.nvrtcCompileProgram(program[0], 1, [`--gpu-architecture=sm_${major[0]}${minor[0]}`]));
checkNvrtc(nvrtc.nvrtcGetCUBINSize(program[0], size));
const cubin = new Uint8Array(Number(size[0]));
checkNvrtc(nvrtc.nvrtcGetCUBIN(program[0], cubin));
checkNvrtc(nvrtc.nvrtcDestroyProgram(program));
check(cu.cuModuleLoadData(module, cubin));
check(cu.cuModuleGetFunction(kernel, module[0], "saxpy"));

const result = new Float32Array(3);
const bytes = result.byteLength;
check(cu.cuMemAlloc(x, bytes));
check(cu.cuMemAlloc(y, bytes));
check(cu.cuMemcpyHtoD(x[0], Float32Array.of(1, 2, 3), bytes));
check(cu.cuMemsetD8(y[0], 0, bytes));

// As in C, each kernel parameter is passed by a pointer to its value.
const parameters = [Int32Array.of(3), Float32Array.of(2), x, y];
check(cu.cuLaunchKernel(kernel[0], 1, 1, 1, 32, 1, 1, 0, null, parameters, null));
check(cu.cuMemcpyDtoH(result, y[0], bytes));

check(cu.cuMemFree(x[0]));
check(cu.cuMemFree(y[0]));
check(cu.cuModuleUnload(module[0]));
check(cu.cuDevicePrimaryCtxRelease(device[0]));

assert.deepEqual(result, Float32Array.of(2, 4, 6));
console.log("OK:", result);
