"""Continue."""

from agentdiet import paths
from agentdiet.agents import headers, servers, skills
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Agent, Role, Scope, ScopedRule, Tier, Trouble
from agentdiet.documents.data import strings
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Damage, Opening

FILES = ("AGENTS.md", "AGENT.md", "CLAUDE.md", "CODEX.md")
SKILLS = skills.Policy(
    (".continue/skills", ".claude/skills"),
    tolerates=Damage.NONE,
    needs_name=True,
    reads_bom=False,
    reads_after_blank=True,
)
_ALWAYS = "This rule is always loaded"


def load(loader: Loader) -> None:
    if found := loader.first(loader.start, FILES):
        loader.send(found[0])
    own = paths.join(loader.start, ".continue")
    for name, document in loader.documents(f"{own}/rules", ".md"):
        _send_rule(loader, name, document)
    skills.list_plainly(loader, SKILLS, [loader.start])
    loader.offer(f"{own}/prompts", ".md", ".prompt")
    for name in loader.files(f"{own}/mcpServers", ".json", ".yaml", ".yml"):
        servers.declare(loader, name)


def _send_rule(loader: Loader, name: str, document: Document) -> None:
    front = document.front
    if fault := headers.fault(document, Damage.NONE, after_blank=True):
        if front.opening is not Opening.ABSENT and front.values.get("alwaysApply") is not True:
            loader.snag(fault.snag(Trouble.HEADER, document, f"{_ALWAYS}, header and all,"))
        loader.send(name, "a rule with no readable header", role=Role.RULE)
        return
    always, patterns = front.values.get("alwaysApply"), strings(front.values.get("globs"))
    scope, tier, why = Scope(), Tier.ALWAYS, "a rule for all files"
    if patterns and always is not True:
        scope, tier, why = (
            headers.anchored("", "globs", patterns),
            Tier.SCOPED,
            "a rule with `globs`",
        )
    elif always is False or front.values.get("invokable") is True:
        tier, why = Tier.ON_DEMAND, "when it is asked for"
    else:
        headers.note_foreign_scope(loader, document, "globs", _ALWAYS, headers.as_list("globs"))
    body = document.whole._replace(start=front.end)
    loader.send(name, why, scope=scope, spans=[body], tier=tier, role=Role.RULE)


AGENT = Agent(
    id="continue",
    title="Continue",
    load=load,
    summary="""
    In the starting folder, the first of `AGENTS.md`, `AGENT.md`, `CLAUDE.md` and `CODEX.md`.
    `.continue/rules/**/*.md` by `alwaysApply` and `globs`. Skills are listed.
    """,
    sources=(
        "https://www.npmjs.com/package/@continuedev/cli",
        "https://www.npmjs.com/package/@continuedev/config-yaml",
    ),
    checked="1.5.47",
    observed=True,
    markers=(".continue/",),
    skill_folders=SKILLS.folders,
    scoped_rule=ScopedRule(".continue/rules/{name}.md", 'globs: "{glob}"'),
)
