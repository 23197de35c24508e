import { Context } from "./context.js";

/** As `Context.default()`, for any device: it lasts as long as this thread, and disposing it does nothing. */
export function permanentContext(device: number): Context {
  return Context.permanent(device);
}
