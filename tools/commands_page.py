"""docs/commands.md, from each command's help."""

import argparse
import importlib
from collections import Counter
from types import ModuleType

from agentdiet.cli.main import COMMANDS

_INTRODUCTION = """\
# Commands

`agentdiet COMMAND --help` prints the same text. Without a command, agentdiet runs `report`.
`agentdiet --fix` stands for `fix`, and `agentdiet --list-models` for `models`. Defaults are in
parentheses.
"""
_SHARED_BY = 3  # a flag of so many commands is described once


def page() -> str:
    modules = {
        name: importlib.import_module(f"agentdiet.cli.{name.replace('-', '_')}")
        for name in COMMANDS
    }
    arguments = {name: _arguments(module) for name, module in modules.items()}
    counts = Counter(each for found in arguments.values() for each in found)
    shared = [each for each, count in counts.items() if count >= _SHARED_BY and "--" in each[0]]
    sections = [
        _section(name, module.__doc__ or "", arguments[name], shared)
        for name, module in modules.items()
    ]
    return "\n".join([_INTRODUCTION, *sections, "## Shared flags\n", _table(shared)])


def _arguments(module: ModuleType) -> list[tuple[str, str]]:
    """Each argument as it is typed, with its help."""
    parser = argparse.ArgumentParser(add_help=False)
    if hasattr(module, "add_arguments"):
        module.add_arguments(parser)
    shown = (action for action in parser._actions if action.help != argparse.SUPPRESS)
    return [(_typed(action), _meaning(action)) for action in shown]


def _meaning(action: argparse.Action) -> str:
    choices = ", ".join(f"`{choice}`" for choice in action.choices or ())
    parts = ((action.help or "") % vars(action), choices and f"one of {choices}")
    return "; ".join(filter(None, parts)) or "see above"


def _typed(action: argparse.Action) -> str:
    value = str(action.metavar or action.dest.upper())
    forms = [flag if action.nargs == 0 else f"{flag} {value}" for flag in action.option_strings]
    return ", ".join(f"`{form}`" for form in forms or [value])


def _section(
    name: str, doc: str, arguments: list[tuple[str, str]], shared: list[tuple[str, str]]
) -> str:
    text, _, example = doc.strip().partition("Example: ")
    parts = [f"## {name}\n", f"{text.strip()}\n", f"```sh\n{example}\n```\n"]
    if own := [each for each in arguments if each not in shared]:
        parts.append(_table(own))
    if flags := [each[0].split()[0].strip("`,") for each in arguments if each in shared]:
        parts.append(f"[Shared flags](#shared-flags): `{'`, `'.join(flags)}`.\n")
    return "\n".join(parts)


def _table(arguments: list[tuple[str, str]]) -> str:
    rows = (" | ".join(cell.replace("|", r"\|") for cell in each) for each in arguments)
    return "| Argument | Meaning |\n|---|---|\n" + "".join(f"| {row} |\n" for row in rows)
