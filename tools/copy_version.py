"""Copy `agentdiet.__version__` into the manifests of the extension and the plugin.

Those are installed straight from a clone, so each must hold the number itself.
"""

import re
from pathlib import Path

from agentdiet import __version__

ROOT = Path(__file__).parent.parent
MANIFESTS = (
    "editors/vscode/package.json",
    "editors/vscode/package-lock.json",
    "plugins/claude-code/.claude-plugin/plugin.json",
)
_OWN_VERSION = re.compile(r'("name": "agentdiet",[^{}]*?"version": ")[^"]*')


def with_version(manifest: str) -> str:
    return _OWN_VERSION.sub(rf"\g<1>{__version__}", manifest)


if __name__ == "__main__":
    for name in MANIFESTS:
        (ROOT / name).write_text(with_version((ROOT / name).read_text("utf-8")), "utf-8")
