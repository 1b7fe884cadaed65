"""What the entries of an agent's store are, judged by name and size alone."""

import enum
import re
from typing import NamedTuple

from agentdiet.common import paths

BYTES_PER_TOKEN = 4
MAX_FILE_TOKENS = 8_000
MAX_FOLDER_TOKENS = 4_096
IDLE_DAYS = 30


class StoreKind(enum.Enum):
    CONTEXT = "context"
    HISTORY = "history"
    CACHE = "cache"
    LOG = "log"
    SECRET = "secret"
    DATABASE = "database"
    SETTINGS = "settings"
    OTHER = "other"


_RULE_FOLDERS = {"rules", "steering", "instructions"}
_PARKED_FOLDERS = {"skills", "plugins"}
_LISTED_FOLDERS = {"agents", "commands"}
_INSTRUCTION_FILES = {
    "agents.md", "agent.md", "agents.override.md", "claude.md", "gemini.md", "global_rules.md",
    "copilot-instructions.md", ".goosehints",
}  # fmt: skip
_NAMES = {
    StoreKind.SECRET: """
        auth.json .credentials.json credentials.json credentials oauth_creds.json secrets.json
        secrets.yaml secrets .env mcp-auth.json mcp-oauth-tokens.json oauth-keys.env
    """,
    StoreKind.HISTORY: """
        history history.jsonl history.json session_index.jsonl projects sessions archived_sessions
        session-state session-env file-history chats conversations transcripts checkpoints tasks
        todos plans backups
    """,
    StoreKind.CACHE: """
        cache caches .cache tmp .tmp temp paste-cache image-cache stats-cache.json
        models_cache.json shell-snapshots shell_snapshots statsig index downloads node_modules
    """,
    StoreKind.LOG: "log logs debug telemetry",
    StoreKind.SETTINGS: """
        settings settings.json settings.local.json config.json config.toml config.yaml config.yml
        .claude.json mcp.json mcp_config.json mcp-config.json opencode.json opencode.jsonc
        keybindings.json keymap.json hooks hooks.json argv.json cli-config.json .aider.conf.yml
    """,
}
_BY_NAME = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_BY_SUFFIX = {
    ".mdc": StoreKind.CONTEXT,
    ".log": StoreKind.LOG,
    **dict.fromkeys((".pem", ".key"), StoreKind.SECRET),
    **dict.fromkeys((".db", ".sqlite", ".sqlite3", ".vscdb"), StoreKind.DATABASE),
}


def kind_of(name: str, is_folder: bool) -> StoreKind:
    name = name.lower()
    if is_folder:
        is_context = name in _RULE_FOLDERS | _PARKED_FOLDERS | _LISTED_FOLDERS
        return StoreKind.CONTEXT if is_context else _BY_NAME.get(name, StoreKind.OTHER)
    if name in _INSTRUCTION_FILES:
        return StoreKind.CONTEXT
    suffix = re.sub("-(wal|shm|journal)$", "", paths.suffix(name))  # SQLite's side files
    return _BY_NAME.get(name) or _BY_SUFFIX.get(suffix, StoreKind.OTHER)


class StoreEntry(NamedTuple):
    """A file or folder directly in a store."""

    name: str
    is_folder: bool
    is_link: bool  # and so not measured
    files: int
    bytes: int
    idle_days: int  # since any file in it was changed
    unreadable: int = 0  # places in it that could not be listed

    @property
    def kind(self) -> StoreKind:
        kind = kind_of(self.name, self.is_folder)
        # A link is not followed, so it may lead to a folder.
        return kind_of(self.name, True) if self.is_link and kind is StoreKind.OTHER else kind

    @property
    def tokens(self) -> int:
        most = MAX_FOLDER_TOKENS if self.is_folder else MAX_FILE_TOKENS
        return min(self.bytes // BYTES_PER_TOKEN, most) if self.kind is StoreKind.CONTEXT else 0

    @property
    def advice(self) -> str:
        name = self.name.lower()
        if self.kind is not StoreKind.CONTEXT or name in _LISTED_FOLDERS:
            return ""
        if name in _PARKED_FOLDERS:
            return "park?" if self.files and self.idle_days >= IDLE_DAYS else ""
        return "keep"


class Store(NamedTuple):
    agent: str  # "" for a folder that several agents share
    path: str
    entries: list[StoreEntry]  # the largest first

    @property
    def files(self) -> int:
        return sum(entry.files for entry in self.entries)

    @property
    def bytes(self) -> int:
        return sum(entry.bytes for entry in self.entries)

    @property
    def tokens(self) -> int:
        return sum(entry.tokens for entry in self.entries)
