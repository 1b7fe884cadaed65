"""Serve reports, findings, plans and reviews to an agent, over MCP on standard input.

The server only reads. It starts no other server and calls no vendor.

Example: agentdiet mcp
"""

import argparse
import importlib.metadata

from agentdiet.common.errors import UserError


def run(args: argparse.Namespace) -> int:
    require_sdk("`agentdiet mcp`")
    from agentdiet.mcp import server

    server.serve()
    return 0


def require_sdk(what: str) -> None:
    """The MCP SDK is optional, since it is larger than all the rest."""
    try:
        version = importlib.metadata.version("mcp")
    except importlib.metadata.PackageNotFoundError:
        version = ""
    if not version.startswith("2."):
        raise UserError(
            f"{what} needs version 2 of the MCP SDK: install agentdiet with its mcp extra "
            "(in a clone of it, pip install '.[mcp]')"
        )
