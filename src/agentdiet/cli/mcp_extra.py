"""The MCP SDK is optional, since it is larger than all the rest."""

import importlib.metadata

from agentdiet.common.errors import UserError


def require(what: str) -> None:
    try:
        version = importlib.metadata.version("mcp")
    except importlib.metadata.PackageNotFoundError:
        version = ""
    if not version.startswith("2."):
        raise UserError(
            f"{what} needs version 2 of the MCP SDK: install agentdiet with its mcp extra "
            "(in a clone of it, pip install '.[mcp]')"
        )
