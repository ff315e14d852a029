import { linesOf, type Mark } from "./marks.ts";

const modifiers =
  "export|default|declare|async|abstract|public|private|protected|internal|static|final|sealed|open|data|" +
  "local|unsafe|extern|inline|partial|typedef|const|pub(?:\\(\\w+\\))?";
const keywords =
  "function\\*?|class|interface|type|enum|struct|union|trait|impl|object|record|namespace|module|mod|" +
  "defmodule|def|fn|func|fun|sub|proc|const|let|var|val|message|service|protocol|extension";

/** Each captures the symbol that a line at the margin declares. */
const declarations = [
  // A Go receiver or Rust's type parameters may come before the name. In C, `const char *name(` declares no `char`.
  new RegExp(
    `^(?:(?:${modifiers}) )*(?:${keywords})(?:<[^>]*>)? (?:\\([^)]*\\) )?([\\p{L}_$][\\p{L}\\w$.-]*)(?![\\w$.-]| [ *&]*\\w+ ?\\()`,
    "u",
  ),
  /^create (?:or replace )?(?:\w+ )?(?:table|view|index|function|procedure|trigger|type) (?:if not exists )?["`]?([\w.]+)/i,
  // Functions of C and the shell have no keyword.
  /^(?!(?:if|for|while|switch|return|with|else)\b)(?:[\w:<>,]+[ *&]+){1,6}([\w:~]+) ?\([^;]*$/,
  /^([\w-]+) ?\(\) ?\{/,
  /^([A-Za-z_]\w*)(?:: [^=]+)? ?=(?!=)/,
];

/** Comments, decorators and attributes belong to what follows them. */
const preamble = /^(\/\/|\/\*| \*|#|--|@|\[|template\b)/;

/** Top-level declarations, known by starting at the margin, which holds in any language that is laid out as usual. */
export function* codeMarks(text: string): Iterable<Mark> {
  let preambleAt: number | undefined;
  let afterBlank = false;
  for (const { at, line } of linesOf(text)) {
    if (preamble.test(line)) {
      preambleAt ??= at;
      continue;
    }
    if (/^[\p{L}_$]/u.test(line) && !/^(end|else|elif|except|finally|fi|done|esac)\b/.test(line)) {
      const name = symbolOf(line);
      if (name || afterBlank) yield { at: preambleAt ?? at, depth: 1, name };
    }
    preambleAt = undefined;
    afterBlank = !line;
  }
}

function symbolOf(line: string): string | undefined {
  for (const pattern of declarations) {
    const symbol = pattern.exec(line)?.[1];
    if (symbol) return symbol;
  }
  return undefined;
}
