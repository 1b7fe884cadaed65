"""Kiro."""

import re

from agentdiet.agents import headers, imports, listing, servers, skills
from agentdiet.agents.agent import Agent, ScopedRule
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, Load, ProblemKind, Role, Scope, Tier
from agentdiet.common import limits, paths
from agentdiet.common.wording import shortened
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError
from agentdiet.documents.markdown import BlockKind

SKILLS = skills.SkillPolicy((".kiro/skills",))
PATTERN = "fileMatchPattern"
_IMPORT = r"#\[\[file:([^\]\n]{1,500}+)\]\]"


def _find_imports(document: Document) -> list[imports.Import]:
    return [_with_lines(found) for found in imports.at_signs(document, _IMPORT, BlockKind.FENCE)]


def _with_lines(found: imports.Import) -> imports.Import:
    ranged = re.fullmatch(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", found.target)
    if not ranged:
        return found
    return found._replace(target=ranged[1], lines=(int(ranged[2]), int(ranged[3] or ranged[2])))


IMPORTS = imports.Dialect(_find_imports, hops=limits.IMPORT_HOPS, from_root=True)


def load(loader: Loader) -> None:
    loader.send_each(loader.levels("AGENTS.md"), "AGENTS.md")
    for name, document in loader.documents(".kiro/steering", ".md"):
        imports.follow(loader, _send_steering(loader, name, document), IMPORTS)
    listing.announce_skills(loader, SKILLS)
    servers.declare(loader, ".kiro/settings/mcp.json")


def _send_steering(loader: Loader, name: str, document: Document) -> Load:
    front, mode = document.front, document.front.text("inclusion") or "always"
    scope, tier = Scope(), Tier.ALWAYS
    if cause := headers.why_unreadable(document, YamlError.QUOTING):
        mode, held_back = "always", re.search(r"inclusion: *+(?!always)", document.content[:2000])
        if front.opening is not Opening.ABSENT and held_back:
            loader.note(ProblemKind.HEADER, document, "This file's `inclusion` is not read", cause)
    elif mode == "fileMatch":
        scope, tier = _file_match(loader, document), Tier.SCOPED
    elif mode in ("manual", "auto"):
        tier = Tier.ON_DEMAND
        if mode == "auto":
            _announce(loader, name, document)
    elif mode != "always":
        reason = f"`{shortened(mode)}` is not an inclusion mode"
        advice = "Set it to always, fileMatch, auto or manual."
        cause = Cause(reason, advice, front.span_of("inclusion"))
        loader.note(ProblemKind.SCOPE, document, "This `inclusion` is not understood", cause)
    elif "inclusion" not in front.fields:
        _note_unused_scope(loader, document)
    return loader.send_rule(name, f"steering with `inclusion: {shortened(mode)}`", scope, tier)


def _announce(loader: Loader, name: str, document: Document) -> None:
    front = document.front
    if description := front.text("description"):
        title = front.text("name") or paths.stem(name)
        loader.announce(name, f"- {title}: {description}", Role.RULE)
    else:
        advice = "Add a `description` that says when the file applies."
        cause = Cause("`inclusion: auto` needs a `description`", advice, front.span_of("inclusion"))
        loader.note(ProblemKind.SCOPE, document, "This file is never chosen", cause)


def _note_unused_scope(loader: Loader, document: Document) -> None:
    line, effect = "inclusion: fileMatch", "This file is always loaded"
    if span := document.front.span_of(PATTERN):
        reason, advice = (
            f"`{PATTERN}` counts only with `{line}`",
            f"Add `{line}` to the front matter.",
        )
        cause = Cause(reason, advice, span, suggestion=headers.key_added(document, line))
        loader.note(ProblemKind.SCOPE, document, effect, cause)
    headers.note_foreign_scope(
        loader, document, PATTERN, effect, lambda new: f"{line}\n{headers.as_list(PATTERN, new)}"
    )


def _file_match(loader: Loader, document: Document) -> Scope:
    front, effect = document.front, "This file is never included"
    meant = headers.patterns(document, PATTERN)
    headers.note_commas(loader, document, PATTERN, effect)
    if not meant and not headers.note_foreign_scope(loader, document, PATTERN, effect):
        reason = f"`inclusion: fileMatch` needs a `{PATTERN}`"
        cause = Cause(
            reason, f"Add a `{PATTERN}` with a glob.", front.span_of("inclusion"), recurs=True
        )
        loader.note(ProblemKind.SCOPE, document, effect, cause)
    return headers.anchored("", PATTERN, meant, anywhere=True)


AGENT = Agent(
    id="kiro",
    title="Kiro",
    load=load,
    summary="""
    `AGENTS.md`, and `.kiro/steering/*.md` by `inclusion` (always, if it has none).
    `#[[file:path]]` pulls in a file, and `#[[file:path:3-9]]` those lines.
    Skills in `.kiro/skills` are listed.
    """,
    sources=("https://kiro.dev/docs/steering/", "https://kiro.dev/docs/mcp/configuration/"),
    checked="2026-12-25",
    markers=(".kiro/",),
    skill_folders=SKILLS.folders,
    scoped_rule=ScopedRule(
        ".kiro/steering/{name}.md",
        f'inclusion: fileMatch\n{PATTERN}: ["{{glob}}"]',
        "inclusion: auto\nname: {name}\ndescription: {description}",
    ),
)
