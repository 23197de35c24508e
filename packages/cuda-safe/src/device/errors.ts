import { enumName } from "cuda-sys";
import { CUresult } from "cuda-sys/driver";
import { LibraryError } from "./library-error.js";

export type CudaErrorCode = keyof typeof CUresult;

const FAULTS: Partial<Record<CudaErrorCode, string>> = {
  CUDA_ERROR_ILLEGAL_ADDRESS: "A kernel touched memory that is not its own; compute-sanitizer can show where.",
  CUDA_ERROR_MISALIGNED_ADDRESS: "A kernel used a misaligned address.",
  CUDA_ERROR_ASSERT: "An assert failed in a kernel.",
  CUDA_ERROR_LAUNCH_FAILED: "A kernel failed.",
  CUDA_ERROR_LAUNCH_TIMEOUT: "A kernel ran for longer than the display's watchdog allows.",
  CUDA_ERROR_HARDWARE_STACK_ERROR: "A kernel overflowed its stack; see the stackSize limit.",
  CUDA_ERROR_ILLEGAL_INSTRUCTION: "A kernel ran an illegal instruction.",
  CUDA_ERROR_INVALID_ADDRESS_SPACE: "A kernel used an address of the wrong space.",
  CUDA_ERROR_INVALID_PC: "A kernel jumped to an invalid address.",
  CUDA_ERROR_TENSOR_MEMORY_LEAK: "A kernel ended without freeing its tensor memory.",
  CUDA_ERROR_ECC_UNCORRECTABLE: "The device's memory has an uncorrectable error.",
  CUDA_ERROR_NVLINK_UNCORRECTABLE: "NVLink had an uncorrectable error.",
  CUDA_ERROR_CONTAINED: "The device had a hardware or peer-access fault.",
  CUDA_ERROR_MPS_CLIENT_TERMINATED: "The MPS server ended this client.",
  CUDA_ERROR_EXTERNAL_DEVICE: "A device outside CUDA reported a fault.",
};

const FIXES: Partial<Record<CudaErrorCode, string>> = {
  CUDA_ERROR_NO_DEVICE: "Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it.",
  CUDA_ERROR_STUB_LIBRARY: "The library that was loaded is the toolkit's stub. Install the NVIDIA driver.",
  CUDA_ERROR_SYSTEM_DRIVER_MISMATCH: "The driver's library and kernel module differ. Restart the machine.",
  CUDA_ERROR_UNSUPPORTED_PTX_VERSION: "The PTX is newer than the driver. Compile to a cubin, or update the driver.",
  CUDA_ERROR_NO_BINARY_FOR_GPU: "The image was built for another architecture. Compile it for this device.",
  CUDA_ERROR_INVALID_IMAGE: "The image is neither PTX nor a cubin.",
  CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: "The block needs too many registers. Use a smaller block.",
  CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE: "All blocks must be resident at once: see kernel.occupancy().",
  CUDA_ERROR_UNSUPPORTED_LIMIT: "This device does not have that limit.",
  CUDA_ERROR_STREAM_CAPTURE_INVALIDATED: "A raw call that a capture does not allow was made during it.",
};

/** A driver call failed. */
export class CudaError extends LibraryError<CudaErrorCode> {
  override name = "CudaError";
  /** Whether every later CUDA call in this process will fail too. */
  readonly sticky: boolean;

  /** `doing` completes "Could not ...". A kernel's fault is reported by whichever `call` comes next. */
  constructor(status: number, call: string, doing: string, detail?: string) {
    const code = (enumName(CUresult, status) ?? "CUDA_ERROR_UNKNOWN") as CudaErrorCode;
    const fault = FAULTS[code];
    const advice = fault
      ? `${fault} CUDA is unusable from here on, even after a reset: the process must restart.`
      : (detail ?? FIXES[code]);
    super({ library: "driver", code, status, call, doing, advice });
    this.sticky = fault !== undefined;
  }
}

/** What the errors of waits and queries say was being done. */
export const WAITING = "wait for the GPU";

/** Something was used after it, or what it was borrowed from, had been disposed. */
export class DisposedError extends Error {
  override name = "DisposedError";
}

/** Throws unless `status`, which the binding `call` returned, is success. */
export function check(status: number, call: { name: string }, doing: string): void {
  if (status !== 0) throw new CudaError(status, call.name, doing);
}

/** Turns the status of a query into whether the work has finished. */
export function checkReady(status: number, call: { name: string }, doing: string): boolean {
  if (status === CUresult.CUDA_ERROR_NOT_READY) return false;
  check(status, call, doing);
  return true;
}

export function isSticky(error: unknown): boolean {
  return error instanceof CudaError && error.sticky;
}
