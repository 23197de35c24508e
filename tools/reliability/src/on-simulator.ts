// <runtime> on-simulator.js <program> [arguments]: what `node --import cuda-sim/register` does, on any runtime.
import "cuda-sim/register";

await import(`./${process.argv.splice(2, 1)[0]}`);
