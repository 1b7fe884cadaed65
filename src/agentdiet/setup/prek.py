"""prek's own config, which it reads in place of pre-commit's."""

from agentdiet.repository.origin import Origin
from agentdiet.setup import hook_python, pre_commit_config, toml_edit
from agentdiet.setup.plan import SetupPlan

FILE = "prek.toml"


def add(plan: SetupPlan, source: Origin | None) -> None:
    document = plan.existing(FILE)
    assert document is not None
    if pre_commit_config.HOOK_ID in pre_commit_config.hook_ids(document):
        plan.leave(FILE, "it has the hook; edit its repo and rev to move it")
        return
    python = hook_python.version(document.settings) if source else None
    edited = toml_edit.with_item(document, "repos", pre_commit_config.hook_entry(source, python))
    plan.add(FILE, edited, pre_commit_config.note(source))
    plan.next_steps.append("Run `prek install`, so that git calls the hook.")
