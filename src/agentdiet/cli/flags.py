"""Flags that several commands share."""

import argparse

from agentdiet import paths
from agentdiet.findings import SEVERITIES, Severity


def words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def whole_number(text: str) -> int:
    digits = text.replace(",", "").replace("_", "")
    if not (digits.isascii() and digits.isdigit()) or len(digits) > 15:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(digits)


def positive_number(text: str) -> int:
    if not whole_number(text):
        raise argparse.ArgumentTypeError("must be above zero")
    return whole_number(text)


def amount(text: str) -> float:
    try:
        if 0 <= float(text) < 1e9:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not an amount")


def add_list(parser: argparse.ArgumentParser, *names: str, metavar: str, help: str) -> None:
    """A flag that takes words with commas between them, and may be repeated."""
    parser.add_argument(*names, type=words, action="extend", metavar=metavar, help=help)


def add_project(parser: argparse.ArgumentParser) -> None:
    add_list(parser, "--agents", "--tools", metavar="IDS", help="the agents in use, or all")
    parser.add_argument("--config", metavar="FILE", help="use this config, not the repository's")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def add_rules(parser: argparse.ArgumentParser) -> None:
    add_list(parser, "--select", metavar="RULES", help="run only these rules or families")
    add_list(parser, "--ignore", metavar="RULES", help="leave out these rules or families")
    add = parser.add_argument
    add("--max-tokens", type=whole_number, metavar="N", help="the budget for every agent in use")
    add(
        "--section-tokens",
        type=positive_number,
        metavar="N",
        help="the size from which a section is oversized (600)",
    )
    add(
        "--english",
        action="append",
        metavar="FILE=ENGLISH_FILE",
        help="measure a file against its English version",
    )


def add_comparison(parser: argparse.ArgumentParser, with_refs: bool = True) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    if with_refs:
        add("--staged", action="store_true", help="compare the index with HEAD")
        add(
            "--since",
            "--compare",
            metavar="REF",
            help="compare the work tree with where it left REF",
        )
    add("--baseline", metavar="FILE", help="compare with a baseline or a saved --json report")
    parser.add_argument(
        "--no-baseline", action="store_true", help="do not use the repository's baseline"
    )
    parser.add_argument(
        "--max-increase",
        type=whole_number,
        metavar="N",
        help="fail if an agent grows by more than N tokens",
    )


def add_fail_on(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fail-on",
        choices=[*SEVERITIES, "never"],
        default="warning",
        help="the severity from which a finding fails the run (warning)",
    )


def least_shown(args: argparse.Namespace) -> Severity:
    wants_info = args.info or args.select or args.fail_on == "info"
    return Severity.INFO if wants_info else Severity.WARNING


def _folder_below(text: str) -> str:
    folder = paths.join(text.replace("\\", "/"))
    if paths.is_outside(folder):
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder below the repository's root")
    return folder


def add_path_prefix(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--path-prefix",
        type=_folder_below,
        default="",
        metavar="DIR",
        help="put this folder before each path in SARIF, annotations and Markdown",
    )


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help="write the result to a file")
