import fc from "fast-check";
import { expect, test } from "vitest";
import { CompileError, parseLog } from "../dist/compiler/compile-error.js";

const log = `C:\\my files (old)\\a.cu(1): warning #177-D: variable "y" was declared but never referenced
  int y;
      ^

Remark: The warnings can be suppressed with "-diag-suppress <warning-number>"

b.cuh(12): error: expression must have class type
    x.foo();
    ^
          detected during instantiation of "void f(T) [with T=int]" at line 3

b.cuh(14): catastrophic error: cannot open source file "nope.h"
/src/c.cu:7:3: error: 'z' was not declared in this scope
    7 |   z = 1;
      |   ^
ptxas application ptx input, line 21; error   : Not a name of any known instruction: 'foo'
ptxas fatal   : Ptx assembly aborted due to errors
nvrtc: error: unrecognized option --bad found

2 errors detected in the compilation of "a.cu".`;

test("each kind of message is read", () => {
  const diagnostics = parseLog(log);
  expect(diagnostics.map(({ file, line, severity }) => [file, line, severity])).toEqual([
    ["C:\\my files (old)\\a.cu", 1, "warning"],
    ["b.cuh", 12, "error"],
    ["b.cuh", 14, "error"],
    ["/src/c.cu", 7, "error"],
    ...Array(3).fill([undefined, undefined, "error"]),
  ]);
  expect(diagnostics[1].message).toMatch(/^expression must have class type\n {2}detected during instantiation/);
  expect([diagnostics[1].excerpt, diagnostics[3].excerpt]).toEqual(["  x.foo();\n  ^", "  z = 1;\n  ^"]);
  expect(parseLog(log.replaceAll("\n", "\r\n"))).toEqual(diagnostics);
});

test("the error's message shows the first errors and counts the rest", () => {
  const error = new CompileError("a.cu", log);
  expect(error.message).toMatch(/^Could not compile a.cu:\nb.cuh:12: error: expression must/);
  expect(error.message).toMatch(/\.\.\. and 1 more/);
  expect(error.stack).toMatch(/^CompileError: /);
  expect(error.log).toBe(log);
  expect(new CompileError("a.cu", "out of luck").message).toBe("Could not compile a.cu:\nout of luck");
});

test("a damaged log still gives an error with sound diagnostics", () => {
  const edits = fc.array(
    fc.tuple(fc.nat(log.length), fc.nat(60), fc.string({ unit: fc.constantFrom(..."():^ \n|9\0é") })),
  );
  const sound = fc.property(edits, (changes) => {
    const damaged = changes.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), log);
    return new CompileError("a.cu", damaged).diagnostics.every(
      ({ file, line, message }) =>
        damaged.includes(message.split("\n")[0]) && (file === undefined ? line === undefined : Number(line) >= 0),
    );
  });
  fc.assert(sound, { seed: 1, numRuns: 2000 });
});

test("very long lines are passed over", () => {
  expect(parseLog(["(1", ":1", " ", "~", "1"].map((piece) => `x${piece.repeat(200_000)}`).join("\n"))).toEqual([]);
});
