#!/usr/bin/env node
// The repository's own `cuda-doctor`, in a checkout and in an install from git (see prepare.js).
import { existsSync } from "node:fs";

const packages = existsSync(new URL("../packages", import.meta.url)) ? "../packages" : "../dist/node_modules";
await import(`${packages}/cuda-safe/dist/doctor/cuda-doctor.js`);
