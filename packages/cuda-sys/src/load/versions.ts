// Asks a library for its version, and says which versions will do.
import { addon } from "../addon.js";
import { frameBytes, Mode, valueAt } from "../call/frame.js";
import type { Edition, Loading } from "./loading.js";

export const majorOf = (version: number): number => Math.floor(version / 1000);
export const minorOf = (version: number): number => Math.floor((version % 1000) / 10);
export const formatVersion = (version: number): string => `${majorOf(version)}.${minorOf(version)}`;
const pack = (major: number, minor: number) => 1000 * major + 10 * minor;

/** From six or five digits, such as 130001 for 13.0.1. */
const fromDecimal = (code: number) => pack(Math.floor(code / 10000), Math.floor(code / 100) % 100);

/** Before CUDA 13, CUPTI counted its revisions: 19 came with 12.0, 20 to 27 with 12.2 to 12.9, and 28 with its update. */
function fromCuptiRevision(revision: number): number {
  if (revision < 19) return pack(11, 0);
  return pack(12, revision === 19 ? 0 : Math.min(revision - 18, 9));
}

/** The version as CUDA counts, or minus the status if the library refuses to tell. */
export function askVersion(address: bigint, { version: { style }, editions }: Loading): number {
  if (style === "none") return pack(editions[0].major, 0);
  // A frame of its own, since the shared one holds the arguments of the call that caused the load.
  const frame = new Int32Array(frameBytes / 4);
  const [first, second] = [valueAt(0) / 4, valueAt(1) / 4];
  frame[first + 2] = frame[second + 2] = Mode.Slot;
  const call = addon().bind(address, style === "pair" ? "i:pp" : style === "property" ? "i:ip" : "i:p", frame.buffer);
  const ask = (argument: number) => {
    frame[first] = argument;
    call();
    return [frame[first], frame[second]];
  };
  const [code, other] = ask(0);
  const version = {
    packed: () => code,
    pair: () => pack(code, other),
    property: () => pack(other, ask(1)[1]),
    // NCCL had four digits up to 2.8.
    nccl: () => (code < 10000 ? pack(majorOf(code), Math.floor(code / 100) % 10) : fromDecimal(code)),
    cupti: () => (code < 10000 ? fromCuptiRevision(code) : fromDecimal(code)),
  }[style]();
  return frame[0] === 0 ? version : -frame[0];
}

const firstVersion = ({ major, fromMinor = 0 }: Edition) => pack(major, fromMinor);

/** The editions that a version may be of: none if it will not do, and several if its number does not tell. */
export function editionsOf(version: number, { editions, backwardCompatible }: Loading): Edition[] {
  if (backwardCompatible && majorOf(version) > editions[0].major) return [editions[0]];
  const found = editions.find((edition) => edition.major === majorOf(version) && firstVersion(edition) <= version);
  return editions.filter((edition) => found && firstVersion(edition) === firstVersion(found));
}

export function wrongVersion(version: string, { editions, backwardCompatible }: Loading): string {
  const oldest = editions[editions.length - 1];
  if (backwardCompatible) return `it is version ${version}, but major version ${oldest.major} or later is needed`;
  const majors = [...new Set(editions.map(({ major }) => major))].reverse().join(" or ");
  const from = oldest.fromMinor ? ` (${formatVersion(firstVersion(oldest))} or later)` : "";
  return `it is version ${version}, but major version ${majors} is needed${from}, since signatures may differ in others`;
}
