"""Run the language server on standard input and output. An editor starts this."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default; some editors pass it")
    # VS Code's client library adds this one too.
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    from agentdiet.lsp import handlers

    return handlers.serve()
