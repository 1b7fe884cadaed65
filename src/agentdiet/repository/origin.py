"""Where this copy of agentdiet came from. It is on no package index, so nothing else can say."""

import json
import os
import re
from importlib import metadata
from typing import NamedTuple
from urllib.parse import urlsplit

from agentdiet.common.errors import UserError
from agentdiet.documents.data import dig
from agentdiet.repository.git import Git

_SCP_STYLE = re.compile(r"[\w.-]+@[\w.-]+:.+")  # git@host:owner/name
_PLAIN_WORD = r"[^\s\x00-\x1f\x7f${}-][^\s\x00-\x1f\x7f${}]*"  # a workflow expands ${{ }}
SHORT_COMMIT = r"[0-9a-fA-F]{4,39}"


class Origin(NamedTuple):
    address: str  # an address, or a path on this machine
    rev: str = ""  # empty if it is no git repository, such as a wheel

    @property
    def on_github(self) -> str | None:
        """As "owner/name"."""
        pattern = r"(?:https://|(?:ssh://)?git@)github\.com[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?"
        match = re.fullmatch(pattern, self.address)
        return match[1] if match else None

    @property
    def public_address(self) -> str | None:
        """One that a CI runner or a teammate can clone without a key."""
        address = f"https://github.com/{self.on_github}" if self.on_github else self.address
        is_public = self.rev and address.startswith(("https://", "http://", "git://"))
        return address if is_public else None

    @property
    def requirement(self) -> str | None:
        """What to give to `pip install` on another machine."""
        return f"git+{self.public_address}@{self.rev}" if self.public_address else None


def is_remote(address: str) -> bool:
    return bool(_SCP_STYLE.fullmatch(address)) or bool(re.match(r"(?!file:)[\w+]+://", address))


def installed() -> Origin | None:
    """What the installer recorded, followed to the published repository if it was a clone."""
    address, commit, is_folder = _recorded()
    if is_remote(address):
        return Origin(address, commit)
    if address and (commit or is_folder):
        return of_clone(local_path(address), commit or "HEAD") or Origin(address)
    return Origin(address) if address else None


def chosen(address: str | None, rev: str | None) -> Origin | None:
    """The origin that --source and --rev name. What they leave out is the installed one's."""
    if rev is not None and not re.fullmatch(_PLAIN_WORD, rev):
        raise UserError(f"--rev {rev!r} is not the name of a tag or a commit")
    if address and not is_remote(address):
        return _local(address, rev)
    own = installed()
    rev = rev and in_full(rev)
    if address is None:
        if rev and not (own and own.rev):
            raise UserError("this copy was not installed from git, so --rev needs --source")
        return own._replace(rev=rev) if own and rev else own
    if not re.fullmatch(_PLAIN_WORD, address) or without_credentials(address) != address:
        raise UserError("--source takes a plain git address, without a user name or a token")
    if not (rev := rev or (own.rev if own else "")):
        raise UserError("this copy was not installed from git, so --source needs --rev")
    return Origin(address, rev)


def _local(address: str, rev: str | None) -> Origin:
    folder = local_path(address)
    found = of_clone(folder, rev or "HEAD") if os.path.isdir(folder) else None
    if found is None:
        raise UserError(f"--source {address}: no git repository with {rev or 'a commit'} is there")
    return found


def in_full(rev: str) -> str:
    """A short commit id in full, if it is the installed commit or the installed clone has it."""
    if not re.fullmatch(SHORT_COMMIT, rev):
        return rev
    address, commit, _ = _recorded()
    if commit.startswith(rev.lower()):
        return commit
    found = of_clone(local_path(address), rev) if address and not is_remote(address) else None
    return found.rev if found and found.rev.startswith(rev.lower()) else rev


def home_page() -> str | None:
    """The web address of the repository that this was installed from, if there is one."""
    address, commit, _ = _recorded()
    return address.removesuffix(".git") if commit and address.startswith("https://") else None


def of_clone(folder: str, ref: str) -> Origin | None:
    """A clone's remote if that has the commit, or else the clone itself."""
    git = Git(folder)
    commit = git.commit(ref) if os.path.lexists(os.path.join(folder, ".git")) else None
    if commit is None:
        return None
    remote = without_credentials(git.value("config", "remote.origin.url"))
    if is_remote(remote) and git.value("for-each-ref", "--contains", commit, "refs/remotes/origin"):
        return Origin(remote, commit)
    return Origin(folder.replace(os.sep, "/"), commit)


def local_path(address: str) -> str:
    from urllib.request import url2pathname

    is_url = address.startswith("file:")
    return os.path.abspath(url2pathname(urlsplit(address).path) if is_url else address)


def without_credentials(address: str) -> str:
    """A user name can be a token over HTTP; over SSH it is needed."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", address)


def _recorded() -> tuple[str, str, bool]:
    try:
        record = json.loads(metadata.distribution("agentdiet").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return "", "", False
    address = without_credentials(str(dig(record, "url") or ""))
    commit = str(dig(record, "vcs_info", "commit_id") or "")
    return address, commit, dig(record, "dir_info") is not None
