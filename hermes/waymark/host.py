"""What the plugin knows of Hermes: who is speaking, where, and how to reach the user."""

import logging
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

#: Surfaces that only the machine's owner can use. The reader of state.db has the same list.
OWNER_PLATFORMS = ("cli", "tui", "desktop", "acp")

#: Hermes calls an agent with no platform "cli", so a chat identity has to rule it out as well.
CHAT_IDENTITY = ("user_id", "user_id_alt", "chat_id", "gateway_session_key")

#: How the turns begin that Hermes writes in the user's role.
MACHINE_PREFIXES = (
    "[ASYNC DELEGATION",
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY]:",
    "[Continuing toward",
    "[IMPORTANT:",
    "[System note:",
    "[System:",
    "[Your active task list",
)

logger = logging.getLogger(__name__)


def is_owner(agent: Mapping[str, Any]) -> bool:
    """Judges by the keywords of `initialize`. An unknown caller is not the owner."""
    # `hermes chat --source` is how other programs drive the CLI, and is what state.db records.
    source = os.environ.get("HERMES_SESSION_SOURCE", "").strip() or agent.get("platform")
    return (
        agent.get("platform") in OWNER_PLATFORMS
        and source in OWNER_PLATFORMS
        and agent.get("agent_context", "primary") == "primary"
        and not any(agent.get(name) for name in CHAT_IDENTITY)
    )


def is_speech(text: object) -> bool:
    return isinstance(text, str) and bool(text.strip()) and not text.lstrip().startswith(MACHINE_PREFIXES)


def working_directory() -> str | None:
    """Call this on the turn's own thread: Hermes keeps a session's folder in a context variable."""
    with suppress(ImportError, OSError):
        from agent.runtime_cwd import resolve_agent_cwd

        return str(resolve_agent_cwd().absolute())
    with suppress(OSError):
        return str(Path.cwd())
    return None


def tell_user(message: str, callback: Callable[[str], object] | None) -> None:
    message = "".join(char if char.isprintable() else " " for char in message)
    logger.info("%s", message)
    # Under -Q and -z Hermes drops what the callback is given, and -z redirects sys.stderr too.
    muted = getattr(getattr(callback, "__self__", None), "suppress_status_output", False)
    with suppress(OSError, ValueError):
        if callback and not muted:
            callback(message)
        elif sys.__stderr__:
            print(message, file=sys.__stderr__, flush=True)
