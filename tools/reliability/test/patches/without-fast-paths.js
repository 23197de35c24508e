// Every launch and copy takes the general path.
import { AccessHistory } from "./internals.js";

AccessHistory.prototype.requiresSlowPath = () => true;
