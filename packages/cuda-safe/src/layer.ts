// `cuda-safe/layer`: the checks and wording that a layer on top of this one needs to behave as it does.
export { promised, refuseInCapture } from "./core/capture.js";
export { checkFunction, checkInteger, checkOptions } from "./values/checks.js";
export { describe } from "./values/describe.js";
export { arrayConstructor, parseElementType } from "./values/element-type.js";
export { valuesOf } from "./values/half.js";
export { recordCopy, recordedHalfType } from "./values/half-arrays.js";
export { scalarError, scalarWriter } from "./values/scalar.js";
