"""Exact o200k_base token counts, with no network."""

from agentdiet.tokens.counter import count

ENCODING = "o200k_base"

__all__ = ["ENCODING", "count"]
