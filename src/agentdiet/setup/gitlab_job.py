"""The GitLab CI job, which fails on new findings and uploads a Code Quality report."""

import re
import shlex
from typing import Any

import yaml

from agentdiet.documents.data import Malformed, parse_yaml, strings
from agentdiet.documents.document import Document, parsed
from agentdiet.repository.origin import Origin
from agentdiet.setup import yaml_edit
from agentdiet.setup.edits import read_back, refuse_if_malformed
from agentdiet.setup.plan import SetupPlan

FILE = ".gitlab-ci.yml"
_NAME = "agentdiet"
_JOB = """\
agentdiet:
  stage: {stage}
  image: python:3.13
  needs: []
  inherit:
    default: [tags]
  variables:
    GIT_DEPTH: "0" # history proves that a reference has gone stale
{rules}\
  script:
    - {install}
    - agentdiet check --format gitlab --fail-on never --out gl-code-quality-report.json
    - base=${{CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}}
    - if [ -z "$base" ]; then git fetch --quiet origin "$CI_DEFAULT_BRANCH"; fi
    - agentdiet check --since "${{base:-FETCH_HEAD}}"
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
"""
_RULES = """\
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
"""


def is_wanted(plan: SetupPlan, remote: str) -> bool:
    """A GitLab on any host shows in its file, but a mirror on GitHub has that file too."""
    host = re.split(r"[:/]", re.sub(r"^(?:[\w+]+://)?(?:[^/]*@)?", "", remote))[0].lower()
    return "gitlab" in host or (host != "github.com" and plan.snapshot.is_file(FILE))


def add(plan: SetupPlan, source: Origin | None) -> None:
    document = plan.existing(FILE) or parsed("", FILE)
    refuse_if_malformed(document, "YAML")
    if _NAME in _pipeline(document.content):
        plan.leave(FILE, "it has the job; edit its `pip install` line to move it")
    elif source and source.requirement:
        note = "a job that fails on new findings and uploads a Code Quality report"
        plan.add(FILE, _with_job(document, source.requirement), note)
    else:
        note = "no job added: a runner needs agentdiet's public address; give it with --source"
        plan.leave(FILE, note)


def _with_job(document: Document, requirement: str) -> bytes:
    pipeline = _pipeline(document.content)
    # Rules would start merge request pipelines that hold this job alone, in a project with none.
    has_rules = not pipeline or ("merge_request" in str(pipeline) and "workflow" not in pipeline)
    job = _JOB.format(
        stage=yaml_edit.flow(_stage(pipeline)),
        rules=_RULES * has_rules,
        install=yaml_edit.flow(f"pip install --quiet {shlex.quote(requirement)}"),
    )
    cause = "a job cannot be appended to it; write its top level in block style"
    splice = yaml_edit.appended(document.content, job)
    return read_back(document, [splice], _pipeline, pipeline | parse_yaml(job), cause)


def _pipeline(content: str) -> dict[str, Any]:
    """The file's last YAML document, since a `spec` header may come before it."""
    try:
        events = yaml.parse(content, yaml.SafeLoader)
        starts = [e.start_mark for e in events if isinstance(e, yaml.DocumentStartEvent)]
        pipeline = parse_yaml(content[starts[-1].index :]) if starts and starts[-1] else None
    except (yaml.YAMLError, Malformed):
        return {}
    return pipeline if isinstance(pipeline, dict) else {}


def _stage(pipeline: dict[str, Any]) -> str:
    """One that exists. It does not delay the job, which needs no other."""
    stages = [stage for stage in strings(pipeline.get("stages")) if stage[0] != "."]
    if stages:
        return next((stage for stage in ("lint", "test") if stage in stages), stages[0])
    # An included file may name the stages, and only .pre and .post are sure to be among them.
    return ".post" if "include" in pipeline or "stages" in pipeline else "test"
