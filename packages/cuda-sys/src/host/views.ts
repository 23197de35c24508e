import { checkAddress, checkCount } from "./argument-checks.js";
import { closeTicket, isWorker, nativeHost, openTicket } from "./completion-queue.js";
import { heapLimit } from "./external-memory.js";
import type { PendingRelease } from "./releases.js";

const { constants } = process.getBuiltinModule("node:buffer");
const isNodeWorker = () => isWorker() && !process.versions.bun && !process.versions.deno;

function create(address: bigint, byteLength: number, releaseId: number, ticket: number): [ArrayBuffer, object] {
  checkAddress("A view's address", address);
  checkCount("A view's byteLength", byteLength);
  if (address === 0n) throw new RangeError("A view's address must not be null.");
  if (byteLength > constants.MAX_LENGTH) {
    throw new RangeError(
      `Cannot view ${byteLength} bytes at once: this runtime allows ${constants.MAX_LENGTH}. View a smaller range.`,
    );
  }
  const created = nativeHost().createView(
    address,
    byteLength,
    releaseId,
    ticket,
    ticket && isNodeWorker() ? heapLimit() : 0,
  );
  if (created) return created;
  throw new Error("This runtime refuses ArrayBuffers over native memory, as Electron does. Copy the data instead.");
}

/** An `ArrayBuffer` over host memory, with no copy. As in C, the memory must outlive every use of it. */
export function arrayBufferAt(address: bigint, byteLength: number): ArrayBuffer {
  return create(address, byteLength, 0, 0)[0];
}

/** An `ArrayBuffer` over host memory, watched so that the memory's owner learns when JavaScript has lost it. */
export class ExternalView {
  readonly #buffer: WeakRef<ArrayBuffer>;
  readonly #state: object;
  readonly #ticket: number;
  readonly #unreachable: () => void;

  /**
   * `unreachable` is called once no buffer reaches the memory any more, in any thread. While one may, `release`
   * does not run at a Worker's end. The view holds its buffer weakly: read `buffer` in the same tick.
   */
  constructor(address: bigint, byteLength: number, release: PendingRelease | undefined, unreachable: () => void) {
    this.#unreachable = () => {
      closeTicket(this.#ticket);
      nativeHost().closeView(this.#state);
      unreachable();
    };
    this.#ticket = openTicket({ deliver: this.#unreachable });
    try {
      const [buffer, state] = create(address, byteLength, release?.id ?? 0, this.#ticket);
      this.#buffer = new WeakRef(buffer);
      this.#state = state;
    } catch (error) {
      closeTicket(this.#ticket);
      throw error;
    }
  }

  /** Undefined once the buffer was collected, revoked or moved to another object. */
  get buffer(): ArrayBuffer | undefined {
    const buffer = this.#buffer.deref();
    return buffer?.byteLength ? buffer : undefined;
  }

  /** Detaches the buffer and calls `unreachable`. If its memory was moved elsewhere, that waits for collection. */
  revoke(): void {
    const buffer = this.#buffer.deref();
    if (buffer && nativeHost().revokeView(buffer, this.#state)) this.#unreachable();
  }
}
