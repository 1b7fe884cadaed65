"""The totals and percentiles of a survey."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from agentdiet.common.wording import counted
from agentdiet.engine.token_usage import GRADES
from agentdiet.survey.model import Survey, SurveyRow

PERCENTILES = {"min": 0, "p10": 10, "p25": 25, "p50": 50, "p75": 75, "p90": 90, "max": 100}
SAVING_NOTE = "The saving is what `agentdiet slim` takes off on its way to the next grade."


class Count(NamedTuple):
    repositories: int
    findings: int


class Summary(NamedTuple):
    repositories: int
    failed: int
    with_instructions: int
    graded: int  # the token figures are about these
    with_problems: int  # errors or warnings
    errors: int
    warnings: int
    info: int
    headline: int
    saving: int
    percentiles: dict[str, dict[str, int]]
    grades: dict[str, int]
    agents: dict[str, int]
    families: dict[str, Count]
    rules: dict[str, Count]


def of(rows: Sequence[SurveyRow]) -> Summary:
    graded = [row for row in rows if row.grade]
    checked = [row for row in rows if row.files]
    grades = Counter(row.grade for row in graded)
    agents = Counter(agent for row in checked for agent in row.agents)
    return Summary(
        repositories=len(rows),
        failed=sum(bool(row.error) for row in rows),
        with_instructions=len(checked),
        graded=len(graded),
        with_problems=sum(bool(row.rules) for row in rows),
        errors=sum(row.errors for row in rows),
        warnings=sum(row.warnings for row in rows),
        info=sum(row.info for row in rows),
        headline=sum(row.headline for row in graded),
        saving=sum(row.saving for row in graded),
        percentiles=_spreads(graded, checked),
        grades={letter: grades[letter] for letter in (*(letter for _, letter in GRADES), "F")},
        agents=dict(sorted(agents.items(), key=lambda item: (-item[1], item[0]))),
        families=_counts(row.families for row in rows),
        rules=_counts(row.rules for row in rows),
    )


def percentiles(values: Iterable[int]) -> dict[str, int]:
    """By nearest rank, so each is the figure of a real repository. Empty if there are none."""
    ranked = sorted(values)
    ranks = {name: math.ceil(share * len(ranked) / 100) for name, share in PERCENTILES.items()}
    return {name: ranked[max(rank, 1) - 1] for name, rank in ranks.items() if ranked}


def _spreads(graded: list[SurveyRow], checked: list[SurveyRow]) -> dict[str, dict[str, int]]:
    return {
        "headline": percentiles(row.headline for row in graded),
        "saving": percentiles(row.saving for row in graded),
        "files": percentiles(row.files for row in checked),
        "problems": percentiles(row.errors + row.warnings for row in checked),
    }


def _counts(found: Iterable[Mapping[str, int]]) -> dict[str, Count]:
    repositories: Counter[str] = Counter()
    findings: Counter[str] = Counter()
    for each in found:
        repositories.update(each.keys())
        findings.update(each)
    names = sorted(findings, key=lambda name: (-repositories[name], -findings[name], name))
    return {name: Count(repositories[name], findings[name]) for name in names}


def repositories(count: int) -> str:
    return f"{count:,} {'repository' if count == 1 else 'repositories'}"


def overview(totals: Summary) -> str:
    failed = f" {totals.failed:,} could not be surveyed." * bool(totals.failed)
    count = repositories(totals.repositories)
    is_all = totals.with_instructions == totals.repositories > 1
    some = "all" if is_all else f"{totals.with_instructions:,}"
    return f"{count}, {some} with instruction files.{failed}"


def tally(totals: Summary) -> str:
    return f"{counted(totals.errors, 'error')} and {counted(totals.warnings, 'warning')}"


def notes(survey: Survey) -> list[str]:
    """How to read the figures."""
    scale = ", ".join(f"{letter} up to {most:,}" for most, letter in GRADES)
    flags = " ".join(f"--{flag} {value}" for flag, value in survey.settings.items())
    return [
        "Tokens are those sent on every turn to the agent in use that gets most, counted with "
        f"o200k_base. Grades go by size: {scale}, F above.",
        SAVING_NOTE,
        "Findings are errors and warnings, including those that a baseline accepts.",
        f"Made by agentdiet {survey.agentdiet}" + f" with `{flags}`" * bool(flags) + ".",
    ]
