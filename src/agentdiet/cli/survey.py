"""Survey many repositories: a row for each, with totals and percentiles.

SOURCE is a folder of clones, or a file with a git address and an optional commit on each line.
If a survey is interrupted, the same command resumes it.

Example: agentdiet survey ~/src --format html --out survey.html
"""

import argparse
import contextlib
import hashlib
import os
import re
import signal
import sys
from collections.abc import Iterator

from agentdiet import __version__
from agentdiet.cli import console, flags, progress, session
from agentdiet.common.errors import UserError
from agentdiet.engine.check import Options, open_project
from agentdiet.repository import cache, disk, memory
from agentdiet.survey import formats, model, runner, sources, summary
from agentdiet.survey.journal import Journal
from agentdiet.survey.model import Survey, SurveyRow
from agentdiet.survey.runner import SurveyPolicy
from agentdiet.survey.sources import Source

_SETTINGS = ("config", "agents", "select", "ignore", "max_tokens")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE")
    add("--format", choices=["text", "json", "csv", "html"], default="text")
    add("--title", default="Survey of agent instruction files", help="the HTML page's title")
    flags.add_out(parser)
    flags.add_project(parser)
    flags.add_selection(parser)
    flags.add_number(parser, "--jobs", "repositories at a time (one for each core)", positive=True)
    text = "give up on a repository after this long (900)"
    add("--timeout", type=flags.positive_number, default=900, metavar="SECONDS", help=text)
    add("--shard", type=_shard, metavar="I/N", help="survey only part I of N")
    add("--merge", action="store_true", help="each SOURCE is the JSON of a survey or of a shard")


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not (found and 0 < int(found[1]) <= int(found[2]) <= model.MAX_SHARDS):
        limit = f"{model.MAX_SHARDS:,}"
        raise argparse.ArgumentTypeError(f"write it like 2/4: from 1 to N, and N at most {limit}")
    return int(found[1]), int(found[2])


def run(args: argparse.Namespace) -> int:
    if args.merge:
        for key in (*_SETTINGS, "shard"):
            if getattr(args, key) is not None:
                raise UserError(f"--merge checks nothing again, so it takes no --{_flag(key)}")
        survey = model.merge(args.sources)
        if survey.missing:
            console.notice(survey.missing)
        return _write(survey, args) or int(bool(survey.missing))
    policy, (number, count) = _policy(args), args.shard or (1, 1)
    wanted = sources.find(args.sources, console.notice)[number - 1 :: count]
    _check_out(args)
    folder = None if args.no_cache else cache.default_folder()
    journal = Journal(folder, wanted, policy, console.notice)
    rows = sorted(_rows(wanted, policy, journal, args), key=lambda row: row.name)
    status = _write(Survey(__version__, _settings(args, policy), rows, [number], count), args)
    journal.remove()
    return status


def _flag(key: str) -> str:
    return key.replace("_", "-")


def _check_out(args: argparse.Namespace) -> None:
    """Now, and not after an hour's work."""
    if not args.out:
        return
    target = os.path.realpath(args.out)
    if target in map(os.path.realpath, args.sources):
        raise UserError(f"--out {args.out}: that is what is being surveyed; choose another path")
    if not os.path.exists(args.out) and not os.path.isdir(os.path.dirname(target)):
        raise UserError(f"cannot write {args.out}: its folder does not exist")


def _policy(args: argparse.Namespace) -> SurveyPolicy:
    overrides = session.overrides(args)
    if not args.config:
        return SurveyPolicy(overrides=overrides)
    config = disk.named_by_user(args.config)
    open_project(memory.snapshot({}), Options(config))  # a mistake in it is reported once
    return SurveyPolicy(config.path, config.content.encode(errors="replace"), overrides)


def _settings(args: argparse.Namespace, policy: SurveyPolicy) -> dict[str, str]:
    """In a form that is the same on every machine, so that shards can be compared."""
    given = {key: value for key in _SETTINGS if (value := getattr(args, key)) is not None}
    if args.config:
        digest = hashlib.sha256(policy.config.replace(b"\r\n", b"\n")).hexdigest()[:8]
        given["config"] = f"{os.path.basename(args.config)} (SHA-256 {digest})"
    return {
        _flag(key): ",".join(sorted(value)) if isinstance(value, list) else str(value)
        for key, value in given.items()
    }


def _rows(
    wanted: list[Source], policy: SurveyPolicy, journal: Journal, args: argparse.Namespace
) -> list[SurveyRow]:
    done = journal.rows()
    if done:
        console.notice(f"resuming after {len(done):,} of {len(wanted):,}; --no-cache starts again")
    left = [source for source in wanted if source.name not in done]
    with (
        _interrupted_by_signals(),
        progress.counting("repositories", len(left)) as advance,
        contextlib.closing(
            runner.rows(left, policy, args.jobs or runner.cores(), args.timeout)
        ) as rows,
    ):
        for row in rows:
            done[row.name] = row
            journal.add(row)
            advance(1)
            if row.error or not sys.stderr.isatty():
                outcome = f": {row.error}" if row.error else ""
                console.notice(f"[{len(done)}/{len(wanted)}] {row.name}{outcome}")
    return list(done.values())


@contextlib.contextmanager
def _interrupted_by_signals() -> Iterator[None]:
    """A cancelled job or a closed terminal must stop the workers too, as Ctrl-C does."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _write(survey: Survey, args: argparse.Namespace) -> int:
    if args.format == "html":
        from agentdiet.survey import page

        console.write(page.render(survey, args.title), args.out)
    elif args.format == "text":
        console.write_tables(formats.tables(survey), args.out)
    else:
        render = formats.as_json if args.format == "json" else formats.as_csv
        console.write(render(survey), args.out)
    if failed := sum(bool(row.error) for row in survey.rows):
        console.notice(f"{summary.repositories(failed)} could not be surveyed")
    return int(bool(failed))
