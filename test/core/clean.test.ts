import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { cleanBatch, keptChars } from "../../src/core/clean.ts";
import { runsWaymark, stripInjected } from "../../src/core/injected.ts";

const batchOf = (events, agent = "codex") => ({
  session: { agent, sessionId: "s", audience: "owner" },
  from: "start",
  events,
});
const clean = (event, agent) => cleanBatch(batchOf([event], agent)).events[0];
const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;

describe("stripInjected", () => {
  it.each([
    'ask\n<waymark-recall n="2">\nold\n</waymark-recall>',
    "<memory-context>\n[System note: x]\n<waymark-recall>old</waymark-recall>\n</memory-context>\nask",
    "<hook_context>&lt;waymark-recall&gt;old&lt;/waymark-recall&gt;</hook_context>ask",
    "ask &lt;WAYMARK-RECALL n=&quot;2&quot;&gt;old&lt;/waymark-recall&gt;",
    "ask\n<waymark-recall>\nold, and cut off",
    "ask\n<waymark-recall>\nold <waymark-recall> quoted\n</waymark-recall>",
  ])("removes the block in %j", (text) => {
    expect(stripInjected(text).trim()).toBe("ask");
  });

  it.each([
    "Why is <waymark-recall> in my prompt? Keep this.",
    "<memory-context> is the tag that Hermes uses. Keep this.",
    "It goes between `<waymark-recall>` and `</waymark-recall>`. Keep this.",
  ])("spares the mention in %j, even before a real block", (text) => {
    const blocks = "\n<memory-context>\nold\n</memory-context>\n<waymark-recall>\nold\n</waymark-recall>";
    expect(stripInjected(text)).toBe(text);
    expect(stripInjected(text + blocks).trim()).toBe(text);
  });
});

describe("runsWaymark", () => {
  it.each([
    'waymark remember "x"',
    "cd /w && WAYMARK_HOME=/h /usr/bin/waymark recall x | head",
    "npx -y waymark@1.2 status",
    'echo "$(waymark recall x)"',
    "cat <<EOF > a\ntext\nEOF\nwaymark index",
  ])("is true of %j", (command) => expect(runsWaymark(command)).toBe(true));

  it.each([
    "cd waymark && npm test",
    "npm install -g waymark",
    'git commit -m "fix; waymark recall works"',
    "grep -E 'a|waymark' x",
    "DIR=/src/waymark make",
    "cp a \\\n  waymark",
    "cat <<'EOF' > README.md\nwaymark install hermes\nEOF",
  ])("is false of %j", (command) => expect(runsWaymark(command)).toBe(false));
});

describe("cleanBatch", () => {
  it("makes text plain", () => {
    const text = " \x1b[31mred\x1b[0m\r\n\x1b]0;title\x07next\0 \ud800 ";
    expect(clean({ kind: "user", text }).text).toBe("red\nnext \ufffd");
  });

  it("redacts every text field, through colour codes too", () => {
    const coloured = `${token.slice(0, 10)}\x1b[1m${token.slice(10)}`;
    const fields = (...names) => Object.fromEntries(names.map((name) => [name, `see ${coloured}`]));
    const cleaned = cleanBatch({
      session: {
        agent: "a",
        sessionId: "s",
        audience: "owner",
        ...fields("title", "cwd", "gitRemote", "profile"),
      },
      from: "start",
      events: [{ kind: "edit", ...fields("speaker", "text", "command", "path", "replaced", "output") }],
      results: [{ callId: "c", outcome: "failure", ...fields("output") }],
    });

    expect(JSON.stringify(cleaned).match(/see /g)).toHaveLength(11);
    expect(JSON.stringify(cleaned)).not.toContain("a1B2c3");
  });

  it("drops empty speech and Waymark's commands with their results, but not a compaction mark", () => {
    const events = [
      { kind: "user", text: "<waymark-recall>old</waymark-recall>" },
      { kind: "command", command: "waymark recall x", callId: "c" },
      { kind: "summary", text: "" },
    ];
    const cleaned = cleanBatch({
      ...batchOf(events),
      results: [{ callId: "c", outcome: "success", output: "old" }],
    });

    expect(cleaned).toMatchObject({ events: [{ kind: "summary" }], results: [] });
  });

  it("keeps the ends of long output, and more of a failure's", () => {
    const output = `first\n${"a line of output\n".repeat(50_000)}last`;
    const kept = ["success", "failure"].map(
      (outcome) => clean({ kind: "command", command: "x", outcome, output }).output,
    );

    for (const text of kept) expect(text).toMatch(/^first\n.*left out.*\nlast$/s);
    expect(kept[0].length).toBeLessThanOrEqual(keptChars.output);
    expect(kept[1].length).toBeGreaterThan(keptChars.output);
  });

  it("never cuts a secret in half", () => {
    const body = "a1B2c3D4e5F6a1B2c3D4e5F6a1B2c3D4e5F6a1B2c3D4e5F6a1B2c3D4e5F6a1B2\n".repeat(100);
    const key = `-----BEGIN RSA PRIVATE KEY-----\n${body}-----END RSA PRIVATE KEY-----`;
    const filler = (length) => "plain words\n".repeat(3000).slice(0, length);
    const place = fc.oneof(fc.integer({ min: 950, max: 1050 }), fc.nat(6000));
    fc.assert(
      fc.property(fc.constantFrom(token, key), place, (secret, edge) => {
        const output = [filler(edge), secret, filler(30_000), secret, filler(edge)].join("\n");
        expect(clean({ kind: "command", command: "x", output }).output).not.toMatch(/a1B2|e5F6/);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  const skill =
    '[IMPORTANT: The user has invoked the "ship" skill. The full skill content is loaded below.]\n\nsteps';
  it.each([
    [
      `${skill}\n\nThe user has provided the following instruction alongside the skill invocation: to staging\n\n[Runtime note: x]`,
      "to staging",
    ],
    [
      '[IMPORTANT: The user has invoked the "all" skill bundle, x]\nUser instruction: go\n\n[Loaded as part of the bundle]',
      "go",
    ],
    [skill, undefined],
    ["[System note: The session was reset.]\n\nhello", "hello"],
    ["[2 images] what are these?", "what are these?"],
    ["[Continuing toward your standing goal]\nGoal: x", undefined],
    ["[IMPORTANT: never deploy on Fridays]", "[IMPORTANT: never deploy on Fridays]"],
  ])("reduces Hermes's turn %# to the user's words", (text, said) => {
    expect(clean({ kind: "user", text }, "hermes")?.text).toBe(said);
    expect(clean({ kind: "user", text }, "codex").text).toBe(text);
  });

  const pieces = [
    ...[
      "<waymark-recall>",
      "</waymark-recall>",
      "<memory-context>",
      "</memory-context>",
      "<waymark-",
      "recall>",
    ],
    ...[
      "\n",
      "\r",
      " ",
      "`",
      ",",
      "\x1b[",
      "0m",
      "\ud83d",
      "word",
      "password=",
      token,
      "[1 image]",
      "[System: x]",
    ],
    "line\n".repeat(200),
  ];

  it("changes nothing the second time", () => {
    const texts = fc
      .array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" })
      .map((parts) => parts.join(""));
    fc.assert(
      fc.property(texts, (text) => {
        const events = [
          { kind: "user", text, speaker: text },
          { kind: "command", command: "x", output: text },
          { kind: "edit", path: "a", text },
        ];
        const once = cleanBatch(batchOf(events, "hermes"));
        expect(cleanBatch(once)).toEqual(once);
      }),
      { seed: 1, numRuns: 1500 },
    );
  });

  it.each([
    ...pieces.slice(0, -1),
    "<waymark-recall ",
    "\x1b]",
    "[System note: ",
    'waymark"',
    "a<<waymark\n",
  ])("takes linear time on a run of %j", (piece) => {
    const text = `a${piece.repeat(400_000 / piece.length)}b`;
    const started = performance.now();
    cleanBatch(
      batchOf(
        [
          { kind: "user", text: text.slice(1) },
          { kind: "command", command: text },
        ],
        "hermes",
      ),
    );
    expect(performance.now() - started).toBeLessThan(3000);
  });
});
