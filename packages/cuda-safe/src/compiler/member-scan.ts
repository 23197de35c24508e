// C++ cannot list a struct's members, so candidate names are taken from the text. The compiler then says which are
// real (layout-probe.ts). An extra name is harmless, and a missed one leaves that member unchecked.

import { tokenize, withoutComments } from "./source-scan.js";

/** A struct's body, or an alias. */
interface Definition {
  /** The words that stand where a member's name could. */
  members: Set<string>;
  /** Every word in it, any of which may name another definition. */
  words: Set<string>;
  nested: Definition[];
}

/** The definitions that each word may name. */
export type Definitions = Map<string, Definition[]>;

const keywords = new Set(
  (
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class " +
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype " +
    "default defined delete do double dynamic_cast else enum explicit export extern false float for friend goto if " +
    "inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public " +
    "register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch " +
    "template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void " +
    "volatile wchar_t while xor xor_eq"
  ).split(" "),
);

/** Whether a word is an identifier, and neither a keyword nor a reserved name. */
export const isName = (word: string) => /^(?!_[_A-Z])[A-Za-z_]\w*$/.test(word) && !keywords.has(word);

const followsMember = /^([;,[={)]|alignas|__attribute__|__align__)$/;
const definitionOf = (words: string[]): Definition => ({ members: new Set(), words: new Set(words), nested: [] });

/** The words that may name the struct whose body follows `head`. Undefined if it is another kind of block. */
function structNames(head: string[]): string[] | undefined {
  const keyword = head.findLastIndex((word) => word === "struct" || word === "class" || word === "union");
  if (keyword < 0 || head.includes("__global__") || head.includes("__device__")) return undefined;
  const base = head.indexOf(":", keyword);
  return head.slice(keyword + 1, base < 0 ? undefined : base);
}

function scanText(text: string, definitions: Definitions): void {
  const define = (names: string[], definition: Definition) => {
    for (const name of names.filter(isName)) {
      if (!definitions.get(name)?.push(definition)) definitions.set(name, [definition]);
    }
  };
  const tokens = tokenize(withoutComments(text));
  const blocks: (Definition | undefined)[] = [];
  let statement: string[] = [];
  let justClosed: Definition | undefined;
  for (const [i, token] of tokens.entries()) {
    const body = blocks.at(-1);
    if (token !== "{" && token !== "}" && token !== ";") {
      statement.push(token);
      if (!body || !isName(token)) continue;
      body.words.add(token);
      if (followsMember.test(tokens[i + 1])) body.members.add(token);
      continue;
    }
    if (token === "{") {
      const names = structNames(statement);
      const opened = names && definitionOf([]);
      if (opened) define(names, opened);
      if (opened) body?.nested.push(opened);
      blocks.push(opened);
    } else if (token === ";") {
      if (justClosed && !body) define(statement, justClosed);
      else if (statement[0] === "typedef") define(statement.slice(-1), definitionOf(statement));
      else if (statement[0] === "using") define(statement.slice(1, 2), definitionOf(statement));
    }
    justClosed = token === "}" ? blocks.pop() : undefined;
    statement = [];
  }
}

export function scanDefinitions(texts: readonly string[]): Definitions {
  const definitions: Definitions = new Map();
  for (const text of texts) scanText(text, definitions);
  return definitions;
}

/** The compiler tries each name in each struct, at about 40 µs a try. */
const MAX_TRIES = 40_000;

/** The names that the members of `type`, and of the structs in it, may have. None if there are too many to try. */
export function memberNames(type: string, definitions: Definitions): string[] {
  const words = new Set<string>();
  const reached = new Set<Definition>();
  const members = new Set<string>();
  const follow = (word: string) => {
    if (!words.has(word)) for (const definition of definitions.get(word) ?? []) reached.add(definition);
    words.add(word);
  };
  for (const word of type.split(/\W+/)) follow(word);
  let structs = 0;
  for (const definition of reached) {
    for (const name of definition.members) members.add(name);
    if (definition.members.size > 0 && ++structs * members.size > MAX_TRIES) return [];
    for (const inner of definition.nested) reached.add(inner);
    for (const word of definition.words) follow(word);
  }
  return [...members];
}
