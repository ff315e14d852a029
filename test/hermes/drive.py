"""Calls the installed plugin as Hermes would. Takes steps as JSON, and prints what came of each."""

import json
import os
import sys
import threading
import time

from plugins.memory import load_memory_provider

provider = load_memory_provider("waymark")
warnings = []
results = []
for method, args, keywords in json.load(sys.stdin):
    if method == "initialize":
        keywords["warning_callback"] = warnings.append
    began = time.monotonic()
    value = getattr(provider, method)(*args, **keywords)
    results.append({"value": value, "seconds": time.monotonic() - began})

try:
    has_zombie = os.waitpid(-1, os.WNOHANG)[0] != 0
except ChildProcessError:
    has_zombie = False
threads = sum(not thread.daemon for thread in threading.enumerate()) - 1
json.dump({"results": results, "warnings": warnings, "leftovers": threads + has_zombie}, sys.stdout)
