"""Cline."""

from agentdiet.agents import headers, listing, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError
from agentdiet.findings import Severity

SUFFIXES = (".md", ".markdown", ".txt")
NOT_RULES = ("workflows", "skills", "hooks")
SKILLS = skills.SkillPolicy(
    (".cline/skills", ".clinerules/skills", ".agents/skills", ".claude/skills"),
    tolerates=YamlError.NONE,
    needs_header=False,
    needs_description=False,
    reads_after_blank=True,
)


def load(loader: Loader) -> None:
    name = paths.join(loader.start, "AGENTS.md")
    if document := loader.open(name):
        loader.send(name, spans=[document.body])
    folders = [paths.join(loader.start, name) for name in (".cline/rules", ".clinerules")]
    if loader.snapshot.is_file(folders[1]) and (document := loader.open(folders[1])):
        _send_rule(loader, folders[1], document)
    rules: dict[str, tuple[str, Document]] = {}  # by title, of which the first wins
    for folder in folders:
        _add_rules(loader, folder, rules)
    for name, document in rules.values():
        _send_rule(loader, name, document)
    listing.announce_skills(loader, SKILLS, line=lambda entry: f"{entry.title},")
    loader.offer(".clinerules/workflows", ".md")
    servers.declare(loader, ".cline/mcp.json")


def _add_rules(loader: Loader, folder: str, rules: dict[str, tuple[str, Document]]) -> None:
    for name, document in loader.documents(folder, *SUFFIXES, deep=False):
        title = document.front.text("name") or paths.stem(name)
        first, winner = rules.setdefault(title.lower(), (name, document))
        if paths.parent(first) != folder:
            loader.hide(document, by=winner, report=True)
        elif winner is not document:
            skills.note_same_name(loader, document, winner, title, "rule")
    loader.ignore_mdc(folder, "a .mdc file is not a rule")
    for name, _ in loader.strays(folder, *SUFFIXES):
        subfolder, slash, _ = name[len(folder) + 1 :].partition("/")
        if slash and subfolder not in NOT_RULES:
            reason = "subfolders are not searched for rules"
            loader.ignore(name, reason, f"Move it into {folder}.", sure=False)


def _send_rule(loader: Loader, name: str, document: Document) -> None:
    front = document.front
    if front.opening is Opening.FIRST_LINE and (
        cause := headers.why_unreadable(document, YamlError.NONE)
    ):
        loader.drop(ProblemKind.HEADER, document, "This rule is rejected", cause)
    elif front.values.get("disabled") is True or front.values.get("enabled") is False:
        loader.pass_over(document.path, "its front matter switches it off")
    else:
        loader.send_rule(name)
        if headers.patterns(document, "paths"):
            reason = "its CLI ignores `paths`, although its docs describe the key"
            advice = "If only some tasks need the rule, make it a skill."
            span = front.span_of("paths")
            cause = Cause(reason, advice, span, recurs=True, subject="paths")
            loader.note(ProblemKind.SCOPE, document, headers.ALWAYS_LOADED, cause, Severity.INFO)


AGENT = Agent(
    id="cline",
    title="Cline",
    load=load,
    summary="""
    In the starting folder, `AGENTS.md` and `.clinerules` as a file, or the top-level files of
    `.clinerules/` and `.cline/rules/`, even those with `paths`. Of two rules with one
    `name`, only the first is sent. Skills are listed by name.
    """,
    sources=(
        "https://github.com/cline/cline/tree/21cb8d2525bcedf1f4b6890b27a74a14fe7451e4/docs/customization",
    ),
    checked="3.0.76",
    observed=True,
    markers=(".clinerules", ".cline/"),
    skill_folders=SKILLS.folders,
)
