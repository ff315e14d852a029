/** Leaves a one-turn Claude Code session on the machine. */
export function writeClaudeSession(machine, content, folder = ".claude") {
  const line = {
    type: "user",
    uuid: "u1",
    sessionId: "first",
    cwd: "/src/shop",
    timestamp: "2026-03-01T09:30:00.000Z",
    message: { role: "user", content },
  };
  machine.write(`${folder}/projects/-src-shop/first.jsonl`, `${JSON.stringify(line)}\n`);
}
