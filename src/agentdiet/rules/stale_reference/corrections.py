"""What a finding says of a missing path, and the edit that corrects it."""

from collections.abc import Iterator

from agentdiet import mentions
from agentdiet.common import paths
from agentdiet.findings import Edit, Finding, Fix
from agentdiet.mentions.path_mentions import Form
from agentdiet.mentions.resolver import is_pattern
from agentdiet.rules.stale_reference.deleted_paths import fate
from agentdiet.rules.stale_reference.missing_path import MissingPath
from agentdiet.rules.stale_reference.neighbours import group_of
from agentdiet.snapshot import identifiers


def finding(missing: MissingPath, new: str | None) -> Finding:
    """`new` is where git saw the path go."""
    mention, document, gone = missing.mention, missing.document, missing.deleted
    shown = mention.path + "/" * mention.is_folder if mention.form is Form.TREE else mention.written
    advice, fix, suggestion = _advice(missing, new)
    return Finding(
        document.place(mention.span),
        f"`{shown}` {_fault(missing, new)}.",
        advice,
        paths.composed(shown),
        fix=fix,
        suggestion=suggestion,
        groups=group_of(document, mention.block, gone.path if gone else _cause(missing)),
    )


def _fault(missing: MissingPath, new: str | None) -> str:
    gone, path = missing.deleted, missing.mention.path
    if missing.is_recased:
        return f"is spelt {missing.respelt} in the repository, so Linux will not find it"
    if not gone:
        return "does not exist" + f" in {missing.listed_folder}/" * bool(missing.listed_folder)
    if is_pattern(path):
        return f"matches nothing; {gone.path} was {fate(gone, new)}"
    return f"does not exist: {'it' if gone.path == path else gone.path} was {fate(gone, new)}"


def _advice(missing: MissingPath, new: str | None) -> tuple[str, Fix | None, Fix | None]:
    """With the edit that is proven right, and the one to suggest."""
    advice, fix = "Update the reference, or remove it.", None
    old = missing.deleted.path if missing.deleted else ""
    if missing.is_recased:
        advice, fix = _correction(missing, missing.respelt, missing.respelt)
    elif is_pattern(missing.mention.path):
        pass
    elif new and _is_split(old, new):
        advice = f"Point it at the file in {paths.parent(new)}/ that it means."
    elif new and not _is_retired(old, new):
        advice, fix = _correction(missing, old, new)
    elif not new and (missing.has_slash or missing.respelt) and (guess := missing.guess):
        old = paths.join(paths.parent(guess), paths.name(missing.mention.path))
        suggestion = _correction(missing, old, guess)[1]
        return f"Did you mean {guess}? If not, remove the reference.", None, suggestion
    return advice, fix, fix


def _is_split(old: str, new: str) -> bool:
    """A module became a package, and git followed its largest part."""
    is_inside = paths.parent(new) == paths.join(paths.parent(old), paths.stem(old)) != old
    return is_inside and paths.stem(new) not in ("__init__", "index", "mod", "README", "SKILL")


def _is_retired(old: str, new: str) -> bool:
    """Code that was put away under another suffix, such as `.bak`, can no longer be used."""
    return identifiers.may_declare(old) and paths.name(new).startswith(f"{paths.name(old)}.")


def _cause(missing: MissingPath) -> str:
    """Links that have the same folders too many at their start are one fault."""
    is_too_long = missing.is_link and missing.guess and missing.tail.endswith(f"/{missing.guess}")
    return missing.tail.removesuffix(missing.guess) if is_too_long else missing.tail


def _correction(missing: MissingPath, old: str, new: str) -> tuple[str, Fix | None]:
    mention, path = missing.mention, missing.document.path
    if mention.form is Form.ALIAS or (mention.form is Form.WORD and old != mention.path):
        return f"Point it at {new}.", None
    is_moved = paths.parent(paths.folded(old)) != paths.parent(paths.folded(new))
    if mention.form is Form.TREE and is_moved:
        return f"Move it in the diagram to {new}.", None
    target = mentions.Target(mention.span, mention.written, old)
    written = mentions.rewritten(target, new, paths.parent(path) if missing.is_link else None)
    if missing.is_link:
        written = mentions.as_link_target(written)
    advice = f"Change it to `{written}`."
    if written == mention.written or (" " in written and mention.form is not Form.CODE):
        return f"Change it to {new}.", None
    edits = (*_relabelled(missing, written), Edit(path, *mention.span, written))
    # A code span holds any name, though we may not read it back as a path.
    links = () if mention.form in (Form.CODE, Form.WORD) else ((path, new),)
    return advice, Fix(f"Change {mention.written} to {written}", edits, corrects=True, links=links)


def _relabelled(missing: MissingPath, written: str) -> Iterator[Edit]:
    """A link whose text is its target, or the target's name, changes with it."""
    document, mention = missing.document, missing.mention
    links = document.markdown.links if missing.is_link else ()
    for link in (link for link in links if link.span.start < mention.span.start < link.span.end):
        label = document.content[link.span.start + 1 : mention.span.start].rpartition("](")[0]
        whole = (mention.written, written)
        for old, new in (whole, map(paths.name, whole)):
            if old != new and label.strip("`") == old:
                start = link.span.start + 1 + label.index(old)
                yield Edit(document.path, start, start + len(old), new)
                return
