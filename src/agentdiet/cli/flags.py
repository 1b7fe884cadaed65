"""Flags that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from agentdiet.common import paths
from agentdiet.findings import SEVERITIES, Severity


def words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def whole_number(text: str) -> int:
    digits = text.replace(",", "").replace("_", "")
    if not (digits.isascii() and digits.isdigit()) or len(digits) > 15:
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return int(digits)


def positive_number(text: str) -> int:
    if not whole_number(text):
        raise ArgumentTypeError("must be above zero")
    return whole_number(text)


def amount(text: str) -> float:
    try:
        if 0 <= float(text) < 1e9:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not an amount")


def add_list(parser: ArgumentParser, *names: str, metavar: str, help: str) -> None:
    """A flag that takes words with commas between them, and may be repeated."""
    parser.add_argument(*names, type=words, action="extend", metavar=metavar, help=help)


def add_number(parser: ArgumentParser, name: str, help: str, positive: bool = False) -> None:
    kind = positive_number if positive else whole_number
    parser.add_argument(name, type=kind, metavar="N", help=help)


def add_project(parser: ArgumentParser) -> None:
    add_list(parser, "--agents", "--tools", metavar="IDS", help="the agents in use, or all")
    parser.add_argument("--config", metavar="FILE", help="use this config, not the repository's")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def add_selection(parser: ArgumentParser) -> None:
    add_list(parser, "--select", metavar="RULES", help="run only these rules or families")
    add_list(parser, "--ignore", metavar="RULES", help="leave out these rules or families")
    add_number(parser, "--max-tokens", "the budget for every agent in use")


def add_rules(parser: ArgumentParser) -> None:
    """The flags of every command that runs rules, the project's included."""
    add_project(parser)
    add_selection(parser)
    add_number(parser, "--section-tokens", "the size of an oversized section (600)", positive=True)
    text = "measure a file against its English version"
    parser.add_argument("--english", action="append", metavar="FILE=ENGLISH_FILE", help=text)


def add_comparison(parser: ArgumentParser, with_refs: bool = True) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    if with_refs:
        add("--staged", action="store_true", help="compare the index with HEAD")
        add("--since", "--compare", metavar="REF", help="compare with where HEAD branched off REF")
    add("--baseline", metavar="FILE", help="compare with a baseline or a saved --json report")
    parser.add_argument("--no-baseline", action="store_true", help="ignore the baseline file")
    add_number(parser, "--max-increase", "fail if an agent grows by more than N tokens")


def add_fail_on(parser: ArgumentParser) -> None:
    text = "the severity from which a finding fails the run (warning)"
    parser.add_argument("--fail-on", choices=[*SEVERITIES, "never"], default="warning", help=text)


def least_shown(args: Namespace) -> Severity:
    wants_info = args.info or args.select or args.fail_on == "info"
    return Severity.INFO if wants_info else Severity.WARNING


def _folder_below(text: str) -> str:
    folder = paths.join(text.replace("\\", "/"))
    if paths.is_outside(folder):
        raise ArgumentTypeError(f"{text!r} is not a folder below the repository's root")
    return folder


def add_path_prefix(parser: ArgumentParser) -> None:
    text = "put this folder before each path in the formats for CI"
    parser.add_argument("--path-prefix", type=_folder_below, default="", metavar="DIR", help=text)


def add_out(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help="write the result to a file")
