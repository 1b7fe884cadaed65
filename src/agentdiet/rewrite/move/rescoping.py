"""Changes when a whole rule file loads by editing its front matter, so that its text stays put."""

import json
import re
from collections.abc import Sequence

from agentdiet.agents import headers, probes
from agentdiet.agents.agent import ScopedRule
from agentdiet.agents.model import Load, Role
from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import quoted
from agentdiet.findings import Edit
from agentdiet.rules import homes


def to_globs(document: Document, loads: list[Load], globs: Sequence[str]) -> tuple[Edit, ...]:
    """Nothing, unless each of these agents can scope the file where it is."""
    lines: dict[str, str] = {}
    for load in loads:
        if not (rule := _form(load)):
            return ()
        trial = rule.path.format(name="trial"), homes.scope_header(rule, ["folder/**"])
        if not probes.scopes_by(load.agent, *trial):
            return ()
        # The globs of a rule in a subfolder start there.
        own = [glob.removeprefix(f"{load.scope.folder}/") for glob in globs]
        wanted = _by_key(homes.scope_header(rule, own))
        lines |= {k: line for k, line in wanted.items() if headers.patterns(document, k) != own}
    return _edits(document, lines)


def in_source(document: Document, globs: Sequence[str]) -> tuple[Edit, ...]:
    """For a generator's rule, from whose globs it writes each agent's header."""
    edits = _edits(document, {"globs": f"globs: {json.dumps(list(globs), ensure_ascii=False)}"})
    return () if headers.patterns(document, "globs") == list(globs) else edits


def form_on_request(loads: list[Load]) -> ScopedRule | None:
    """The one kind of rule that these loads are, if each agent can list it and open it later."""
    rules = set(map(_form, loads))
    rule = rules.pop() if len(rules) == 1 else None
    if not rule or not rule.on_request:
        return None
    trial = rule.path.format(name="trial"), header_on_request(rule, "trial", "A trial.")
    return rule if all(probes.offers(load.agent, *trial) for load in loads) else None


def header_on_request(rule: ScopedRule, name: str, description: str) -> str:
    # Cursor's header is not YAML, so quotes are best left out where YAML needs none.
    is_plain = re.match(r"[^\W\d]", description) and not re.search(r": | #|:$", description)
    written = description if is_plain else quoted(description)
    return rule.on_request.format(name=name, description=written)


def to_request(
    document: Document, rule: ScopedRule, name: str, description: str
) -> tuple[Edit, ...]:
    lines = dict.fromkeys(_by_key(rule.header), "")
    lines |= _by_key(header_on_request(rule, name, description))
    for key, value in (("name", ""), ("description", description)):
        if (had := " ".join(document.front.text(key).split())) and value in ("", had):
            lines.pop(key, None)
    return _edits(document, lines)


def _form(load: Load) -> ScopedRule | None:
    """The kind of rule that a file is, by the folder in which the agent found it."""
    rules = filter(None, (agent.scoped_rule for agent in AGENTS.values()))
    found = (rule for rule in rules if f"/{paths.parent(rule.path)}/" in f"/{load.name}")
    return next(found, None) if load.role is Role.RULE else None


def _by_key(header: str) -> dict[str, str]:
    return {line.partition(":")[0]: line for line in header.split("\n")}


def _edits(document: Document, lines: dict[str, str]) -> tuple[Edit, ...]:
    """Sets each key to its line, or for "" removes it."""
    front, content = document.front, document.content
    added = "".join(f"{line}\n" for key, line in lines.items() if line and key not in front.fields)
    if not front.end:
        return (Edit(document.path, 0, 0, f"---\n{added}---\n\n"),)
    closing = content.rindex("---", 0, front.end)
    text = content[:closing]
    for field in sorted(front.fields.values(), key=lambda field: -field.start):
        if field.key in lines:
            end = content.index("\n", field.end) + 1
            text = (
                text[: field.start] + lines[field.key] + "\n" * bool(lines[field.key]) + text[end:]
            )
    return (Edit(document.path, 0, closing, text + added),)
