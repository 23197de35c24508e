// Prints the nanoseconds that importing an entry point adds to a new process.
const start = process.hrtime.bigint();
await import(process.argv[2]);
const elapsed = process.hrtime.bigint() - start;
console.log(String(elapsed));
