"""Serve reports, findings, plans and reviews to an agent, over MCP on standard input.

The server only reads. It starts no other server and calls no vendor.

Example: agentdiet mcp
"""

import argparse

from agentdiet.cli import mcp_extra


def run(args: argparse.Namespace) -> int:
    mcp_extra.require("`agentdiet mcp`")
    from agentdiet.mcp import server

    server.serve()
    return 0
