"""The report's flags that reach beyond the repository. No config file can set any of them."""

import argparse

from agentdiet.cli import flags

_SWITCHES = ("models", "prices", "claude_api", "gemini_api", "translate", "mcp", "include_user")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("models and cost").add_argument
    add(
        "--models",
        "--model",
        type=flags.words,
        action="extend",
        metavar="IDS",
        help="add the cost with these models, which --list-models lists",
    )
    add("--turns", type=flags.positive_number, default=100, metavar="N", help="to price (100)")
    add("--prices", metavar="FILE", help="use this price table, not the built-in one")
    for flag, text in (
        ("--claude-api", "send the always-on text to Anthropic, to be counted"),
        ("--gemini-api", "send the always-on text to Google, to be counted"),
        ("--translate", "with --claude-api, pay to measure other languages against English"),
    ):
        add(flag, action="store_true", help=text)
    add = parser.add_argument_group("beyond the repository's files").add_argument
    add("--mcp", action="store_true", help="run the configured MCP servers and count their tools")
    add("--mcp-timeout", type=_seconds, default=30.0, metavar="SECONDS", help="for each (30)")
    add("--include-user", action="store_true", help="add the files in your home folder")


def any_given(args: argparse.Namespace) -> bool:
    return any(getattr(args, name) for name in _SWITCHES)


def _seconds(text: str) -> float:
    if not flags.amount(text):
        raise argparse.ArgumentTypeError("must be above zero")
    return flags.amount(text)
