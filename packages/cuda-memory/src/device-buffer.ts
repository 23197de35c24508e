import { type AllocateOptions, type DeviceMemory, type ElementType, elementSize } from "cuda-safe";
import { checkInteger } from "cuda-safe/extension";
import { type OptionsFor, type Rows, registerBufferClass, registerPitchedClass } from "./buffer-kind.js";
import { byteCount } from "./element-count.js";
import { zeroed } from "./initial-contents.js";
import { TypedBuffer } from "./typed-buffer.js";

/** What the driver's own pitched allocations use, and enough for any texture. */
const ROW_ALIGNMENT = 512;

/** Typed memory on the GPU. */
export class DeviceBuffer<T extends ElementType = ElementType> extends TypedBuffer<"device", T> {
  static readonly kind = "device";

  /** Zeros in `height` rows of `width` elements, each row padded so that it starts aligned. */
  static allocPitched<T extends ElementType>(
    type: T,
    width: number,
    height: number,
    options?: OptionsFor<"device", AllocateOptions>,
  ): PitchedBuffer<T> {
    const rowBytes = Math.ceil(byteCount("allocPitched: the width", type, width) / ROW_ALIGNMENT) * ROW_ALIGNMENT;
    checkInteger("allocPitched: the height", height, 0, Math.floor(Number.MAX_SAFE_INTEGER / (rowBytes || 1)));
    const memory = zeroed("device", rowBytes * height, options);
    return new PitchedBuffer(memory, type, width, height, rowBytes / elementSize(type));
  }
}

registerBufferClass(DeviceBuffer);

/** A `DeviceBuffer` of padded rows, from `DeviceBuffer.allocPitched`. Its `length` counts the padding too. */
export class PitchedBuffer<T extends ElementType = ElementType> extends DeviceBuffer<T> {
  readonly width: number;
  readonly height: number;
  /** The elements from the start of one row to the start of the next. */
  readonly pitch: number;

  /** @internal */
  constructor(memory: DeviceMemory, type: T, width: number, height: number, pitch: number) {
    super(memory, type);
    this.width = width;
    this.height = height;
    this.pitch = pitch;
  }

  /** The same rows as another type. A last element that is partly padding counts in the `width`. */
  override reinterpret<Other extends ElementType>(type: Other): PitchedBuffer<Other> {
    const { memory } = super.reinterpret(type);
    const scale = elementSize(this.type) / elementSize(type);
    return new PitchedBuffer(memory, type, Math.ceil(this.width * scale), this.height, this.pitch * scale);
  }

  override expect<Expected extends ElementType>(type: Expected): PitchedBuffer<Expected> {
    return super.expect(type) as PitchedBuffer<Expected>;
  }

  /** @internal */
  protected override ticketContents() {
    return { ...super.ticketContents(), details: [this.width, this.height, this.pitch] as Rows };
  }

  /** @internal */
  protected override summary(): object {
    return { width: this.width, height: this.height, pitch: this.pitch, ...super.summary() };
  }
}

registerPitchedClass(PitchedBuffer);
