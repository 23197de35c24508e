import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, type TestContext, test } from "vitest";
import { findBreaks, formatSnapshot } from "../dist/api/snapshot.js";
import { needsTypeScript } from "./needs-typescript.js";

const LIBRARY = `
  interface Options { pooled?: boolean }
  declare class Inner { count: number }
  declare class Base { dispose(): void }
  declare const formats: { u8: 1; f32: 4 };
  /** Some bytes. */
  export declare class Memory extends Base {
    private secret;
    static alloc(size: number, options?: Options): Memory;
    protected inner: Inner;
    fill(value: number): void;
    fill(value: bigint): void;
  }
  export type Format = keyof typeof formats;
  export type Size = number | bigint;
  export declare const Limit: { readonly STACK: 0; readonly HEAP: 2 };
  export declare function trim(): void;
  export {};`;

async function apiOf(text: string, subfolder: string, context: TestContext) {
  needsTypeScript(context);
  const { describeApi } = await import("../dist/api/describe.js");
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "api-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, subfolder));
  const types = join(folder, subfolder, "index.d.ts");
  writeFileSync(types, text);
  return describeApi(folder, [{ specifier: "toy", types }]);
}

describe.for(["dist", "generated"])("the snapshot of code in %s/", (subfolder) => {
  let snapshot: string | undefined;
  async function breaksAfter(before: string, after: string, context: TestContext): Promise<string[]> {
    expect(LIBRARY).toContain(before);
    snapshot ??= formatSnapshot(await apiOf(LIBRARY, subfolder, context));
    return findBreaks(snapshot, await apiOf(LIBRARY.replace(before, after), subfolder, context));
  }

  test.for([
    ["a renamed function", "function trim", "function shrink", "trim was removed"],
    ["a changed parameter", "size: number", "size: bigint", "Memory lost"],
    ["a removed overload", "fill(value: bigint): void;", "", "Memory lost"],
    ["a removed inherited method", "dispose(): void", "", "Base lost"],
    ["an option that became required", "pooled?:", "pooled:", "Options lost"],
    ["a removed member of a derived enum", "u8: 1;", "", "Format lost"],
    ["a narrowed union", "number | bigint", "number", "Size lost"],
    ["a changed constant", "HEAP: 2", "HEAP: 1", "Limit lost"],
  ])("fails on %s", async ([, before, after, message], context) => {
    expect(await breaksAfter(before, after, context)).toEqual([expect.stringContaining(message)]);
  });

  test.for([
    ["a new export", "export {};", "export declare function free(): void; export {};"],
    ["a new method", "private secret;", "clear(): void;"],
    ["a new option", "pooled?: boolean", "pooled?: boolean; zeroed?: boolean"],
    ["a new member of an enum", "u8: 1;", "u8: 1; u16: 2;"],
    ["a new constant", "readonly STACK: 0;", "readonly STACK: 0; readonly FIFO: 1;"],
    ["a changed comment", "Some bytes.", "Other bytes."],
    ["a changed internal class", "count: number", "total: number"],
  ])("passes %s", async ([, before, after], context) => {
    expect(await breaksAfter(before, after, context)).toEqual([]);
  });
});

test("a removed entry point is one break, not one for each of its names", () => {
  expect(findBreaks("[toy/extra]\ntrim\n  function trim(): void\n", new Map())).toEqual([
    "toy/extra: the entry point was removed",
  ]);
});
