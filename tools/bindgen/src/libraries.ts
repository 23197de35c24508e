// The libraries that cuda-sys binds. Adding one takes an entry in libraries/ and a line in cuda-sys's `exports`.
import { core } from "./libraries/core.js";
import { math } from "./libraries/math.js";
import { system } from "./libraries/system.js";
import type { Library } from "./library.js";

export const libraries: Library[] = [...core, ...math, ...system];
