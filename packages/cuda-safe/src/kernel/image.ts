import { describe } from "../values/describe.js";
import { HostBytes } from "../values/host-bytes.js";

/** PTX as text or bytes, or a cubin or fatbin. */
export type Image = string | ArrayBufferView | ArrayBufferLike;

const ELF_MAGIC = 0x464c457f;
const FATBIN_MAGIC = 0xba55ed50;
const NO_BITS = 8;

/** The bytes that an ELF file's own tables say it has. */
function elfLength(view: DataView): number {
  const word = (offset: number) => Number(view.getBigUint64(offset, true));
  const half = (offset: number) => view.getUint16(offset, true);
  let length = Math.max(64, word(32) + half(54) * half(56), word(40) + half(58) * half(60));
  for (let i = 0; i < half(60); i++) {
    const section = word(40) + i * half(58);
    const type = view.getUint32(section + 4, true);
    // Sections of the processor's own types, such as shared memory, may have a size but no bytes.
    if (type !== NO_BITS && type < 0x70000000) length = Math.max(length, word(section + 24) + word(section + 32));
  }
  return length;
}

function isCutShort(bytes: Uint8Array): boolean {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const magic = bytes.length >= 4 ? view.getUint32(0, true) : 0;
  try {
    if (magic === ELF_MAGIC) return elfLength(view) > bytes.length;
    return magic === FATBIN_MAGIC && view.getUint16(6, true) + Number(view.getBigUint64(8, true)) > bytes.length;
  } catch {
    return true;
  }
}

/** @internal A copy of `image` with a NUL after it. The driver takes no length, and reads as far as the image says. */
export function checkImage(image: unknown): Uint8Array {
  const host = HostBytes.find(
    "loadModule",
    typeof image === "string" ? Buffer.from(image.replace(/^\uFEFF/, "")) : image,
  );
  if (!host)
    throw new TypeError(`loadModule: expected PTX or a cubin, as a string or bytes, but got ${describe(image)}.`);
  if (host.byteLength === 0) throw new RangeError("loadModule: the image is empty.");
  const copy = new Uint8Array(host.byteLength + 1).subarray(0, host.byteLength);
  copy.set(host.window("loadModule", 0, host.byteLength));
  if (isCutShort(copy))
    throw new RangeError(`loadModule: the image is cut short or damaged: it has only ${copy.length} bytes.`);
  return copy;
}

/** @internal Only a cubin shows for certain which functions it calls. A fatbin may be compressed. */
export function mayPrint(image: Uint8Array): boolean {
  const bytes = Buffer.from(image.buffer, image.byteOffset, image.byteLength);
  return bytes.length < 4 || bytes.readUInt32LE(0) !== ELF_MAGIC || bytes.includes("vprintf");
}
