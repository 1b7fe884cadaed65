"""Pack the o200k_base vocabulary into the package: python -m tools.pack_tokens [FILE]

FILE is o200k_base.tiktoken, gzipped or not. Without it, tiktoken's own address is used.
"""

import base64
import gzip
import hashlib
import sys
import urllib.request
from pathlib import Path

from agentdiet.tokens import table

ADDRESS = "https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"
SHA_256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"


def main(arguments: list[str]) -> str | None:
    source = arguments[0] if arguments else ADDRESS
    try:
        if arguments:
            data = Path(source).read_bytes()
        else:
            with urllib.request.urlopen(source, timeout=60) as reply:
                data = reply.read()
        if source.endswith(".gz"):
            data = gzip.decompress(data)
    except OSError as error:
        return f"{source}: {error}"
    if hashlib.sha256(data).hexdigest() != SHA_256:
        return f"{source} is not the file that tiktoken pins (SHA-256 {SHA_256})"
    lines = (line.split() for line in data.splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in lines}
    Path(table.PATH).write_bytes(table.pack(ranks))
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
