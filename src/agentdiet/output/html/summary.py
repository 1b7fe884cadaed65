"""The top of the page: the grade, or why there is none."""

from agentdiet.agents.model import Tier
from agentdiet.agents.registry import AGENTS, agent_titles
from agentdiet.engine.token_usage import GRADES, grade
from agentdiet.output.html import tags
from agentdiet.output.html.model import Caveats
from agentdiet.output.html.tags import Markup, prose, tag
from agentdiet.output.report.report_data import ReportData

_HEADLINE = "The grade goes by this headline: the most that any agent in use is sent."


def render(report: ReportData, name: str, caveats: Caveats) -> Markup:
    instead = _in_place_of_headline(report, caveats)
    letter = "" if instead or report.why_no_grade else grade(report.usage.headline)
    figure, meaning = instead or report.headline
    notes = [tag("p.note.caveat", prose(note)) for note in caveats.notes]
    return tag(
        "header.summary",
        tag(f"p.badge.{letter or 'note'}", tag("small", "Grade" if letter else "No grade"), letter),
        tag("p.note.title", "agentdiet report for ", tag("strong", tags.breakable(name))),
        tag("h1", figure, tag("span", meaning)),
        _scale(letter) if letter else None,
        tag(
            "div.remarks",
            (tag("p.over", prose(gap.message)) for gap in report.outcome.result.gaps),
            tag("p", prose(caveats.why_unknown)) if caveats.unknown_agents else None,
            tag("p.note", _HEADLINE) if letter else None,
            notes,
        ),
        _links(report, caveats),
    )


def is_graded(report: ReportData, caveats: Caveats) -> bool:
    return not (report.why_no_grade or _in_place_of_headline(report, caveats))


def _in_place_of_headline(report: ReportData, caveats: Caveats) -> tuple[str, str] | None:
    if unknown := [agent for agent in AGENTS if agent in caveats.unknown_agents]:
        whose = "any agent" if len(unknown) == len(AGENTS) else agent_titles(unknown)
        return "No total", f" for {whose}"
    project = report.outcome.project
    loads = (x for a in project.counted_agents for x in project.loads(a) if x.tier < Tier.CONFIG)
    if (
        caveats.headline
        or report.why_no_grade
        or any(not project.store[x.path].is_empty for x in loads)
    ):
        return caveats.headline
    return "Nothing to measure", " since no agent in use gets any instructions"


def _scale(reached: str) -> Markup:
    limits = {letter: f"≤ {most:,}" for most, letter in GRADES} | {"F": "more"}
    steps = (
        tag(f"span.{letter}" + ".reached" * (letter == reached), tag("b", letter), f" {limit}")
        for letter, limit in limits.items()
    )
    return tag("div.scale", steps, role="img", aria_label=f"Grade {reached} on a scale from A to F")


def _links(report: ReportData, caveats: Caveats) -> Markup:
    tally = report.findings_tally or "none" * caveats.is_whole(report.outcome.result)
    places = {"findings": f"Findings: {tally}" if tally else "Findings"}
    if len(caveats.unknown_agents) == len(AGENTS):
        places |= {"files": "Files"}
    elif report.usage.files:
        places |= {"agents": "Agents", "readers": "Who reads what"}
    return tag("nav", (tag("a", title, href=f"#{place}") for place, title in places.items()))
