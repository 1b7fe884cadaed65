from collections.abc import Iterator

from agentdiet.agents.registry import agent_titles
from agentdiet.common import wording
from agentdiet.findings import Finding, Fix, Move, Severity
from agentdiet.project import Project
from agentdiet.rules import excerpts, movable, sections
from agentdiet.rules.rule import Example, Rule
from agentdiet.rules.sections import AlwaysLoadedSection

WHAT = """
Finds an always-loaded section of 200 tokens or more in which every path lies in one folder, where
one file in that folder would serve every agent in use. It must name five such paths, or two if its
heading has the folder's name. A folder that holds most of the code does not count, and neither does
a section that is mostly code or a table.
"""
WHY = """
The section is paid for on every turn, though it matters only when the agent works in that folder.
Most agents can load it just then, from a file in the folder or from a rule with a glob.
"""
FIX = """
With `--move`, moves the section and its subsections there, and leaves the heading and a pointer.
"""
_MAP = (
    "## Map package\n\n"
    "- `packages/map/tiles.ts` must make no network calls, since the offline build imports it.\n"
    "- `packages/map/labels.ts` measures text with the bundled font metrics, not the browser's.\n"
    "- `packages/map/routes.ts` expects longitude before latitude, unlike the other packages.\n"
    "- Every colour in `packages/map/theme.ts` needs both a day value and a night value, and the\n"
    "  legend is built from that list at start-up, so never write a colour's name into it.\n"
    "- Keep the zoom levels in `packages/map/tiles.ts` between 4 and 16, as the charts are.\n"
    "- Add a harbour's label to `packages/map/labels.ts` in both languages, the local one first.\n"
    "- Write distances in `packages/map/routes.ts` in nautical miles, and convert them last.\n"
    "- Check a new colour in `packages/map/theme.ts` against both the sea and the land.\n"
    "- Draw routes before labels, so that no line hides the name of a harbour.\n"
)
_CODE = {
    **{f"packages/map/{name}.ts": "" for name in ("tiles", "labels", "routes", "theme")},
    "packages/tickets/index.ts": "",
}
EXAMPLE = Example(
    {"CLAUDE.md": f"# Ferry\n\nStore every time in UTC.\n\n{_MAP}", **_CODE},
    corrected={
        "CLAUDE.md": "# Ferry\n\nStore every time in UTC.\n",
        "packages/map/CLAUDE.md": _MAP,
    },
)
MIN_TOKENS = 200


def check(project: Project) -> Iterator[Finding]:
    for found, move in project.cached(scopable):
        tokens, label = found.tokens(project), f'"{wording.shortened(found.title, 60)}"'
        yield Finding(
            found.place,
            f"{label} is about {move.folder}/, but adds "
            f"{wording.counted(tokens, 'token')} to every turn of {agent_titles(found.agents)}.",
            f"Load it only for work in {move.folder}/.",
            found.title,
            found.agents,
            Severity.INFO,
            saving=tokens,
            size=tokens,
            fix=Fix(f"Move {label} to {move.folder}/", move=move, command=move.command),
        )


def scopable(project: Project) -> list[tuple[AlwaysLoadedSection, Move]]:
    chosen: list[tuple[AlwaysLoadedSection, Move]] = []
    for found in sections.always_loaded(project, MIN_TOKENS):
        if chosen and chosen[-1][0].holds(found):
            continue
        excerpt = excerpts.of(found.document, found.section)
        move = movable.to_folder(project, excerpt)
        if move and movable.may_change(project, excerpt) and found.tokens(project) >= MIN_TOKENS:
            chosen.append((found, move))
    return chosen


RULE = Rule(
    "scopable-section/folder",
    Severity.INFO,
    "An always-loaded section is about one folder.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
    FIX,
)
