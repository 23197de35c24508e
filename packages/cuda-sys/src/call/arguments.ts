// Each function checks one argument and writes it to its slot in the frame. They are kept small so that V8 inlines
// them, and index typed arrays of this module so that it treats those as constants.
import { type CallbackType, callbackAddress, markPassedToC } from "../host/callbacks.js";
import { checkPointer, checkStruct, type Target } from "../memory/pointer.js";
import { checkFloat, checkHandle, checkInteger, checkWide, rejectInteger } from "../memory/scalars.js";
import { lengthOf, type TypedArray, typedArrayKind } from "../memory/typed-arrays.js";
import { frame, Mode } from "./frame.js";
import { i32Result } from "./results.js";

const integers = new Int32Array(frame);
const words = new BigUint64Array(frame);
const floats = new Float32Array(frame);
const doubles = new Float64Array(frame);

type Put = (slot: number, value: unknown, owner: string, name: string) => void;

/** Returns the typed array to hand to the addon, if the argument is not just an address. */
type PutPointer = (slot: number, value: unknown, target: Target, owner: string, name: string) => TypedArray | undefined;

const narrow =
  (min: number, max: number): Put =>
  (slot, value, owner, name) => {
    integers[16 + slot * 4] = checkInteger(value, min, max, owner, name);
  };

export const i8: Put = narrow(-128, 127);
export const u8: Put = narrow(0, 255);
export const i16: Put = narrow(-32768, 32767);
export const u16: Put = narrow(0, 65535);

export const i32: Put = (slot, value, owner, name) => {
  if (typeof value === "number" && (value | 0) === value) integers[16 + slot * 4] = value;
  else rejectInteger(value, -2147483648, 2147483647, owner, name);
};

export const u32: Put = (slot, value, owner, name) => {
  if (typeof value === "number" && value >>> 0 === value) integers[16 + slot * 4] = value;
  else rejectInteger(value, 0, 4294967295, owner, name);
};

function putSafeInteger(slot: number, value: number): void {
  integers[16 + slot * 4] = value;
  integers[17 + slot * 4] = Math.floor(value / 4294967296);
}

export const i64: Put = (slot, value, owner, name) => {
  if (Number.isSafeInteger(value)) putSafeInteger(slot, value as number);
  else words[8 + slot * 2] = checkWide(value, true, owner, name);
};

export const u64: Put = (slot, value, owner, name) => {
  if (Number.isSafeInteger(value) && (value as number) >= 0) putSafeInteger(slot, value as number);
  else words[8 + slot * 2] = checkWide(value, false, owner, name);
};

export const f32: Put = (slot, value, owner, name) => {
  floats[16 + slot * 4] = checkFloat(value, owner, name);
};

export const f64: Put = (slot, value, owner, name) => {
  doubles[8 + slot * 2] = checkFloat(value, owner, name);
};

export const handle: Put = (slot, value, owner, name) => {
  words[8 + slot * 2] = checkHandle(value, owner, name);
};

export function functionPointer(slot: number, value: unknown, type: CallbackType, owner: string, name: string): void {
  words[8 + slot * 2] = callbackAddress(value, type, owner, name);
}

/** After a call that took a function pointer. Every such function returns a status. */
export function afterFunctionPointer(value: unknown): void {
  if (i32Result() === 0) markPassedToC(value);
}

export const pointer: PutPointer = (slot, value, target, owner, name) => {
  if (typeof value === "bigint" || value === null) {
    handle(slot, value, owner, name);
    integers[18 + slot * 4] = Mode.Address;
    return undefined;
  }
  integers[18 + slot * 4] = Mode.View;
  return checkPointer(value, target, owner, name);
};

export const byValue: PutPointer = (slot, value, target, owner, name) => {
  integers[18 + slot * 4] = Mode.View;
  return checkStruct(value, target, owner, name);
};

// An array of one element is copied through its slot, which is faster than asking Node for its address.
export const out32: PutPointer = (slot, value, target, owner, name) => {
  const kind = typedArrayKind(value);
  if ((kind !== "Int32Array" && kind !== "Uint32Array") || lengthOf(value) !== 1) {
    return pointer(slot, value, target, owner, name);
  }
  integers[16 + slot * 4] = (value as Int32Array)[0];
  integers[18 + slot * 4] = Mode.Slot;
  return value as Int32Array;
};

export const out64: PutPointer = (slot, value, target, owner, name) => {
  if (typedArrayKind(value) !== "BigUint64Array" || lengthOf(value) !== 1) {
    return pointer(slot, value, target, owner, name);
  }
  words[8 + slot * 2] = (value as BigUint64Array)[0];
  integers[18 + slot * 4] = Mode.Slot;
  return value as BigUint64Array;
};

export function copyBack32(slot: number, view: TypedArray | undefined): void {
  if (integers[18 + slot * 4] === Mode.Slot) (view as Int32Array)[0] = integers[16 + slot * 4];
}

export function copyBack64(slot: number, view: TypedArray | undefined): void {
  if (integers[18 + slot * 4] === Mode.Slot) (view as BigUint64Array)[0] = words[8 + slot * 2];
}
