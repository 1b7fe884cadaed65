"""Google Antigravity."""

from agentdiet.agents import headers, imports, listing, servers, sizes, skills
from agentdiet.agents.agent import Agent, ScopedRule
from agentdiet.agents.loader import Documents, Loader, is_note
from agentdiet.agents.model import Cause, ProblemKind, Role, Scope, Tier
from agentdiet.common import limits, paths
from agentdiet.common.text import Span
from agentdiet.documents.data import strings, tables
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError
from agentdiet.documents.markdown import BlockKind
from agentdiet.documents.store import DocumentStore
from agentdiet.findings import Severity

FILES = ("AGENTS.md", "GEMINI.md", ".agents/AGENTS.md", ".agents/GEMINI.md")
HOMES = (".agents", ".agent")
REGISTER = ".agents/rules.json"
TRIGGERS = ("always_on", "glob", "model_decision", "manual")
MAX_FILE_BYTES = 24_000
# Its docs do not say how deep it looks or how strictly it parses, so neither is reported.
SKILLS = skills.SkillPolicy(
    tuple(f"{home}/skills" for home in HOMES),
    deep=True,
    tolerates=YamlError.INVALID,
    reads_after_blank=True,
)
_INCLUDE = r"@\[[^\]\n]{0,200}+\]\(([^)\s]{1,500}+)(?=\))"


def _find_includes(document: Document) -> list[imports.Import]:
    found = imports.at_signs(document, _INCLUDE, BlockKind.FENCE)
    return [one._replace(span=Span(one.span.start, one.span.end + 1)) for one in found]


def _body(document: Document) -> list[Span]:
    return [document.body]


# Its docs do not say how deep includes go.
INCLUDES = imports.Dialect(_find_includes, hops=limits.IMPORT_HOPS, once="per file", sent=_body)


def load(loader: Loader) -> None:
    for level in loader.levels(*FILES, *(f"{home}/rules" for home in HOMES)):
        scope = Scope(level, needs_start=level not in loader.chain)
        for _, name, document in loader.each([level], FILES):
            if not loader.has_sent(document):
                _send(loader, name, "", scope, None, Role.INSTRUCTIONS)
        for name, document in _rules(loader, level).items():
            _send_rule(loader, name, document, scope)
    listing.announce_skills(loader, SKILLS, loader.chain)
    for home in HOMES:
        loader.offer(f"{home}/workflows", ".md")
    servers.declare(loader, ".agents/mcp_config.json")


def _rules(loader: Loader, level: str) -> dict[str, Document]:
    found = dict(_registered(loader, level))
    for folder in (paths.join(level, home, "rules") for home in HOMES):
        found |= loader.documents(folder, ".md", deep=False)
        for name, document in loader.strays(folder, ".md", ".mdc"):
            if name not in found and "trigger" in document.front.fields:
                reason = "only the .md files directly in a folder of rules are read"
                advice = f"Make it a .md file in {folder}, or list it in {REGISTER}."
                loader.ignore(name, reason, advice, sure=False)
    return dict({document.path: (name, document) for name, document in found.items()}.values())


def _registered(loader: Loader, level: str) -> Documents:
    for entry in tables(loader.settings(paths.join(level, REGISTER)).get("entries")):
        folder = paths.join(level, str(entry.get("path", ".agents/rules")))
        only, excluded = strings(entry.get("include_only")), strings(entry.get("exclude"))
        for name, document in loader.documents(folder, ".md", deep=bool(only)):
            below = paths.relative(name, folder)
            if below not in excluded and (not only or below in only):
                yield name, document


def _send_rule(loader: Loader, name: str, document: Document, scope: Scope) -> None:
    trigger, key = document.front.text("trigger"), "globs"
    if not headers.patterns(document, key):
        key = "glob"
    if cause := _why_discarded(document, bool(headers.patterns(document, key))):
        loader.pass_over(document.path, cause.reason)
        if not is_note(name) and not document.is_empty:
            cause = cause._replace(doubtful=not trigger, recurs=True)
            loader.note(ProblemKind.HEADER, document, "This rule is discarded", cause)
        return
    tier = None if trigger in ("always_on", "glob") else Tier.ON_DEMAND
    if trigger == "glob":
        scope = headers.anchored(scope.folder, key, headers.patterns(document, key), anywhere=True)
    elif trigger == "model_decision":
        entry = f"- {name}: {document.front.text('description')}"
        loader.announce(name, entry, Role.RULE, scope.folder)
    _send(loader, name, f"a rule with `trigger: {trigger}`", scope, tier, Role.RULE)


def _why_discarded(document: Document, has_globs: bool) -> Cause | None:
    if document.front.opening not in (Opening.ABSENT, Opening.FIRST_LINE):
        return headers.why_unreadable(document, YamlError.INVALID)
    advice = "In its front matter, set `trigger` to always_on, glob, model_decision or manual."
    return headers.why_not_triggered(document, TRIGGERS, has_globs, advice)


def _send(loader: Loader, name: str, why: str, scope: Scope, tier: Tier | None, role: Role) -> None:
    document, reason = loader.store[name], f"it reads {MAX_FILE_BYTES:,} bytes of a file"
    # Below the start, the loss is certain only for those who open that folder.
    severity = Severity.WARNING if scope.needs_start else Severity.ERROR
    kept = sizes.cut(loader, document, MAX_FILE_BYTES, reason, severity, scope.needs_start)
    spans = [kept._replace(start=document.body.start) if role is Role.RULE else kept]
    entry = loader.send(name, why, scope=scope, spans=spans, tier=tier, role=role)
    imports.follow(loader, entry, INCLUDES)


def _is_marked(store: DocumentStore) -> bool:
    """Many repositories keep rules for other agents in these folders, but not with its triggers."""
    names = (name for home in HOMES for name in store.snapshot.walk(f"{home}/rules"))
    documents = filter(None, (store.get(name) for name in names if name.endswith(".md")))
    return any(document.front.text("trigger") in TRIGGERS for document in documents)


AGENT = Agent(
    id="antigravity",
    title="Antigravity",
    load=load,
    summary="""
    `AGENTS.md` and `GEMINI.md`, also in `.agents/`, from the root down to the folder that it has
    open. The top-level files of `.agents/rules` and `.agent/rules`, and those that
    `.agents/rules.json` lists, by `trigger`; a rule without one is discarded. Each file is cut at
    24,000 bytes. `@[label](path)` includes a file, and `@path` does not. Skills are listed. Its
    budget of 20,000 tokens for all rules together is not modelled.
    """,
    sources=("https://antigravity.google/docs/rules",),
    checked="2026-12-25",
    markers=(REGISTER, ".agents/mcp_config.json", ".agent/workflows/", ".agents/GEMINI.md"),
    is_marked=_is_marked,
    other_marker="a rule with one of its triggers in `.agents/rules` or `.agent/rules`",
    needs_marker=True,
    skill_folders=SKILLS.folders,
    scoped_rule=ScopedRule(
        ".agents/rules/{name}.md",
        'trigger: glob\nglobs: "{glob}"',
        "trigger: model_decision\ndescription: {description}",
    ),
)
