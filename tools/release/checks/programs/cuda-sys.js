import * as driver from "cuda-sys/driver";

const context = new BigUint64Array(1);
const address = new BigUint64Array(1);
const back = new Uint8Array(3);
driver.cuInit(0);
driver.cuDevicePrimaryCtxRetain(context, 0);
driver.cuCtxSetCurrent(context[0]);
driver.cuMemAlloc(address, 3);
driver.cuMemcpyHtoD(address[0], Uint8Array.of(1, 2, 3), 3);
driver.cuMemcpyDtoH(back, address[0], 3);
console.log(back.join());
