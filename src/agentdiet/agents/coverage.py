"""Whether one load is sure to be there when another is."""

from agentdiet.agents.model import Load, Scope, Tier
from agentdiet.common import globs, paths


def covers(wide: Load, narrow: Load) -> bool:
    """Whether an agent that is sent `narrow` always has `wide` as well."""
    if wide.tier is Tier.ALWAYS:
        return True
    # Nothing says that two files which are opened on demand are opened together.
    return wide.tier is narrow.tier is Tier.SCOPED and _includes(wide.scope, narrow.scope)


def _includes(wide: Scope, narrow: Scope) -> bool:
    if wide.mode not in ("", narrow.mode) or wide.needs_start > narrow.needs_start:
        return False
    if wide.globs:
        return bool(narrow.globs) and set(narrow.globs) <= set(wide.globs)
    folders = [globs.fixed_folder(glob) for glob in narrow.globs] or [narrow.folder]
    return all(paths.is_within(folder, wide.folder) for folder in folders)
