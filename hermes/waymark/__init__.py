"""Waymark as a Hermes MemoryProvider. Hermes finds the plugin by that word in this file."""

from typing import Any

from .provider import WaymarkProvider


def register(ctx: Any) -> None:
    """Runs for every agent, and for setup, status and backup, so it starts nothing."""
    ctx.register_memory_provider(WaymarkProvider())
