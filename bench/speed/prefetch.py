"""Times `context` through the Hermes plugin's own client. Reads prompts as JSON, and prints the timings."""

import importlib
import json
import sys
import time
import types
from pathlib import Path

PAUSE_S = 0.05
TIMEOUT_S = 60.0

# The plugin's __init__ needs Hermes; its client does not.
plugin = types.ModuleType("waymark")
plugin.__path__ = [str(Path(__file__).parents[2] / "hermes" / "waymark")]
sys.modules["waymark"] = plugin
client = importlib.import_module("waymark.client").Client(sys.argv[1])

timings = []
for prompt in json.load(sys.stdin):
    start = time.perf_counter()
    reply = client.call("context", prompt, TIMEOUT_S)
    ms = (time.perf_counter() - start) * 1000
    timings.append({"ms": ms, "spoke": bool(reply["text"]), "degraded": reply["degraded"]})
    # Prompts sent back to back would fall into step with background work.
    time.sleep(PAUSE_S)
json.dump(timings, sys.stdout)
