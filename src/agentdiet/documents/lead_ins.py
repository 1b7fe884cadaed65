"""Whether a paragraph stands over the text below it, as a heading does."""

import re

from agentdiet.common import caching
from agentdiet.documents import sentences

# These words only make a proof ask for more. Automatic edits do not rely on them: they mind every
# paragraph above a text.
_LOOKS_AHEAD = re.compile(r"(?i)\b(?:these|following|follows|below|rest of|from here)\b")
_LOOKS_FAR = re.compile(
    r"(?i)\b(?:sections?|headings?|below|rest of|from here|appl(?:y|ies)|only)\b"
)
_LABEL = re.compile(r"(\*\*?|__?)[^*_].*\1\W{0,2}|<(b|strong)>.*</\2>\W?|\[[^]]+\]:?|[^a-z]+")
_MAX_LABEL_CHARACTERS = 80
_MAX_WORDS_IN_A_NAME = 3


@caching.recent
def is_label(source: str) -> bool:
    """Whether a paragraph is used as a heading: all bold, all capitals, or a bare name."""
    if len(source) > _MAX_LABEL_CHARACTERS or source.endswith((".", "。", "!")):
        return False
    return bool(_LABEL.fullmatch(source)) or source.count(" ") < _MAX_WORDS_IN_A_NAME


@caching.recent
def looks_ahead(source: str) -> bool:
    """Whether a paragraph plainly announces what comes after it."""
    ends_in_colon = source.rstrip("*_ ").endswith((":", "："))
    return ends_in_colon or is_label(source) or bool(_LOOKS_AHEAD.search(source))


def announces_sections(source: str) -> bool:
    """Whether a section's last paragraph is about the next ones, and not about its own rest."""
    if is_label(source) and not source.rstrip("*_ ").endswith((":", "：")):
        return False
    closing = " ".join(sentences.split(source)[-2:])
    return looks_ahead(source) and (looks_ahead(closing) or bool(_LOOKS_FAR.search(source)))
