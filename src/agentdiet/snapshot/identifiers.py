"""Identifiers in source text: where they occur, what declares them, and what replaced them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

# Prose, lock files, recorded output and binaries keep a name long after the code has lost it.
_NOT_SOURCE = frozenset(
    """
    md mdc mdx markdown rst adoc txt lock sum log snap map patch diff svg png jpg jpeg gif webp ico
    pdf mp3 mp4 mov wav woff woff2 ttf otf zip gz jar dll exe so wasm bin db sqlite onnx csv jsonl
    sarif
    """.split()  # noqa: SIM905 - a list of suffixes reads best as text
)
_CODE = frozenset(
    """
    py pyi ts tsx js jsx mjs cjs mts vue svelte go rs java kt kts scala cs fs rb php swift ex exs
    c cc cpp h hpp m mm dart lua zig sh proto
    """.split()  # noqa: SIM905
)
PACKAGE_MANIFESTS = ("package.json", "Cargo.toml", "pyproject.toml")
_NOT_OUR_CODE = (
    r"(?:^|/)(?:vendor|third[-_]party|node_modules|dist|examples?|samples?|templates?|fixtures?"
    r"|__mocks__|testdata|\.\w+/skills)/|\.min\.js$|\.d\.ts$"
)
# Instructions that are not in Markdown files would vouch for their own words.
_INSTRUCTIONS = (
    r"(?:^|/)\.(?:\w*rules[\w-]*|goosehints|\w+/(?:rules[\w-]*|guidelines|commands|agents))(?:/|$)"
)
_KEYWORDS = (
    r"class|interface|struct|enum|trait|type|record|protocol|object|module|defmodule|function\*?"
    r"|func|fun|fn|defp?|const|let|var|val|static|message|service|macro_rules!|#define"
)
# What stands before a name, and after it, on a line that declares it.
_DECLARATIONS = [
    (rf"(?:^|\s)(?:{_KEYWORDS})\s+(?:\([^)]*\)\s*|mut |self\.)?", r"(?!.*\b(?:require|import)\()"),
    (r"^\s*(?:public|private|protected|internal|pub)\s[^=(]*", r"\s*[(<{:;=]"),
    (r"^\s*(?:async\s+)?", r"\([^()]*\)\s*(?::[^=;]+)?\{\s*$"),
    (r"^", r"\s*(?::[^=]+)?=[^=]"),
]
_CONSTANT_DECLARATIONS = [
    (r"^\s*", r"\s*(?::[^=]+)?=\s"),
    (r"(?i:env)\w*\W{1,4}(?:\w+\W{1,3})?", ""),  # read from the environment
]
_PACKAGE_DECLARATION = [(r"""^\s{0,4}"?name"?\s*[:=]\s*["']""", r"""["']""")]
_BORROWED = r"^\s*(?:import|from|use|//|/?\*|#(?!define))|\boverride\b"
_GLUED = ("-", "::", ".")  # `class Cart::Item` declares no `Cart`
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_BYTES_SNIFFED = 8000  # as git does
MAX_LINE_CHARACTERS = 400
MAX_LINES_COMPARED = 20
MAX_PATHS_REMEMBERED = 50_000


@lru_cache(maxsize=MAX_PATHS_REMEMBERED)
def is_searched(path: str) -> bool:
    """Whether a name in this file shows that the repository still has it."""
    name = path.rpartition("/")[2].lower()
    suffix = name.rpartition(".")[2]
    # Baselines, suppressions and saved reports quote the very names that are gone.
    is_findings = suffix not in _CODE and ("baseline" in name or "agentdiet" in name)
    is_record = is_findings or name.startswith("changelog") or "-lock." in name
    is_source = suffix not in _NOT_SOURCE or "cmake" in name
    is_instructions = is_source and "/." in f"/{path}" and re.search(_INSTRUCTIONS, path)
    return is_source and not (is_record or is_instructions)


@lru_cache(maxsize=MAX_PATHS_REMEMBERED)
def may_declare(path: str) -> bool:
    is_code = path.rpartition(".")[2] in _CODE or path.endswith(PACKAGE_MANIFESTS)
    return is_code and not re.search(_NOT_OUR_CODE, path)


def has_word(data: bytes, word: bytes) -> bool:
    at = -1
    while (at := data.find(word, at + 1)) >= 0:
        if _is_whole(data, at, at + len(word)):
            return True
    return False


def _is_whole(data: bytes, start: int, end: int) -> bool:
    is_glued_before = start > 0 and data[start - 1] in _WORD_BYTES and data[start] in _WORD_BYTES
    is_glued_after = end < len(data) and data[end] in _WORD_BYTES and data[end - 1] in _WORD_BYTES
    return not is_glued_before and not is_glued_after


class Finder:
    """Searches for many names in one pass."""

    def __init__(self, names: Collection[str]) -> None:
        self._wanted, self._names = set(names), list[str]()

    def _matches(self, data: bytes) -> Iterator[tuple[str, int, int]]:
        if not 0 < len(self._names) * 0.8 <= len(self._wanted):
            from ahocorasick_rs import BytesAhoCorasick, Implementation

            self._names = sorted(self._wanted)
            encoded = [name.encode() for name in self._names]
            self._automaton = BytesAhoCorasick(encoded, implementation=Implementation.DFA)
        for index, start, end in self._automaton.find_matches_as_indexes(data, overlapping=True):
            if self._names[index] in self._wanted and _is_whole(data, start, end):
                yield self._names[index], start, end

    def take(self, data: bytes) -> set[str]:
        """The names in a text, which are then no longer searched for."""
        is_binary = b"\0" in data[:_BYTES_SNIFFED]
        found = set() if is_binary else {name for name, _, _ in self._matches(data)}
        self._wanted -= found
        return found

    def declared_in(self, path: str, data: bytes) -> set[str]:
        found: set[str] = set()
        for name, start, end in self._matches(data):
            if name not in found:
                before = data[max(0, start - MAX_LINE_CHARACTERS) : start].rpartition(b"\n")[2]
                after = data[end : end + MAX_LINE_CHARACTERS].partition(b"\n")[0]
                if _declares(path, before.decode("latin-1"), name, after.decode("latin-1")):
                    found.add(name)
        return found


def _declares(path: str, before: str, name: str, after: str) -> bool:
    if path.endswith(PACKAGE_MANIFESTS):
        forms = _PACKAGE_DECLARATION
    elif re.fullmatch(r"[\w.:]+", name) and not (
        re.search(_BORROWED, before) or after.startswith(_GLUED)
    ):
        is_constant = name.isupper() or (name[0].isupper() and path.endswith(".rb"))
        forms = _DECLARATIONS + _CONSTANT_DECLARATIONS * is_constant
    else:
        return False
    return any(re.search(f"{left}$", before) and re.match(right, after) for left, right in forms)


def new_name(name: str, before: bytes | None, successors: Sequence[bytes | None]) -> str:
    """The one new name that stands where this one stood, between the same lines; or ""."""
    old = [line.strip() for line in (before or b"").decode(errors="replace").split("\n")]
    word = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-]|:\w)")
    places = [at for at, line in enumerate(old) if len(line) < 400 and word.search(line)]
    votes: Counter[str] = Counter()
    for data in filter(None, successors):
        new = [line.strip() for line in data.decode(errors="replace").split("\n")]
        is_same_file = len(set(old) & set(new)) * 2 >= len(set(old)) - len(places)
        for at in places[:MAX_LINES_COMPARED] if is_same_file else ():
            votes.update(_replacements(word, old, at, new))
    is_clear = len(votes) == 1 and votes.total() * 2 >= len(places[:MAX_LINES_COMPARED])
    return next(iter(votes)) if is_clear else ""


def _replacements(word: re.Pattern[str], old: list[str], at: int, new: list[str]) -> set[str]:
    head, *tails = word.split(old[at].rstrip(","))
    pattern = re.escape(head) + r"([\w@/-]+(?::[\w-]+)*)" + r"\1".join(map(re.escape, tails))
    found, count = set(), 3 if head else 1
    for index, line in enumerate(new):
        match = re.fullmatch(f"{pattern},?", line) if line.startswith(head) else None
        if match and line.rstrip(",") not in old and f"{line.rstrip(',')}," not in old:
            # A short line such as `lint:` matches many, so the lines below must agree too.
            below = [word.sub(match[1], each) for each in old[at + 1 : at + 1 + count]]
            is_telling = len(head) + len("".join(tails)) >= 12 and not line.endswith(("{", ":"))
            if is_telling or (any(below) and below == new[index + 1 : index + 1 + count]):
                found.add(match[1])
    return found
