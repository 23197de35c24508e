import { type Context, type MemoryLike, PinnedMemory, type Stream } from "cuda-safe";

const SOURCE = `
  __global__ void latch(volatile int* state) {
    for (int turn = 0; state[0] == 0; turn++) {
      if (turn == 100000) { state[1] = 1; return; }
      __nanosleep(100000);
    }
  }`;

export interface Latch extends Disposable {
  /** Holds `stream` until `release`. The operands count as used by the held work. */
  hold(stream: Stream, operands?: { reads?: MemoryLike[]; writes?: MemoryLike[] }): void;
  release(): void;
  /** Whether the kernel gave up after some 10 s, which means that the host was blocked and could not release it. */
  readonly timedOut: boolean;
}

/**
 * A kernel that holds streams until the test lets go, on a GPU and on the simulator alike, so that ordering
 * tests need no sleeps. Make it, and compile everything else, before holding: loading a module waits for the GPU.
 */
export async function createLatch(context: Context): Promise<Latch> {
  const module = await context.compile(SOURCE);
  const memory = context.allocPinned(8);
  const state = await memory.view("i32");
  state.fill(0);
  const release = () => void Atomics.store(state, 0, 1);
  return {
    hold(stream, operands = {}) {
      // A wrapper of its own each time, so that streams held together are not ordered with each other.
      using flag = PinnedMemory.borrow(memory.address, 8, { context });
      module.kernel("latch").launch({ grid: 1, block: 1, stream, ...operands }, flag);
    },
    release,
    get timedOut() {
      return state[1] === 1;
    },
    [Symbol.dispose]() {
      release();
      if (!context.disposed) context.synchronize();
      memory.detachViews();
      memory.dispose();
      module.dispose();
    },
  };
}
