"""Runs one turn of a real agent as a Telegram user: gateway_turn.py MODEL_URL PROMPT."""

import sys

from hermes_state import SessionDB
from run_agent import AIAgent

url, prompt = sys.argv[1:]
agent = AIAgent(
    base_url=url,
    api_key="test",
    model="mock-model",
    platform="telegram",
    user_id="1001",
    chat_id="1001",
    chat_type="dm",
    session_db=SessionDB(),
    quiet_mode=True,
)
assert agent._memory_manager.get_provider("waymark"), "the provider must be loaded for this to prove anything"
agent.shutdown_memory_provider(agent.run_conversation(prompt)["messages"])
