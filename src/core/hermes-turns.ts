// Hermes puts text of its own in the user's role and under answers. A turn reaches Waymark from its plugin and
// from its database, so both are reduced here, to the same words.

const skillPrefix = "[IMPORTANT: The user has invoked the ";

/** Turns that Hermes wrote whole. */
const machineTurn =
  /^\[(?:CONTEXT COMPACTION|CONTEXT SUMMARY\]:|PRIOR CONTEXT|ASYNC DELEGATION|Continuing toward |Your active task list|Session was just handed off|IMPORTANT: (?:Background process|MCP servers|You are running as|Watch patterns))/;

/** Notes put before the user's words, and the count that stands for images in what the plugin is given. */
const leadingNote =
  /^(?:\[(?:System note:|System:|Note: model was just switched|USER INITIATED SKILLS RELOAD).*?\](?=\n|$)|\[\d+ images?\])\s*/s;

const taskList = "\n\n[Your active task list was preserved";

/** Added to an answer after it is saved: edits that failed, and why a turn ended early. */
const footer = /^⚠️ (?:File-mutation verifier: \d+ file|No reply: )/;

/** What the model said. A footer is a paragraph of its own, and the last. */
export function hermesAssistantText(answer: string): string {
  const paragraphs = answer.trim().split("\n\n");
  while (footer.test(paragraphs.at(-1) ?? "")) paragraphs.pop();
  return paragraphs.join("\n\n").trim();
}

/** What the user said in a user-role turn; empty when Hermes wrote all of it. */
export function hermesUserText(turn: string): string {
  let text = turn.trim();
  for (let note = leadingNote.exec(text); note; note = leadingNote.exec(text)) {
    text = text.slice(note[0].length);
  }
  if (text.startsWith(skillPrefix)) return skillInstruction(text);
  return machineTurn.test(text) || text.startsWith("[System: ") ? "" : upTo(text, taskList);
}

/** A `/skill` turn holds the skill's whole text. Hermes gives memory providers only the instruction beside it. */
function skillInstruction(text: string): string {
  if (text.includes(" skill bundle,")) {
    const marker = "\nUser instruction: ";
    const at = text.indexOf(marker);
    return at < 0 ? "" : upTo(text.slice(at + marker.length), "\n\n[Loaded as part of the ");
  }
  // The instruction follows the skill, whose own text may quote the marker.
  const marker = "The user has provided the following instruction alongside the skill invocation: ";
  const at = text.includes("The full skill content is loaded below.]") ? text.lastIndexOf(marker) : -1;
  return at < 0 ? "" : upTo(text.slice(at + marker.length), "\n\n[Runtime note:");
}

function upTo(text: string, marker: string): string {
  const end = text.indexOf(marker);
  return (end < 0 ? text : text.slice(0, end)).trim();
}
