// Ends the process when a freed handle is taken up again, which otherwise shows much later, if at all.
import { definersOf } from "./internals.js";

const [handle] = definersOf("retain");
const { retain } = handle;
const [watched, freed] = [new WeakSet(), new WeakSet()];

function watch(prototype) {
  const { free } = prototype;
  watched.add(prototype);
  prototype.free = function () {
    const done = free.call(this);
    if (done) freed.add(this);
    return done;
  };
}

handle.retain = function () {
  if (!watched.has(Object.getPrototypeOf(this))) watch(Object.getPrototypeOf(this));
  if (freed.has(this)) {
    console.trace(`A ${this.constructor.name} was retained after it was freed.`);
    process.exit(1);
  }
  return retain.call(this);
};
