import { formatBytes } from "./report.js";

const WIDTH = 30;
const CLEAR_LINE = "\r\x1b[K";

/** Progress through a file of several parts: a bar on a terminal, and a line for each tenth in a log. */
export class Progress implements Disposable {
  #tenths = 0;

  constructor(
    private readonly total: number,
    private readonly output: { isTTY?: boolean; write(text: string): unknown },
  ) {}

  update(done: number, parts: number): void {
    if (parts < 2) return;
    const fraction = Math.min(1, done / this.total);
    const text = `${Math.floor(100 * fraction)}%  ${formatBytes(done)} of ${formatBytes(this.total)}`;
    const tenths = Math.floor(10 * fraction);
    const bar = "█".repeat(Math.round(WIDTH * fraction)).padEnd(WIDTH, "░");
    if (this.output.isTTY) this.output.write(`${CLEAR_LINE}${bar} ${text}`);
    else if (tenths > this.#tenths) this.output.write(`Counted ${text}\n`);
    this.#tenths = tenths;
  }

  [Symbol.dispose](): void {
    if (this.output.isTTY) this.output.write(CLEAR_LINE);
  }
}
