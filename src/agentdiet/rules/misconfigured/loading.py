"""The rules that each report one kind of mistake that agents meet while loading."""

from collections.abc import Iterator

from agentdiet.agents.model import ProblemKind
from agentdiet.agents.registry import AGENTS
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules.load_problems import check_for, findings
from agentdiet.rules.rule import LINK, Example, Rule

_API_RULE = ".claude/rules/api.md"
_SCOPED = "---\npaths: api/**\n---\nValidate input.\n"
_SKILL = ".agents/skills/ship/SKILL.md"


def _skills(project: Project) -> Iterator[Finding]:
    for finding in findings(project, ProblemKind.SKILL, unused_too=True):
        folders = {f"{part}/" for part in finding.place.path.split("/")}
        owners = {agent for agent in project.in_use if folders.intersection(AGENTS[agent].markers)}
        is_borrowed = owners and owners.isdisjoint(finding.agents)
        yield finding._replace(severity=Severity.INFO) if is_borrowed else finding


FRONT_MATTER = Rule(
    "misconfigured/front-matter",
    Severity.ERROR,
    "An agent cannot read a file's front matter as it was meant.",
    """
    Finds front matter that does not start on the first line, is never closed or does not parse.
    Each agent is held to what it really accepts: Cursor's is not YAML, so its unquoted globs are
    right.
    """,
    "The agent drops the file, or sends it on every turn with the front matter as plain text.",
    Example({_API_RULE: f"\n{_SCOPED}", "api/a.py": ""}, corrected={_API_RULE: _SCOPED}),
    check_for(ProblemKind.HEADER),
    "Corrects the front matter where its meaning is clear.",
)

HIDDEN_FILE = Rule(
    "misconfigured/hidden-file",
    Severity.ERROR,
    "One instruction file keeps an agent from reading another.",
    """
    Several agents read only the first file that they find from a list of names. A `CLAUDE.md` stops
    Claude Code from reading `AGENTS.md`, even if all it says is "see AGENTS.md". An empty
    `AGENTS.override.md` leaves Codex with no instructions. A symlink, an import or an exact copy
    hides nothing. A full `CLAUDE.md` that does not open by naming `AGENTS.md` may be meant to
    replace it, so that is `info`. So is a full one that points to a very long `AGENTS.md`, and any
    other file that is read in place of one of up to twice its size.

    Of two skills, subagents or Cline rules with one name, only one is loaded. That is a warning,
    unless they are versions of one skill in different agents' folders.
    """,
    "The instructions in the hidden file never reach the agent, and it gives no warning.",
    Example(
        {"AGENTS.md": "Run the tests before you commit.\n", "CLAUDE.md": "See AGENTS.md.\n"},
        corrected={"CLAUDE.md": "@AGENTS.md\n"},
    ),
    check_for(ProblemKind.HIDDEN),
    "Turns a mention of `AGENTS.md` into an import.",
)

IMPORT_SYNTAX = Rule(
    "misconfigured/import-syntax",
    Severity.ERROR,
    "An import of a real file does not take effect.",
    """
    Codex and some other agents have no imports. Gemini CLI takes punctuation after an import as
    part of the path, and neither it nor Claude Code sees an import directly after a bracket, a
    quote or a colon. A line that another agent in use does expand is `info`. So is a word such as
    `@types/node` outside backticks, which Gemini CLI replaces with an error comment.

    An import is also lost if its path has a space, a wildcard, a backslash, a leading slash or one
    `../` too many, or if it follows a code fence that was left open or, for Claude Code, a tag.
    """,
    "The agent gets the file's name, but none of its instructions.",
    Example(
        {"GEMINI.md": "Follow @docs/style.md, always.\n", "docs/style.md": "Use tabs.\n"},
        corrected={"GEMINI.md": "Always follow @docs/style.md\n"},
    ),
    check_for(ProblemKind.IMPORT),
    "Puts a space between the path and the punctuation, or escapes a space in the path.",
)

SCOPE = Rule(
    "misconfigured/scope",
    Severity.ERROR,
    "A rule loads always, or never, against its author's intent.",
    """
    Finds a rule that names its files with another agent's key: Claude Code reads `paths`, Cursor
    `globs` and Copilot `applyTo`. It also finds a required scope that is missing, commas where the
    agent wants a list, and an import in a scoped Claude Code rule, which loads on every turn.
    """,
    "A rule that was written for a few files is paid for on every turn, or never applies.",
    Example(
        {_API_RULE: _SCOPED.replace("paths", "globs"), "api/a.py": ""},
        corrected={_API_RULE: _SCOPED},
    ),
    check_for(ProblemKind.SCOPE),
    "Turns another agent's scope key into this one's.",
)

SETTINGS = Rule(
    "misconfigured/settings",
    Severity.ERROR,
    "An agent cannot use a settings file or an MCP config.",
    """
    Finds a settings file that does not parse, and MCP servers that are under another agent's key
    (`servers` for `mcpServers`) or in a file where this agent does not look for them. It also
    finds Gemini CLI's obsolete `contextFileName` key, if a file is lost through it.

    It finds the hooks that Claude Code drops for their shape, such as a `matcher` that is no string
    or a hook without a `type`. Under `PreToolUse` or `PermissionRequest` that is an error, because
    Claude Code then ignores the whole file, with its permissions.
    """,
    "The agent starts without those servers and settings.",
    Example(
        {".mcp.json": '{"mcpServers": {"docs": {"command": "docs-server"}\n'},
        corrected={".mcp.json": '{"mcpServers": {"docs": {"command": "docs-server"}}}\n'},
    ),
    check_for(ProblemKind.SETTINGS),
)

SKILL = Rule(
    "misconfigured/skill",
    Severity.ERROR,
    "A skill, subagent or command is dropped or misread.",
    """
    Finds a skill whose name or description an agent cannot read, and names the agents that lose it.
    It is `info` when the skill is in one agent's own folder and only other agents lose it.

    It also finds a subagent or command that its agent drops, refuses to start with, or reads
    against its author's intent: a required key that is missing, a header that does not parse, or
    another agent's key or value, such as `allowedTools` for Claude Code or `color: green` for
    OpenCode. Only what the agent was seen to do, or what its vendor's source or docs state, is
    reported. This is not a schema check, so most unknown keys pass.

    The skills, subagents and commands of a Claude Code plugin in the repository are checked in the
    same way. They are not counted in any total, because only those who install the plugin load
    them.
    """,
    """
    An agent cannot use a skill that it does not list. Agents differ in which mistakes they accept,
    so a skill can work in one and be missing in another.
    """,
    Example(
        {_SKILL: "Tag the release.\n"},
        corrected={
            _SKILL: "---\nname: ship\ndescription: Ship a release.\n---\nTag the release.\n"
        },
    ),
    _skills,
    "Quotes a description that would be cut or dropped.",
)

SYMLINK = Rule(
    "misconfigured/symlink",
    Severity.ERROR,
    "A symlink to instructions is broken, or was checked out as text.",
    """
    Finds a symlink that is dangling or loops, and one that was committed as a text file from a
    checkout without symlink support. Codex also skips a `SKILL.md` that is a symlink.
    """,
    "The agent gets nothing, or only the name of the link's target.",
    Example(
        {"CLAUDE.md": "AGENTS.md", "AGENTS.md": "Use tabs.\n"},
        corrected={"CLAUDE.md": f"{LINK}AGENTS.md"},
    ),
    check_for(ProblemKind.LINK),
)

UNREADABLE = Rule(
    "misconfigured/unreadable",
    Severity.ERROR,
    "An instruction file is not UTF-8 text.",
    """
    Finds an instruction file in another encoding than UTF-8. It also reports a binary file, a
    folder in a file's place and a file past agentdiet's size limit, since they cannot be checked.
    """,
    """
    Agents decode these files as UTF-8. A file saved as UTF-16 arrives as noise, and one saved as
    Windows-1252 loses its accented letters.
    """,
    Example(
        {"AGENTS.md/notes.txt": "Use tabs.\n"},
        corrected={"AGENTS.md/notes.txt": None, "AGENTS.md": "Use tabs.\n"},
    ),
    check_for(ProblemKind.UNREADABLE),
)
