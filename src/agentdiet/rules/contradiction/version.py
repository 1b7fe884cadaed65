import itertools
import re
from collections.abc import Container, Iterator

from agentdiet.common import paths
from agentdiet.findings import Related
from agentdiet.manifests import names, ranges
from agentdiet.manifests.model import Dependency
from agentdiet.mentions.versions import Sense, StatedVersion
from agentdiet.project import Project
from agentdiet.rules.contradiction import applicability, conflicts, declared_versions
from agentdiet.rules.contradiction.conflicts import Conflict
from agentdiet.rules.contradiction.declared_versions import Declared, VersionComparison
from agentdiet.rules.rule import Example
from agentdiet.rules.verdicts import Signals
from agentdiet.snapshot.history import Claim, Loss, when

WHAT = """
Compares each version that the instructions state with the nearest manifest or version file. Any
dependency, runtime or tool that the repository declares is checked.

- A version must be the pinned one or, where nothing is pinned, lie in the declared range.
- A stated minimum ("Python 3.10+") must not be below the declared one.
- A mention of features ("C# 13 features") is wrong only if the project is on an older release.
- Text for a whole monorepo is right if it is right for one package, unless it names the folder.

A version that the text declares is a warning. One that is mentioned in passing is a warning only if
the project has not reached it, or if git history shows that it was right when it was written. The
release in which a feature arrived, as in "generics (Go 1.18+)", stays true. These are leads only: a
version that is a few minor releases behind, one that a Dockerfile or a workflow runs, those of
services in Compose files, and those in skills, commands and release notes.
"""
WHY = "An agent that is told an old version writes code for that version."
_NEXT = '{"dependencies": {"next": "^16.0.1"}}\n'
EXAMPLE = Example(
    {"AGENTS.md": "This is a Next.js 14 app.\n", "package.json": _NEXT},
    corrected={"AGENTS.md": "This is a Next.js 16 app.\n"},
)
MAX_WORKFLOWS = 100
_DOTNET = ("c#", "dotnet")


def _conflicts(project: Project) -> Iterator[Conflict]:
    compared = project.cached(declared_versions.comparisons)
    informed = {
        (stated.key, part) for stated, found in compared for part in _informs(stated, found)
    }
    wrong = []
    for stated, (against, matters, *_) in compared:
        if against is None:
            yield Conflict(stated.phrase, Signals(holds=True))
        else:
            wrong.append((stated, against, *_weighed(project, stated, against, matters, informed)))
    losses = project.snapshot.history.losses([claim for *_, claim in wrong if claim])
    for stated, against, signals, claim in wrong:
        yield _conflict(project, stated, against.source, signals, claim and losses.get(claim))


def _conflict(
    project: Project, stated: StatedVersion, source: Dependency, signals: Signals, loss: Loss | None
) -> Conflict:
    path, verb = source.document.path, "requires" if source.is_minimum else "has"
    since = f" It changed {when(loss.commit)}." if loss else ""
    declaration = Related(source.place, f"{stated.title} is declared here")
    right = (
        Related(other.phrase.place, f"this says {other.words}")
        for other, found in project.cached(declared_versions.comparisons)
        if found.is_confirmed and other.key == stated.key
        if applicability.is_standing(project, other.phrase.document)
    )
    return Conflict(
        stated.phrase,
        signals._replace(was_true=bool(loss)),
        stated.words,
        f"This says {stated.words}, but {path} {verb} {source.version}.{since}",
        f"State the {'minimum' if stated.sense is Sense.MINIMUM else 'version'} that {path} "
        "has, or name that file in place of the number.",
        (declaration, *itertools.islice(right, 1)),
    )


def _informs(stated: StatedVersion, found: VersionComparison) -> tuple[object, ...]:
    """The text that has the right version by this mention, and may mean more by another."""
    if found.is_confirmed:
        return _parts(stated)
    is_near = found.against and found.against.range.starts_at(stated.release)
    return (stated.phrase.block,) if is_near else ()


def _parts(stated: StatedVersion) -> tuple[object, object, object]:
    phrase = stated.phrase
    return phrase.document, phrase.block.heading or phrase.document, phrase.block


def _misleads(stated: StatedVersion, against: Declared, in_file: bool, in_section: bool) -> bool:
    """`in_file` and `in_section` say where the text also gives the right version."""
    phrase = stated.phrase
    # Even in passing, a release that the project has not reached misleads. A runtime's may be what
    # some tool needs for itself.
    is_a_need = against.is_tool and (stated.sense is Sense.MINIMUM or stated.key not in _DOTNET)
    if stated.release > against.range.low and not is_a_need:
        has_owner = re.search(r"\w [A-Z]\w* $", phrase.before)
        return not (in_section or phrase.block.is_code or has_owner)
    is_entry = len(phrase.opening) < 2
    return stated.is_plain and stated.sense is not Sense.FEATURES and (is_entry or not in_file)


def _weighed(
    project: Project,
    stated: StatedVersion,
    against: Declared,
    matters: bool,
    informed: Container[object],
) -> tuple[Signals, Claim | None]:
    """The signals of today and, for a version in passing, what to ask of history."""
    phrase, source = stated.phrase, against.source
    in_file, in_section, in_block = ((stated.key, part) in informed for part in _parts(stated))
    is_ahead = stated.release > against.range.low
    is_run = not source.is_minimum and _is_run(project, stated)
    is_uncertain = not matters or source.is_indirect or is_run or (is_ahead and in_block)
    is_refuted = _misleads(stated, against, in_file, in_section)
    signals = Signals(qualified=bool(phrase.qualifiers), refuted=is_refuted, uncertain=is_uncertain)
    is_settled = any(signals) or in_section or not conflicts.speaks_for_project(project, phrase)
    return signals, None if is_settled else _claim(stated, source.document.path)


def _claim(stated: StatedVersion, path: str) -> Claim | None:
    """A minimum in passing stays true, unless it is quoted from the manifest."""
    phrase = stated.phrase
    is_quoted = re.search("[>≥]", phrase.text) or paths.name(path) in phrase.sentence
    key = f"{stated.key} {ranges.written(stated.version[:2])}"
    claim = Claim(phrase.document.path, phrase.text, path, declared_versions.is_declared, key)
    return claim if stated.sense is Sense.EXACT or is_quoted else None


def _is_run(project: Project, stated: StatedVersion) -> bool:
    """Whether an image or a CI job runs the stated version, whatever the manifests say."""
    if stated.key not in names.RUNTIMES.keys() - {"dotnet"} or stated.sense is not Sense.EXACT:
        return False
    release = re.escape(ranges.written(stated.release))
    pattern = (
        rf"""{stated.key}(?:lang)?(?::|-version: *(?:\[[^\]\n]{{0,80}}?)?["']?){release}(?!\d)"""
    )
    workflows = project.snapshot.tree.below(".github/workflows")[:MAX_WORKFLOWS]
    files = map(project.store.get, [*project.snapshot.named("Dockerfile")[:20], *workflows])
    return any(re.search(pattern, file.content) for file in files if file)


RULE = conflicts.rule(
    "contradiction/version",
    "A stated version is not the one that the repository declares.",
    WHAT,
    WHY,
    EXAMPLE,
    _conflicts,
)
