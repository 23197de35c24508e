import { Context } from "../context/context.js";
import { download, memcpy } from "../copy/memcpy.js";

const THREADS = 64;

const SOURCE = `extern "C" __global__ void addIndex(unsigned* values) { values[threadIdx.x] += threadIdx.x; }`;

/** The same kernel, in a version of PTX that every supported driver reads. */
const PTX = `
.version 7.0
.target sm_50
.address_size 64
.visible .entry addIndex(.param .u64 values) {
  .reg .u32 %index, %value;
  .reg .u64 %address;
  ld.param.u64 %address, [values];
  cvta.to.global.u64 %address, %address;
  mov.u32 %index, %tid.x;
  mad.wide.u32 %address, %index, 4, %address;
  ld.global.u32 %value, [%address];
  add.u32 %value, %value, %index;
  st.global.u32 [%address], %value;
  ret;
}
`;

/** Uploads, launches and downloads. Throws unless the result is right. */
export async function runTrialKernel(ordinal: number, from: "source" | "ptx"): Promise<void> {
  using context = Context.open(ordinal);
  using module = from === "source" ? await context.compile(SOURCE, { cache: false }) : context.loadModule(PTX);
  using values = context.alloc(4 * THREADS);
  memcpy(values, new Uint32Array(THREADS).fill(100));
  module.kernel("addIndex", ["u32*"]).launch({ grid: 1, block: THREADS }, values);
  const result = download(values, "u32");
  const wrong = result.findIndex((value, index) => value !== 100 + index);
  if (wrong >= 0) throw new Error(`Element ${wrong} of the result is ${result[wrong]}, not ${100 + wrong}.`);
}
