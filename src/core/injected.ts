// Keeps a memory from indexing its own echo: recall that was put into a prompt, and its own shell commands.

/** Waymark's own tag, and those in which hosts and other memories wrap what they inject. */
const tagNames = [
  "waymark-recall",
  "memory-context",
  "hook_context",
  "user-prompt-submit-hook",
  "session-start-hook",
  "system-reminder",
  "deja-recall",
  "claude-mem-context",
  "supermemory-context",
  "hindsight_memories",
  "relevant-memories",
];

/** Removes injected blocks, raw or HTML-escaped. */
export const stripInjected = blockStripper(tagNames);

/**
 * Makes a function that removes the blocks with these tag names, in linear time. An unclosed block runs to
 * the end of the text, but only if its tag opens a line and does not begin a sentence.
 */
export function blockStripper(names: readonly string[]): (text: string) => string {
  const tags = new RegExp(
    `(?:<|&(?:amp;)?lt;)(/?)(${names.join("|")})(\\s[^<>]{0,400}?)?(?:>|&(?:amp;)?gt;)`,
    "gi",
  );
  return (text) => {
    const kept: string[] = [];
    const open = new Map<string, { index: number; opensBlock: boolean }>();
    let position = 0;
    let lineIsBlank = true;
    for (const { 0: tag, 1: slash, 2: name = "", 3: attributes, index } of text.matchAll(tags)) {
      const before = text.slice(position, index);
      const line = before.slice(before.lastIndexOf("\n") + 1);
      lineIsBlank = (lineIsBlank || line.length < before.length) && !line.trim();
      kept.push(before);
      position = index + tag.length;
      const key = name.toLowerCase();
      const opener = open.get(key);
      if (slash && opener) {
        kept.length = opener.index;
        for (const [other, { index }] of open) if (index >= opener.index) open.delete(other);
        // The space keeps the words on either side from joining, into another tag least of all.
        if (!opener.opensBlock) kept.push(" ");
        lineIsBlank = opener.opensBlock;
        continue;
      }
      if (!slash && !opener?.opensBlock && !before.endsWith("`")) {
        const beginsSentence = !attributes && /^[ ,]+\S/.test(text.slice(position, position + 4));
        open.set(key, { index: kept.length, opensBlock: lineIsBlank && !beginsSentence });
      }
      kept.push(tag);
      lineIsBlank = false;
    }
    if (position === 0) return text;
    kept.push(text.slice(position));
    const unclosed = [...open.values()].filter((tag) => tag.opensBlock).map((tag) => tag.index);
    return kept.slice(0, Math.min(kept.length, ...unclosed)).join("");
  };
}

const shellTokens =
  /<<-?\s*["']?(\w+)["']?|[;&|(\n`]|"?\$\(|(?:[^\s;&|()`"'<$]|\$(?!\()|"(?!\$\()[^"]*"|'[^']*')+/g;
const launcher =
  /^(?:\w+=.*|-.*|\d+[smh]?|[{!]|sudo|env|time|timeout|nohup|exec|xargs|node|npx|bunx|dlx|if|then|else|do)$/s;
const program = /(?:^|[\\/])waymark(?:\.cmd|\.exe|@[\w.^~-]+|[\\/]dist[\\/]cli[\\/]main\.js)?$/i;

/** Whether a shell command runs Waymark, as opposed to naming it in an argument or a here-document. */
export function runsWaymark(command: string): boolean {
  if (!/waymark/i.test(command)) return false;
  const tokens = new RegExp(shellTokens);
  let atProgram = true;
  let previous = "";
  let heredoc: string | undefined;
  for (let match = tokens.exec(command); match; match = tokens.exec(command)) {
    const [token, delimiter] = match;
    if (delimiter) heredoc = delimiter;
    else if (token === "\n" && heredoc) {
      const end = new RegExp(`^\\t*${heredoc}$`, "gm");
      end.lastIndex = tokens.lastIndex;
      if (!end.test(command)) return false;
      tokens.lastIndex = end.lastIndex;
      heredoc = undefined;
    } else if (/^(?:[;&|(\n`]|"?\$\()$/.test(token)) atProgram = previous !== "\\" || atProgram;
    else if (atProgram) {
      const word = token.replace(/["']/g, "");
      if (!word.includes("=") && program.test(word)) return true;
      atProgram = launcher.test(word) || /^(?:npm|pnpm|yarn)$/.test(word);
    }
    previous = token;
  }
  return false;
}
