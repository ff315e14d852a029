"""Compacts a chat, and asks about a kept turn at once, then about a dropped one and the kept one again."""

import sys
import time

from hermes_state import SessionDB
from run_agent import AIAgent

agent = AIAgent(
    base_url=sys.argv[1],
    api_key="test",
    provider="custom",
    model="mock-model",
    platform="cli",
    quiet_mode=True,
    session_db=SessionDB(),
)
agent.context_compressor.protect_last_n = 4
agent.context_compressor.tail_token_budget = 200


def say(history, *prompts):
    for prompt in prompts:
        history = agent.run_conversation(prompt, conversation_history=history)["messages"]
    return history


padding = [f"topic{n} " + "filler words here " * 150 for n in range(6)]
history = say([], *padding[:2], "The orchard ladder hangs in the barn.", *padding[2:])
history = say(history, "The pottery kiln glaze is tenmoku.")
history, _ = agent._compress_context(history, "", approx_tokens=100000)
history = say(history, "Which pottery kiln glaze?")
# Long enough for the daemon to notice state.db.
time.sleep(6)
say(history, "Where is the orchard ladder?", "Which pottery kiln glaze?")
