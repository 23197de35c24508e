import { CUpointer_attribute, cuPointerGetAttribute } from "cuda-sys/driver";

/** Whether the driver knows memory at `address`. */
export function isAllocated(address: bigint): boolean {
  const attribute = CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  return cuPointerGetAttribute(new Uint32Array(1), attribute, address) === 0;
}
