"""Surveys one repository, in a process of its own: `python -m agentdiet.survey.worker FOLDER`.

It reads its job from that scratch folder, fetches into it, and leaves the row there.
"""

import gc
import pickle
import subprocess
import sys
from collections import Counter
from pathlib import Path

from agentdiet.agents.model import Tier
from agentdiet.common.errors import UserError
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.engine import gaps, token_usage
from agentdiet.engine.check import Options, check, open_project
from agentdiet.findings import Severity
from agentdiet.repository import git
from agentdiet.repository.cache import Cache
from agentdiet.repository.checkout import Repository
from agentdiet.rewrite.plan import route
from agentdiet.snapshot.view import Snapshot
from agentdiet.survey import sources
from agentdiet.survey.model import SurveyRow
from agentdiet.survey.runner import JOB_FILE, ROW_FILE, SurveyPolicy, blank_row
from agentdiet.survey.sources import Source

_FETCH_FLAGS = ("--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--update-shallow")


def survey(source: Source, policy: SurveyPolicy, scratch: Path) -> SurveyRow:
    root = _fetch(source, scratch / "clone") if source.ref else source.location
    reader = git.Git(root)
    repository = Repository(root, reader, Cache())
    commit = reader.commit("FETCH_HEAD" if source.ref else "HEAD") or ""
    if not source.ref and not sources.is_bare(root):
        # Given a damaged .git folder, git would answer for a repository further up.
        if reader.run("rev-parse", "--show-cdup").strip():
            raise UserError("its .git folder is damaged")
        snapshot = repository.work_tree()
    elif commit:
        snapshot = repository.at(commit)
    else:
        raise UserError("it has no commits")
    date = reader.value("show", "-s", "--format=%cs", commit, "--") if commit else ""
    return _measured(blank_row(source)._replace(commit=commit, date=date), snapshot, policy)


def _fetch(source: Source, clone: Path) -> str:
    """One commit and its history. Nothing is checked out, so no filter or hook can run."""
    clone.mkdir()
    fetch = ("fetch", "-q", *_FETCH_FLAGS, "--", source.location, source.ref)
    for arguments in (("init", "-q", "--template="), fetch):
        pipe = subprocess.PIPE
        command = [git.program(), *arguments]
        try:
            process = subprocess.Popen(command, cwd=clone, stdin=pipe, stdout=pipe, stderr=pipe)
        except OSError as error:
            raise UserError(f"git cannot be started: {error.strerror}") from None
        git.GitProcess(process, arguments[0]).output()
    return str(clone)


def _measured(row: SurveyRow, snapshot: Snapshot, policy: SurveyPolicy) -> SurveyRow:
    config = Document(policy.config_path, Text(policy.config)) if policy.config_path else None
    project = open_project(snapshot, Options(config, policy.overrides))
    result = check(project)
    if result.crashes:
        raise UserError(result.crashes[0])
    usage = token_usage.usage(project)
    is_complete = not gaps.in_totals(result.gaps)
    target = route.next_target(project) if is_complete else None
    severities = Counter(found.severity for found in result.findings)
    rules = Counter(found.rule for found in result.findings if found.severity > Severity.INFO)
    return row._replace(
        files=len({file.path for file in usage.files if file.tier is not Tier.CONFIG}),
        agents={agent: project.total(agent) for agent in project.in_use},
        headline=usage.headline,
        complete=is_complete,
        history=snapshot.history.complete,
        unchecked=sum(bool(gap.path) for gap in result.gaps),
        errors=severities[Severity.ERROR],
        warnings=severities[Severity.WARNING],
        info=severities[Severity.INFO],
        rules=dict(sorted(rules.items())),
        saving=usage.headline - route.to(project, target).end if target else 0,
    )


def main(scratch: Path) -> None:
    gc.set_threshold(200_000)  # as for any short run
    source, policy = pickle.loads((scratch / JOB_FILE).read_bytes())
    try:
        row = survey(source, policy, scratch)
    except UserError as error:
        row = blank_row(source, str(error))
    (scratch / ROW_FILE).write_bytes(pickle.dumps(row))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
