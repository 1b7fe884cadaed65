"""The rules that each report one kind of limit that agents meet while loading."""

from collections.abc import Iterator

from agentdiet.agents.model import ProblemKind
from agentdiet.agents.registry import AGENTS
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules.load_problems import check_for, findings
from agentdiet.rules.rule import Example, Rule
from agentdiet.rules.size_limit import large_file

_SKILL = ".claude/skills/ship/SKILL.md"
_SKILLS = {
    f".claude/skills/s{n}/SKILL.md": f"---\nname: s{n}\ndescription: %s\n---\n" for n in range(30)
}
_MARGIN = 5  # skills


def _overflowing(project: Project) -> Iterator[Finding]:
    for finding in findings(project, ProblemKind.LISTING_FULL):
        is_measured = any(AGENTS[agent].observed for agent in finding.agents)
        is_sure = is_measured or finding.size > _MARGIN
        yield finding if is_sure else finding._replace(severity=Severity.INFO)


CUT = Rule(
    "size-limit/cut",
    Severity.ERROR,
    "An agent stops reading a file at a hard limit.",
    """
    Points to the line where an agent stops reading, and says how much is lost. Codex shares 32,768
    bytes among all `AGENTS.md` files from the root down to its starting folder, so a large root
    file also cuts the nested ones. A limit raised in the agent's project settings is honoured.
    """,
    "The agent drops the rest of the text without a warning.",
    Example(
        {"AGENTS.md": "- Keep each function short.\n" * 1300},
        corrected={"AGENTS.md": "- Keep each function short.\n"},
    ),
    check_for(ProblemKind.CUT, unused_too=True),
    sized_in_bytes=True,
)

DESCRIPTION = Rule(
    "size-limit/description",
    Severity.ERROR,
    "A skill's description is longer than an agent lists.",
    "Compares each skill's description with the limit of every agent that lists the skill.",
    """
    The description is all that an agent knows of a skill until it opens it. The part that is cut
    often says when to use the skill. Copilot CLI and Roo Code drop the whole skill.
    """,
    Example(
        {_SKILL: f"---\nname: ship\ndescription: {'Ship it. ' * 200}\n---\n"},
        corrected={_SKILL: "---\nname: ship\ndescription: Ship a release.\n---\n"},
    ),
    check_for(ProblemKind.DESCRIPTION_CUT, unused_too=True),
)

IMPORT_DEPTH = Rule(
    "size-limit/import-depth",
    Severity.ERROR,
    "An import is nested deeper than an agent follows.",
    "Finds a chain of imports that is longer than an agent follows.",
    "A file further down the chain never reaches the agent.",
    Example(
        {
            "CLAUDE.md": "@0.md\n",
            **{f"{n}.md": f"@{n + 1}.md\n" for n in range(5)},
            "5.md": "Hi.\n",
        },
        corrected={"CLAUDE.md": "@0.md\n@3.md\n", "2.md": "Be brief.\n"},
    ),
    check_for(ProblemKind.TOO_DEEP),
)

LONG_FILE = Rule(
    "size-limit/long-file",
    Severity.INFO,
    "A file has more lines than its agent's vendor advises.",
    """
    Anthropic advises at most 200 lines for a `CLAUDE.md` and 500 for a skill, and Cursor advises
    500 for a rule. This rule names the files that are longer, unless `large-file` names them.
    """,
    "Nothing is cut, but a long file costs more each time it loads.",
    Example(
        {"CLAUDE.md": "".join(f"- Rule {n}.\n" for n in range(250))},
        corrected={"CLAUDE.md": "".join(f"- Rule {n}.\n" for n in range(150))},
    ),
    lambda project: findings(project, ProblemKind.LONG, unless=large_file.is_reported),
)


LISTING = Rule(
    "size-limit/listing",
    Severity.WARNING,
    "The skills do not all fit in an agent's listing.",
    """
    Reports when the skills and commands overflow the space that an agent gives to their listing.
    For an agent that was not observed, the size of an entry is an estimate, so up to five too many
    is `info`.
    """,
    """
    Those that do not fit are listed by name alone or not at all, so the model cannot tell when to
    use them.
    """,
    Example(
        {path: text % ("Does it. " * 100) for path, text in _SKILLS.items()},
        corrected={path: text % "Does it." for path, text in _SKILLS.items()},
    ),
    _overflowing,
)
