"""What `check` would report after an edit, against what it reported before."""

import copy
from collections import Counter

from agentdiet.common import wording
from agentdiet.config import Config
from agentdiet.engine import parts, suppress
from agentdiet.engine.check import Result, check, variant
from agentdiet.engine.compare import as_before, compare
from agentdiet.findings import Finding, Severity, selects
from agentdiet.project import Project
from agentdiet.rules import RULES, is_called_for

# An edit of a source always leaves the generator's outputs behind.
_OF_OUTPUTS = ("misconfigured/leftover-output", "misconfigured/outdated-output")
_PER_FILE = "non-english/prose"  # advice that moved text can draw again in its new file


def guarded(project: Project) -> Result:
    """What a fix must not make worse, be it found by a rule that this run leaves out."""
    config = project.config
    plain = config._replace(select=(), ignore=())
    # Whether a suppression is still used shows only if every rule runs.
    marked = config.suppressions or any(suppress.MARK in d.content for d in project.documents)
    running = [rule for rule in RULES if config.runs(rule) or plain.runs(rule)]
    if marked:
        return _checked(project, running)
    every = _selecting(project, running)
    return _checked(
        project, [r for r in running if is_called_for(every, r) and not _is_advice(config, r)]
    )


def advised(project: Project) -> Result:
    """The advice that comes with a fix, which is always a move."""
    fixing = (rule for rule in RULES if is_called_for(project, rule) and RULES[rule].fix)
    return _checked(project, [rule for rule in fixing if _is_advice(project.config, rule)])


def of_family(project: Project, family: str) -> Result:
    return _checked(project, [r for r in RULES if selects(family, r) and project.config.runs(r)])


def worsening(base: Result, result: Result, least: Severity = Severity.WARNING) -> str:
    """A clause on the first finding that is new or worse; "" if there is none."""
    if crashes := [crash for crash in result.crashes if crash not in base.crashes]:
        return crashes[0]
    for new in _new(base, result, least):
        said = wording.shortened(new.message.removesuffix("."), 160)
        return f"{new.rule} would then report in {new.place.path}: {said}"
    return ""


def new_warnings(before: Project, after: Project) -> list[Finding]:
    """Such as a contradiction between two lines that no agent used to get together."""
    old, new = before.cached(guarded), after.cached(guarded)
    # A warning about a line that has moved to another file is the same warning.
    known = {_on_line(before, part) for part in parts.of(old.findings)}
    return [f for f in _new(old, new, Severity.WARNING) if _on_line(after, f) not in known]


def new_finding(before: Project, after: Project) -> str:
    """A clause on what `check` would report more of, even as `info`; "" if nothing."""
    old, new = before.cached(_once_added), after.cached(_once_added)
    more = Counter(f.rule for f in new.findings) - Counter(f.rule for f in old.findings)
    found = [finding for finding in new.findings if finding.rule in more]
    return worsening(old, new._replace(findings=found), Severity.INFO)


def _new(base: Result, result: Result, least: Severity) -> list[Finding]:
    found = compare(result, as_before("the edit", base)).findings
    return [f for f in found if f.severity >= least and f.rule not in _OF_OUTPUTS]


def _once_added(project: Project) -> Result:
    """What `check` reports after `git add`, so that a second run judges a step as the first did."""
    if not project.snapshot.tree.untracked.isdisjoint(project.readers):
        project = variant(project, project.snapshot.all_tracked())
    result = project.cached(guarded)
    advice = _checked(project, [_PER_FILE] if project.config.runs(_PER_FILE) else [])
    more = [finding for finding in advice.findings if finding not in result.findings]
    return result._replace(findings=[*result.findings, *more])


def _on_line(project: Project, finding: Finding) -> tuple[str, str]:
    document = project.store.get(finding.place.path)
    lines = document.content.split("\n") if document else []
    return finding.rule, "".join(lines[finding.place.line - 1 : finding.place.line]).strip()


def _is_advice(config: Config, rule: str) -> bool:
    raised = config.severities.get(config.setting(rule) or "") or Severity.INFO
    return max(RULES[rule].severity, raised) is Severity.INFO


def _checked(project: Project, rules: list[str]) -> Result:
    return check(_selecting(project, rules)) if rules else Result(project, [])


def _selecting(project: Project, rules: list[str]) -> Project:
    project.cached(_loaded)
    narrowed = copy.copy(project)  # it shares all that the project has worked out, or will
    narrowed.config = project.config._replace(select=tuple(rules), ignore=())
    return narrowed


def _loaded(project: Project) -> object:
    return project.documents, project.in_use
