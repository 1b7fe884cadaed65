"""Which repositories to survey: the clones in a folder, or the addresses in a list."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agentdiet.common import credentials, wording
from agentdiet.common.errors import BadFile, Unreadable, UserError
from agentdiet.repository import disk

MAX_DEPTH = 3  # as in host/owner/name
_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>[^/]*)/*(?P<path>[^?#]*).*", re.I)
_SSH = re.compile(r"(?:[^/@:]+@)?(?P<host>[^/:\\]{2,}):/*(?P<path>(?!:).+)")
_SECRET = re.compile(
    r"(?<=://)(?!git@)[^/\s]*@"  # a token may stand as the user
    r"|(?<=://)[^/\s:]+:(?!\d+/)\S*@"  # a password with a slash
    r"|(?<![^\s'])[^/\s:@']+:[^/\s]+@"  # the same without a scheme
    r"|\?[^\s'=]+=[^\s']*"  # the query
)
_REF = re.compile(r"\w[\w./+@-]*")
_IS_JSON = "this looks like JSON; to read a saved survey, add --merge"
_NO_ADDRESS = "expected a git address, and optionally a commit, a branch or a tag"
_COMMENT = re.compile(r"(?:^|\s)#.*")


class Source(NamedTuple):
    name: str
    location: str  # a clone's folder, or an address to fetch from
    ref: str = ""  # what to fetch; "" for a clone, which is read where it is


def find(paths: Iterable[str], notice: Callable[[str], None]) -> list[Source]:
    """In the order of their names, so that every machine splits them into the same shards."""
    found: dict[str, Source] = {}
    for path in paths:
        sources = list(_in_folder(path, notice) if os.path.isdir(path) else _in_list(path))
        if not sources:
            raise UserError(f"{path} holds no git clones or addresses, so there is nothing to do")
        for source in sources:
            if (other := found.setdefault(source.name, source)) != source:
                both = " and ".join(map(_described, (other, source)))
                raise UserError(f"{both} would both be named {source.name}; leave one out")
    return sorted(found.values())


def without_passwords(text: str) -> str:
    return credentials.mask(_SECRET.sub("", text))


def is_bare(folder: str) -> bool:
    return all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))


def _described(source: Source) -> str:
    return without_passwords(source.location) + f" at {source.ref}" * bool(source.ref)


def _is_clone(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git")) or is_bare(folder)


def _in_folder(top: str, notice: Callable[[str], None]) -> Iterator[Source]:
    if _is_clone(top):
        yield Source(os.path.basename(os.path.abspath(top)), os.path.realpath(top))
        return
    without = []
    for child in _folders(top, notice):
        clones = list(_clones(child, MAX_DEPTH, notice))
        without += [] if clones else [os.path.basename(child)]
        for clone in clones:
            yield Source(os.path.relpath(clone, top).replace(os.sep, "/"), os.path.realpath(clone))
    if without:
        notice(f"no git clone was found in these folders of {top}: {wording.listed(without)}")


def _clones(folder: str, depth: int, notice: Callable[[str], None]) -> Iterator[str]:
    if _is_clone(folder):
        yield folder
    elif depth > 1:
        for child in _folders(folder, notice):
            yield from _clones(child, depth - 1, notice)


def _folders(parent: str, notice: Callable[[str], None]) -> list[str]:
    try:
        names = sorted(os.listdir(parent))
    except OSError as error:
        notice(f"{parent} was not searched for clones: {(error.strerror or '').lower()}")
        return []
    children = {os.path.join(parent, name): name.startswith(".") for name in names}
    # An organisation often has a repository named .github.
    return [
        c for c, is_hidden in children.items() if (_is_clone if is_hidden else os.path.isdir)(c)
    ]


def _in_list(path: str) -> Iterator[Source]:
    if not os.path.lexists(path):
        hint = "; put addresses in a file, one on each line" * bool(_remote(path))
        raise UserError(f"{without_passwords(path)}: no such file or folder{hint}")
    for number, line in enumerate(_lines(path), 1):
        if words := _COMMENT.sub("", line).split():
            address, ref = [*words, "HEAD"][:2]
            if address.startswith("{"):
                raise BadFile(path, number, _IS_JSON)
            if (
                words[2:]
                or address[0] == "-"
                or not (address.isprintable() and _REF.fullmatch(ref))
            ):
                raise BadFile(path, number, _NO_ADDRESS)
            yield _listed(address, ref, os.path.dirname(os.path.abspath(path)))


def _listed(address: str, ref: str, folder: str) -> Source:
    shown = without_passwords(address)
    if remote := _remote(shown):
        host = "" if remote["host"] in ("github.com", "") else f"{remote['host']}/"
        return Source(_trimmed(host + remote["path"]), address, ref)
    return Source(_trimmed(shown), os.path.join(folder, address), ref)


def _lines(path: str) -> list[str]:
    # Not as a `Document`, which would mask the token in an address.
    try:
        return disk.read(path).decode("utf-8-sig").splitlines()
    except Unreadable as error:
        raise UserError(f"{path}: it {error}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: it is not UTF-8 text") from None


def _remote(address: str) -> re.Match[str] | None:
    return _URL.fullmatch(address) or _SSH.fullmatch(address)


def _trimmed(name: str) -> str:
    return name.rstrip("/").removesuffix(".git").rstrip("/") or name
