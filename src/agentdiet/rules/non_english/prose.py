from collections.abc import Iterator

from agentdiet import tokens
from agentdiet.agents.model import Tier
from agentdiet.common import wording
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.findings import Finding, Related, Severity
from agentdiet.project import Project
from agentdiet.rules.non_english import languages, stretches
from agentdiet.rules.non_english.stretches import Stretch
from agentdiet.rules.rule import Example, Rule

WHAT = """
Names the sections whose prose is not English, with their language and their tokens. Consecutive
sections make one finding, and so does a file that is in another language throughout. Code, names
and short quotations do not count.

How much a translation saves depends on the text, so nothing is guessed. To measure it, translate
the file and pass `--english FILE=ENGLISH_FILE`.

A team that works in another language can say so, by ISO 639-1 code or by English name:

```toml
languages = ["de", "Japanese"]
```
"""
WHY = "The same instruction often takes more tokens in another language than in English."
_GERMAN = """\
## Fahrpreise

Der Preis wird immer in Cent gespeichert und nie als Gleitkommazahl.
Wenn eine Fahrt ausfällt, ist der volle Betrag ohne Gebühr zu erstatten.
"""
EXAMPLE = Example(
    {"AGENTS.md": _GERMAN},
    corrected={
        "AGENTS.md": "## Fares\n\nStore prices in cents. Refund a cancelled trip in full.\n"
    },
)


def check(project: Project) -> Iterator[Finding]:
    accepted = set(map(languages.code, project.config.languages))
    english = {
        project.snapshot.resolve(path): text for path, text in project.config.english.items()
    }
    for document in project.documents:
        found = [p for p in document.cached(stretches.find) if p.language not in accepted]
        for passage in found:
            finding = _finding(project, document, passage)
            if document.path in english and passage is found[0]:
                finding = _measured(project, document, finding, english[document.path])
            yield finding


def _finding(project: Project, document: Document, passage: Stretch) -> Finding:
    name = languages.NAMES[passage.language]
    size = wording.counted(project.tokens_in(document, [passage.span]), "token")
    first, *others = (document.markdown.blocks_in(at, at + 1)[0] for at in passage.openings)
    title = document.markdown.title(first) if first.kind is BlockKind.HEADING else ""
    if passage.is_whole_file:
        what, title = "This file is", ""
    elif others:
        what = f"This section and {wording.counted(len(others), 'other')} after it are"
    else:
        what = "This section is"
    return Finding(
        document.place(Span(first.start, first.end)),
        f"{what} in {name} ({size}).",
        "English may take fewer tokens. To measure that, translate it and pass --english. "
        f'To keep {name}, set languages = ["{passage.language}"].',
        f"{name} {title}".strip(),
        severity=Severity.INFO,
        related=tuple(
            Related(document.place(Span(block.start, block.end)), f"also in {name}")
            for block in others
        ),
    )


def _measured(project: Project, document: Document, finding: Finding, english: str) -> Finding:
    now, then = project.tokens_in(document, [document.whole]), tokens.count(english)
    if not then:
        return finding
    sent = max(
        (
            project.tokens(load)
            for load in project.readers[document.path]
            if load.tier is Tier.ALWAYS and load.spans and load.agent in project.counted_agents
        ),
        default=0,
    )
    keep = "The English version is no shorter. Add this language to the `languages` setting."
    return finding._replace(
        message=f"{finding.message} The file takes {now / then:.2f} times the tokens of its "
        f"English version: {now:,} against {then:,}.",
        advice="Use the English version." if then < now else keep,
        saving=max(0, now - then) * min(sent, now) // now,
    )


RULE = Rule(
    "non-english/prose",
    Severity.INFO,
    "A section or a file is not in English.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
)
