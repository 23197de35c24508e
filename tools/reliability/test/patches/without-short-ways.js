// Every launch and copy takes the general way.
import { Usage } from "./internals.js";

Usage.prototype.isClearFor = () => false;
