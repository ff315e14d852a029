import { dialogue } from "../helpers/memory.ts";

export const owner = "Priya owns the billing service.";
export const leave = "Priya is on leave until June.";
export const question = "is the owner of billing around?";
const others = ["Marek is on leave until May.", "The office closes at six.", "We deploy with Ansible."];

/** Two ways to store the same facts. */
export const stores = {
  async memories(memory) {
    for (const text of [owner, leave, ...others]) await memory.remember({ text });
  },
  async turns(memory) {
    for (const [n, text] of [owner, leave, ...others].entries())
      await memory.record({ agent: "x", sessionId: `s${n}`, messages: dialogue(text, "Noted.") });
  },
};
