"""Picks the command, and turns every way of ending into an exit status."""

import contextlib
import gc
import os
import signal
import sys
from functools import partial

from agentdiet import __version__
from agentdiet.cli import console, shortcuts
from agentdiet.common.errors import UserError

# The help must fit one screen, so only the common commands get a line each.
_SUMMARIES = {
    "report": "show what each agent loads and what that costs (the default)",
    "check": "find problems in the instruction files",
    "review": "have your coding agent check the instructions against the code",
    "fix": "print the safe fixes as a diff, or apply them",
    "slim": "cut what every turn is sent, by a plan for you or your agent",
    "move": "move a section to a doc, a folder, a scoped rule or a skill",
    "unify": "merge CLAUDE.md, .cursorrules and their like into AGENTS.md",
    "diff": "show the text that agents lost or gained since a commit",
    "explain": "describe a rule, or say who loads a file and why",
    "context": "print the text that an agent is sent on its first turn",
    "init": "set up the hook, a CI job, a config and a baseline",
    "baseline": "accept today's findings, so that only new ones count",
}
_GROUPS = {
    "More reports": "survey home models",
    "Run by other tools": "hook agent-hook action lsp mcp",
}
COMMANDS = [*_SUMMARIES, *" ".join(_GROUPS.values()).split()]
_FLAGS_FOR_COMMANDS = {"--fix": "fix", "--list-models": "models"}


def run() -> None:
    console.prepare_streams()
    if sys.argv[1:2] != ["mcp"]:  # the language server picks its own moments to collect
        gc.set_threshold(200_000)  # a short run makes many objects and next to no cycles
    uses_asyncio = not {"lsp", "mcp", "--mcp"}.isdisjoint(sys.argv)  # which handles Ctrl-C itself
    if not uses_asyncio and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        _interrupt_only_once()
    # The thread that reads git's answers must not wait long for its turn.
    sys.setswitchinterval(0.0005)
    status = main(sys.argv[1:])
    has_children = uses_asyncio or sys.argv[1:2] == ["survey"]
    if not (has_children or sys.gettrace() or sys.getprofile()):
        with contextlib.suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(status)  # freeing every object would take a tenth of the run
    sys.exit(status)


def _interrupt_only_once() -> None:
    """A second Ctrl-C would break the clean-up after the first, and show a traceback."""
    waiting = [KeyboardInterrupt]

    def interrupt(*_: object) -> None:
        if waiting:
            raise waiting.pop()

    signal.signal(signal.SIGINT, interrupt)


def main(arguments: list[str]) -> int:
    status = _status(arguments)
    # An agent takes status 2 from its hook as an order to keep working.
    return 1 if status == 2 and arguments[:1] == ["agent-hook"] else status


def _status(arguments: list[str]) -> int:
    try:
        status = 0 if shortcuts.hook_passes(arguments) else _dispatch(arguments)
        sys.stdout.flush()
    except UserError as error:
        console.notice(f"error: {error}")
        return 2
    except KeyboardInterrupt:
        console.notice("interrupted")
        return 130
    except BrokenPipeError:
        # Python flushes again as it exits, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except SystemExit as stop:  # from argparse
        return stop.code if isinstance(stop.code, int) else 2
    return status


def _dispatch(arguments: list[str]) -> int:
    name, rest = _command(arguments)
    started = shortcuts.start_git(name, rest)
    import argparse
    import importlib

    wants_help = not {"-h", "--help"}.isdisjoint(rest)
    if wants_help and not name:
        console.write(_overview())
        return 0
    module = importlib.import_module(f"agentdiet.cli.{name.replace('-', '_') or 'report'}")
    width = None if wants_help else 78  # to find the terminal's, argparse imports much
    parser = argparse.ArgumentParser(
        prog=f"agentdiet {name}".strip(),
        description=module.__doc__,
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=width),
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"agentdiet {__version__}")
    if hasattr(module, "add_arguments"):
        module.add_arguments(parser)
    parser.set_defaults(arguments=arguments, started=started)
    args = parser.parse_intermixed_args(rest)
    if getattr(args, "out", None):
        from agentdiet.cli import out_guard

        out_guard.check(args)
    status: int = module.run(args)
    return status


def _command(arguments: list[str]) -> tuple[str, list[str]]:
    first = arguments[0] if arguments else "."
    if first in COMMANDS:
        return first, arguments[1:]
    for flag, name in _FLAGS_FOR_COMMANDS.items():
        if flag in arguments:
            return name, [argument for argument in arguments if argument != flag]
    if first.isalpha() and not os.path.lexists(first):
        from agentdiet.common import wording

        raise UserError(wording.unknown("command or path", first, COMMANDS))
    return "", arguments


def _overview() -> str:
    lines = ["usage: agentdiet [COMMAND] [PATH] [FLAGS]", "", "Commands:"]
    lines += [f"  {name:<10}{summary}" for name, summary in _SUMMARIES.items()]
    lines += ["", *(f"{title}: {names.replace(' ', ', ')}" for title, names in _GROUPS.items())]
    hint = "`agentdiet COMMAND --help` shows a command's flags and an example."
    return "\n".join([*lines, "", hint, "Without a command, it takes the flags of `report`.", ""])
