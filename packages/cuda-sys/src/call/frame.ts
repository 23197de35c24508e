// The memory through which arguments and results cross to the addon (native/calls.cc): a result of up to
// 64 bytes, then 16 bytes for each argument, which hold its value and, for a pointer, its mode.
//
// No code of the user's may run between writing the first argument and the call, since it could make another call.
// A callback, which runs during one, restores the frame afterwards.

export const resultBytes = 64;
export const frameBytes: number = resultBytes + 32 * 16;
export const frame: ArrayBuffer = new ArrayBuffer(frameBytes);

/** The pointer is the slot's value, points at the slot itself, or points at a typed array passed to the call. */
export const Mode = { Address: 0, Slot: 1, View: 2 } as const;

export const valueAt = (slot: number): number => resultBytes + slot * 16;
