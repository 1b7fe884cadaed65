"""The run of a GitHub Actions workflow, as the runner's variables and files describe it."""

import itertools
import os
import re
import tempfile
from collections.abc import Mapping
from typing import Any, NamedTuple

from agentdiet.common.errors import UserError
from agentdiet.documents.data import dig
from agentdiet.repository import disk

DEFAULT_CATEGORY = "agentdiet"
MAX_EVENT_BYTES = 32 * 1024 * 1024


class PullRequest(NamedTuple):
    number: int
    head: str


class Event(NamedTuple):
    base: str  # the commit that the change started from, or "" if there is no change
    base_name: str
    pull_request: PullRequest | None
    is_scanned: bool  # it is a run for a pull request, or for the default branch


def event() -> Event:
    name, path = os.environ.get("GITHUB_EVENT_NAME"), os.environ.get("GITHUB_EVENT_PATH")
    if not name or not path:
        raise UserError("this runs in GitHub Actions only; elsewhere, use `agentdiet check`")
    document = disk.named_by_user(path, MAX_EVENT_BYTES)
    if error := document.malformed:
        raise UserError(f"{path}: the event is not valid JSON ({error.cause})")
    payload = document.settings
    if pull := payload.get("pull_request"):
        number = dig(pull, "number")
        base, head = (_commit(dig(pull, end, "sha")) for end in ("base", "head"))
        if not (isinstance(number, int) and base and head):
            raise UserError(f"{path}: the pull request has no number, base or head")
        base_name = str(dig(pull, "base", "ref") or base[:7])
        return Event(base, base_name, PullRequest(number, head), name == "pull_request")
    base = _commit(dig(payload, "merge_group", "base_sha") or payload.get("before"))
    default = f"refs/heads/{dig(payload, 'repository', 'default_branch')}"
    is_on_default = name == "schedule" or os.environ.get("GITHUB_REF") == default
    # A comment on a pull request runs as the default branch, whatever the job goes on to check.
    is_about_pull = dig(payload, "issue", "pull_request") is not None
    return Event(base, base[:7], None, is_on_default and not is_about_pull)


def category(claim: bool) -> str:
    """A job may upload once for each category, so each later use that claims one is numbered."""
    name, folder = text_input("category"), os.environ.get("RUNNER_TEMP")  # emptied for each job
    if claim and not name.isprintable():
        raise UserError(f"the input category must be one line of text, not {name!r}")
    if name or not claim:
        return name
    name, numbers = DEFAULT_CATEGORY, itertools.count(2)
    if folder:
        while os.path.exists(f"{folder}/{name}.category"):
            name = f"{DEFAULT_CATEGORY}-{next(numbers)}"
        os.mkdir(f"{folder}/{name}.category")
    return name


def text_input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def switch(name: str) -> bool:
    value = text_input(name).lower() or "true"
    if value not in ("true", "false"):
        raise UserError(f"the input {name} must be true or false, not {value!r}")
    return value == "true"


def files_url(commit: str) -> str:
    server, name = (os.environ.get(f"GITHUB_{key}") for key in ("SERVER_URL", "REPOSITORY"))
    return f"{server}/{name}/blob/{commit}" if server and name else ""


def set_outputs(outputs: Mapping[str, object]) -> None:
    lines = "".join(f"{name}={value}\n" for name, value in outputs.items())
    _append(os.environ.get("GITHUB_OUTPUT"), lines, "GITHUB_OUTPUT")


def add_summary(markdown: str) -> None:
    _append(os.environ.get("GITHUB_STEP_SUMMARY"), markdown, "GITHUB_STEP_SUMMARY")


def write_sarif(text: str) -> str:
    folder = tempfile.mkdtemp(prefix="agentdiet-", dir=os.environ.get("RUNNER_TEMP"))
    path = os.path.join(folder, "agentdiet.sarif")
    _append(path, text, "the SARIF file")
    return path


def _append(path: str | None, text: str, name: str) -> None:
    if path:
        try:
            with open(path, "a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                file.write(text)
        except OSError as error:
            raise UserError(f"cannot write {name} ({path}): {error.strerror}") from None


def _commit(value: Any) -> str:
    """A push that creates a branch starts from zeros."""
    is_id = isinstance(value, str) and re.fullmatch(r"[0-9a-f]{40,64}", value)
    return str(value) if is_id and value.strip("0") else ""
