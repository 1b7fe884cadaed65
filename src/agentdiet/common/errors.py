"""The failures that are the input's fault, not ours."""


class UserError(Exception):
    """The run cannot go on. The message names the cause and, where it can, what to do."""


class BadFile(UserError):
    """A file of ours (config, baseline) is wrong at a known line."""

    def __init__(self, path: str, line: int, cause: str) -> None:
        super().__init__(f"{path}:{line}: {cause}")
        self.path, self.line, self.cause = path, line, cause


class MissingObjects(UserError):
    """A partial clone lacks objects that are needed. Once fetched, they may name others."""

    def __init__(self, message: str, object_ids: list[str]) -> None:
        super().__init__(message)
        self.object_ids = object_ids


class Unreadable(Exception):
    """One file cannot be read. The message completes "it ..."; the run carries on."""
