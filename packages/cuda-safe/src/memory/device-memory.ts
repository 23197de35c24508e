import type { CUdeviceptr } from "cuda-sys/driver";
import type { BorrowOptions } from "../ordering/context-handle.js";
import { exportMemory } from "./ipc.js";
import { borrowMemory, Memory } from "./memory.js";

/** Memory on the GPU. */
export class DeviceMemory extends Memory {
  /** Wraps memory that someone else owns and will free. Uses are ordered per wrapper, so make only one. */
  static borrow(address: CUdeviceptr, byteLength: number, options?: BorrowOptions): DeviceMemory {
    return borrowMemory(DeviceMemory, "device", address, byteLength, options);
  }

  override get kind(): "device" {
    return "device";
  }

  /**
   * Bytes with which another process can open this memory by `context.openIpcHandle`. It must have been allocated
   * with `{ pooled: false }`, and must outlive the other process's use. Nothing is ordered between processes.
   */
  ipcHandle(): Uint8Array {
    return exportMemory(this);
  }
}
