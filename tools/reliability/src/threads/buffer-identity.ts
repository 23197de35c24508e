import { CUpointer_attribute, cuPointerGetAttribute } from "cuda-sys/driver";

/** The driver's number for the allocation at `address`, which is never used again. Undefined if there is none. */
export function bufferIdentity(address: bigint): bigint | undefined {
  const identity = new BigUint64Array(1);
  const status = cuPointerGetAttribute(identity, CUpointer_attribute.CU_POINTER_ATTRIBUTE_BUFFER_ID, address);
  return status === 0 ? identity[0] : undefined;
}
