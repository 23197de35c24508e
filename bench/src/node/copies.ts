// Copies. Between requests, the host arrays hold the pattern of kernels.cu.
import { readFileSync } from "node:fs";
import { DeviceBuffer, PinnedBuffer } from "cuda-memory";
import { cuMemcpyDtoH, cuMemcpyHtoD, cuStreamSynchronize } from "cuda-sys/driver";
import type { Request } from "../peer.js";
import { expectResult } from "./protocol.js";
import { nanoseconds } from "./timing.js";
import { kernels, mostBytes, stream, type Work } from "./work.js";

type Device = DeviceBuffer<"f32">;
type Loop<Host> = (device: Device, host: Host, count: number) => unknown;

const writePattern = kernels.kernel("write_pattern", ["u32*", "u32"]);
const countWrong = kernels.kernel("count_wrong", ["const u32*", "u32", "u32*"]);
const MULTIPLIER = 2654435761 | 0;

function wordsOf(array: Float32Array): Int32Array {
  return new Int32Array(array.buffer, array.byteOffset, array.length);
}

function fillWithPattern(array: Float32Array): Float32Array {
  const words = wordsOf(array);
  for (let i = 0; i < words.length; i++) words[i] = Math.imul(i + 1, MULTIPLIER);
  return array;
}

function differsFromPattern(words: Int32Array): boolean {
  for (let i = 0; i < words.length; i++) if (words[i] !== Math.imul(i + 1, MULTIPLIER)) return true;
  return false;
}

function expectPattern(array: Float32Array): void {
  expectResult(!differsFromPattern(wordsOf(array)), "the downloaded bytes differ");
}

const wholeHost = fillWithPattern(new Float32Array(mostBytes / 4));
const wholeDevice = DeviceBuffer.allocUnsafe("f32", mostBytes / 4);
const wrong = DeviceBuffer.alloc("u32", 1);
let pinnedBuffer: PinnedBuffer<"f32"> | undefined;

function ordinary({ bytes }: Request): Float32Array {
  return wholeHost.subarray(0, bytes / 4);
}

function pinned({ bytes }: Request): PinnedBuffer<"f32"> {
  if (pinnedBuffer?.byteLength === bytes) return pinnedBuffer;
  pinnedBuffer?.dispose();
  pinnedBuffer = PinnedBuffer.allocUnsafe("f32", bytes / 4);
  fillWithPattern(pinnedBuffer.viewSync());
  return pinnedBuffer;
}

function shapeOver({ length }: Device): { grid: number; block: number } {
  return { grid: Math.ceil(length / 65536), block: 256 };
}

function deviceWithPattern(bytes: number): Device {
  const device = wholeDevice.subarray(0, bytes / 4);
  writePattern.launch(shapeOver(device), device.reinterpret("u32"), device.length);
  stream.synchronize();
  return device;
}

type Host = Float32Array | PinnedBuffer<"f32">;
/** `nanoseconds`, or something else that runs a loop and gives a figure for it. */
type Meter<T> = (count: number, loop: () => unknown) => Promise<T>;

async function upload<H extends Host, T>({ bytes, count }: Request, host: H, loop: Loop<H>, meter: Meter<T>) {
  const device = wholeDevice.subarray(0, bytes / 4).fill(0);
  stream.synchronize();
  const figure = await meter(count, () => loop(device, host, count));
  countWrong.launch(shapeOver(device), device.reinterpret("u32"), device.length, wrong.fill(0));
  expectResult(wrong.toArraySync()[0] === 0, "the uploaded bytes differ");
  return figure;
}

async function download<H extends Host, T>({ bytes, count, mode }: Request, host: H, loop: Loop<H>, meter: Meter<T>) {
  const view = () => (host instanceof Float32Array ? host : host.viewSync());
  const device = deviceWithPattern(bytes);
  if (mode === "verify") wordsOf(view()).fill(0);
  const figure = await meter(count, () => loop(device, host, count));
  if (mode === "verify") expectPattern(view());
  return figure;
}

const write: Loop<Host> = async (device, host, count) => {
  for (let i = 0; i < count; i++) await device.write(host);
};

const read: Loop<Host> = async (device, host, count) => {
  for (let i = 0; i < count; i++) await device.read(host);
};

const writeSync: Loop<Host> = (device, host, count) => {
  for (let i = 0; i < count; i++) device.writeSync(host);
};

const readSync: Loop<Host> = (device, host, count) => {
  for (let i = 0; i < count; i++) device.readSync(host);
};

const writeRaw: Loop<Float32Array> = ({ address, byteLength }, host, count) => {
  for (let i = 0; i < count; i++) {
    cuMemcpyHtoD(address, host, byteLength);
    cuStreamSynchronize(null);
  }
};

const readRaw: Loop<Float32Array> = ({ address, byteLength }, host, count) => {
  for (let i = 0; i < count; i++) cuMemcpyDtoH(host, address, byteLength);
};

export function meteredUpload<T>(request: Request, meter: Meter<T>): Promise<T> {
  return upload(request, ordinary(request), write, meter);
}

export function meteredDownload<T>(request: Request, meter: Meter<T>): Promise<T> {
  return download(request, ordinary(request), read, meter);
}

function threadCount(): number {
  return Number(/^Threads:\s*(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"))?.[1]);
}

export const copyWork: Record<string, Work> = {
  upload: (request) => meteredUpload(request, nanoseconds),
  uploadSync: (request) => upload(request, ordinary(request), writeSync, nanoseconds),
  uploadRaw: (request) => upload(request, ordinary(request), writeRaw, nanoseconds),
  download: (request) => meteredDownload(request, nanoseconds),
  downloadSync: (request) => download(request, ordinary(request), readSync, nanoseconds),
  downloadRaw: (request) => download(request, ordinary(request), readRaw, nanoseconds),
  pinnedUpload: (request) => upload(request, pinned(request), write, nanoseconds),
  pinnedDownload: (request) => download(request, pinned(request), read, nanoseconds),

  async toArray({ bytes, mode }) {
    const device = deviceWithPattern(bytes);
    let array: Float32Array = new Float32Array(0);
    const time = await nanoseconds(1, async () => {
      array = await device.toArray();
    });
    expectResult(array.byteLength === bytes, "the array's length differs");
    if (mode === "verify") expectPattern(array);
    return time;
  },

  /** The bytes that this process's first large copies add to its resident memory, and the threads that they add. */
  async staging(request) {
    const device = deviceWithPattern(request.bytes);
    const [resident, threads] = [process.memoryUsage.rss(), threadCount()];
    await read(device, ordinary(request), 1);
    await meteredUpload(request, nanoseconds);
    return { value: process.memoryUsage.rss() - resident, details: { threads: threadCount() - threads } };
  },
};
