import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.sentences import words
from agentdiet.findings import Related
from agentdiet.manifests import names, ranges
from agentdiet.manifests.model import settings_in
from agentdiet.mentions import phrases
from agentdiet.mentions.phrases import Phrase
from agentdiet.project import Project
from agentdiet.rules.contradiction import applicability, conflicts
from agentdiet.rules.contradiction.conflicts import Conflict
from agentdiet.rules.rule import Example
from agentdiet.rules.verdicts import Signals
from agentdiet.snapshot.history import Claim
from agentdiet.snapshot.identifiers import PACKAGE_MANIFESTS

WHAT = """
Checks two kinds of value that are copied from a config file into the instructions:

- The project's own version, where it is called the current one or has a manifest's name beside it.
  At the top of a file, it may also follow the project's name or the label "Version". That is a
  warning if history shows that the manifest had it when it was written.
- A setting in a code span, such as `"strict": true`, against the `tsconfig.json`, `Cargo.toml`,
  `pyproject.toml` or `package.json` that has the key. It is a warning if the text names the file,
  or is written as TOML.
"""
WHY = "A copied value goes stale when the file changes, and the agent trusts the copy."
EXAMPLE = Example(
    {"AGENTS.md": "Current version: 2.6.0\n", "package.json": '{"version": "3.0.1"}\n'},
    corrected={"AGENTS.md": "Current version: 3.0.1\n"},
)
MAX_FOLDERS = 20
_VERSIONED = (*PACKAGE_MANIFESTS, "composer.json")
_CONFIGS = (*_VERSIONED, "tsconfig.json")
_SETTING = (
    r"""["']?([A-Za-z][\w-]{3,40})["']? ?[:=] ?(?:["']([\w.-]{1,30})["']|(true|false|\d+)),?"""
)
_RELEASE = r"(\d{1,4}\.\d{1,4}\.\d{1,4})(?![\w-]|\.\d)"
_CURRENT = rf"current version[*_]{{0,2}}(?::| is)[*_` ]{{0,6}}v?{_RELEASE}"
_OPENING = rf"^[-#>* ]*([\w .-]{{2,40}}?)[*: ]+v?{_RELEASE}"
_BLOCKS_AT_THE_TOP = 8
_BESIDE = rf"{_RELEASE}[*` ]+\(({'|'.join(map(re.escape, _VERSIONED))})\)"
_OF_THE_PROJECT = words("current version the is project app v package json cargo toml pyproject")
# With one of these, the text tells the reader to change the value.
_CHANGES = frozenset(words("set add change enable disable try to with use"))


class Quoted(NamedTuple):
    key: str
    value: str
    files: tuple[str, ...]  # the names that the text gives, if any
    phrase: Phrase
    is_explicit: bool  # the text leaves no doubt about whose value it is
    owner: str = ""  # the name before a version, which must be the package's

    @property
    def written(self) -> str:
        return "v" * self.phrase.before.endswith("v") + self.value


def _conflicts(project: Project) -> Iterator[Conflict]:
    quoted = (
        one for file in applicability.standing_documents(project) for one in file.cached(_find)
    )
    wrong = [(one, *found) for one in quoted if (found := _other_value(project, one))]
    claims = {
        one: Claim(one.phrase.document.path, one.written, file.path, _has_version, one.value)
        for one, file, _ in wrong
        if one.key == "version" and not one.is_explicit
    }
    losses = project.snapshot.history.losses(list(claims.values()))
    for one, file, value in wrong:
        is_toml = file.path.endswith(".toml") and " = " in one.phrase.text
        yield Conflict(
            one.phrase,
            Signals(was_true=claims.get(one) in losses, refuted=one.is_explicit or is_toml),
            f"{one.key} {one.value}",
            f"This gives {one.key} as {one.value}, but {file.path} has {value}.",
            f"Point to {paths.name(file.path)} rather than copy the value, or bring it up to date.",
            (Related(file.place(file.span_of(one.key, value)), f"{one.key} is set here"),),
        )


def _has_version(file: Document, version: str) -> bool:
    return version in _values(file, "version")


def _find(document: Document) -> list[Quoted]:
    found = (*_versions(document), *_settings(document))
    return [one for one in found if not one.phrase.qualifiers]


def _versions(document: Document) -> Iterator[Quoted]:
    for span, (owner, files, is_explicit) in document.remembered(_releases).items():
        phrase = phrases.at(document, *span)
        if phrase is None or phrase.block.is_code or (phrase.block.lead and is_explicit):
            continue
        # Nothing before the number, or above it, may name some other thing that has a version.
        is_own = all(w in _OF_THE_PROJECT or w.lstrip("v").isdigit() for w in words(phrase.before))
        is_other = {"dependencies", "api", "schema"}.intersection(words(" ".join(phrase.labels)))
        if (is_own or owner) and not is_other:
            yield Quoted("version", phrase.text, files, phrase, is_explicit, owner * (not is_own))


def _releases(document: Document) -> dict[tuple[int, int], tuple[str, tuple[str, ...], bool]]:
    """By span, the name before each number, the files that may have it, and if it is explicit."""
    text, top = document.lowered, document.markdown.blocks[:_BLOCKS_AT_THE_TOP]
    if not re.search(r"\.\d+\.\d", text):
        return {}
    opening = (m for b in top for m in re.compile(_OPENING, re.M).finditer(text, b.start, b.end))
    return {
        **{m.span(2): (m[1], _VERSIONED, False) for m in opening},
        **{m.span(1): ("", _VERSIONED, True) for m in re.finditer(_CURRENT, text)},
        **{m.span(1): ("", (m[2],), True) for m in re.finditer(_BESIDE, document.content)},
    }


def _settings(document: Document) -> Iterator[Quoted]:
    for start, end, _ in document.markdown.code_spans:
        code = document.content[start : min(end, start + 80)]
        match = re.fullmatch(_SETTING, code) if " = " in code or ": " in code else None
        if match and (phrase := phrases.at(document, start, end)):
            near = " ".join([phrase.sentence, *phrase.labels[:2]])
            files = tuple(name for name in _CONFIGS if name in near)
            # A plain word, such as "type", could be anything's key.
            is_distinct = files or not match[1].islower() or "-" in match[1]
            if is_distinct and _CHANGES.isdisjoint(words(phrase.before)[-3:]):
                yield Quoted(match[1], match[2] or match[3], files, phrase, bool(files))


def _files_meant(project: Project, quoted: Quoted) -> list[Document]:
    holders = applicability.by_folder(project, quoted.files or _CONFIGS)
    scope = applicability.folders(project, quoted.phrase.document, quoted.phrase.block, holders)
    # A version is that of the nearest package; a setting may be that of any.
    is_own = quoted.key == "version" and scope.around
    folders = scope.around[:1] if is_own else [*scope.around, *scope.below]
    if not quoted.files and len(folders) > MAX_FOLDERS:
        return []
    return list(filter(None, (project.store.get(path) for f in folders for path in holders[f])))


def _other_value(project: Project, quoted: Quoted) -> tuple[Document, str] | None:
    files = _files_meant(project, quoted)
    found = [(file, value) for file in files for value in _values(file, quoted.key)]
    if not found or any(value.lower() == quoted.value.lower() for _, value in found):
        return None
    file, value = found[0]
    # A stand-in that the release process replaces, or a preview of the stated version, agrees.
    is_same_release = value.startswith("0.0.") or ranges.parse(value) == ranges.parse(quoted.value)
    manifest = manifests.parse(file)
    own_name = names.key(paths.name(manifest.name)) if manifest else ""
    is_another = quoted.owner and names.key(quoted.owner) != own_name
    return None if quoted.key == "version" and (is_same_release or is_another) else (file, value)


def _values(file: Document, key: str) -> list[str]:
    if key == "version":
        manifest = manifests.parse(file)
        return [manifest.version] if manifest and manifest.version else []
    found = settings_in(file.settings) if key in file.content else ()
    return [value for name, value in found if name == key]


RULE = conflicts.rule(
    "contradiction/quoted-value",
    "A value that is quoted from a manifest is not the one that it has.",
    WHAT,
    WHY,
    EXAMPLE,
    _conflicts,
)
