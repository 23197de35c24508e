// Arrays on their way to another thread. A ticket is for the array's whole memory, and keeps its layout.

import type { OpenOptions, Ticket, WaitOptions } from "cuda-memory";
import { openMemory, shareMemory, transferMemory } from "cuda-safe/extension";
import type { Stored } from "../formula/node.js";
import type { DataType } from "../types/data-type.js";
import type { Shape } from "../types/shape.js";
import { arrayIn, refresh, type StoredArray } from "./evaluate.js";
import { expectMark } from "./marks.js";
import { placeIn } from "./site.js";

interface TensorLabel<T extends DataType> {
  readonly class: "Tensor";
  readonly type: T;
  readonly shape: Shape;
}

/** What a tensor's `share()` and `transfer()` give: plain data, which `Tensor.open` takes on any thread. */
export interface TensorTicket<T extends DataType = DataType> extends TensorLabel<T>, Pick<Ticket, "id"> {}

type Details = Omit<Stored, "memory">;

function contentsOf<T extends DataType>({ type, shape, detail: { strides, offset, misalignment } }: StoredArray) {
  const label: TensorLabel<T> = { class: "Tensor", type: type as T, shape: [...shape] };
  return { label, details: { strides, offset, misalignment } satisfies Details };
}

export function shareArray<T extends DataType>(array: StoredArray, options?: WaitOptions): Promise<TensorTicket<T>> {
  return shareMemory(array.detail.memory, contentsOf<T>(array), options);
}

export function transferArray<T extends DataType>(array: StoredArray, options?: WaitOptions): Promise<TensorTicket<T>> {
  return transferMemory(array.detail.memory, contentsOf<T>(array), options);
}

/** The caller owns the result's memory. */
export function openArray(ticket: TensorTicket, options: OpenOptions | undefined): StoredArray {
  const { memory, label, details } = openMemory<TensorLabel<DataType>, Details>("Tensor", ticket, options);
  const { context, stream } = memory;
  expectMark(memory);
  const place = placeIn(context, stream === context.stream ? undefined : stream);
  return refresh(arrayIn(memory, label.type, label.shape, place, details.misalignment), label.shape, details);
}
