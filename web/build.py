"""Writes the static site: the page, Pyodide, the engine as one archive, and the editions."""

import gzip
import html
import io
import json
import shutil
import subprocess
import zipfile
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from string import Template
from typing import NamedTuple

from agentdiet import __version__
from agentdiet.output.html import page
from web import editions, imports

HERE = Path(__file__).parent
PYODIDE = HERE / "node_modules" / "pyodide"
_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs")


class Hosts(NamedTuple):
    """The only addresses, besides its own, that the page may call."""

    api: str = "https://api.github.com/"
    raw: str = "https://raw.githubusercontent.com/"


def build(out: Path, hosts: Hosts, source: str = "") -> None:
    """`source` is the address of agentdiet's repository, for the install command."""
    if not PYODIDE.exists():
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=HERE, check=True)
    shutil.copytree(HERE / "site", out, dirs_exist_ok=True)
    (out / "report.css").write_text(page.stylesheet(), "utf-8")
    _write_engine(out / "engine")
    editions.write(out / "state", source)
    values = {
        **hosts._asdict(),
        "version": __version__,
        "install": f"git+{source}" if source else "path/to/your/clone/of/agentdiet",
    }
    template = Template((HERE / "site" / "index.html").read_text("utf-8"))
    text = template.substitute({name: html.escape(value) for name, value in values.items()})
    (out / "index.html").write_text(text, "utf-8")


def download_size(out: Path) -> int:
    """The bytes of the page with its engine. The editions are pages of their own."""
    return sum(file.stat().st_size for file in (*out.glob("*.*"), *out.glob("engine/*")))


def _write_engine(out: Path) -> None:
    out.mkdir(exist_ok=True)
    for name in _PYODIDE_FILES:
        shutil.copy(PYODIDE / name, out)
    with zipfile.ZipFile(PYODIDE / "python_stdlib.zip") as archive:
        standard = _archive((name, archive.read(name)) for name in archive.namelist())
    names = imports.reached()
    libraries = sorted(imports.libraries(names))
    files = dict(imports.own_files(names))
    files.update(file for library in libraries for file in imports.library_files(library))
    large = {
        "python.bin": (PYODIDE / "pyodide.asm.wasm").read_bytes(),
        "library.bin": standard,
        "agentdiet.bin": _archive((name, file.read_bytes()) for name, file in files.items()),
    }
    # Compressed here, so that the size of the download does not depend on the web server.
    sizes = {
        name: (out / name).write_bytes(gzip.compress(data, 6, mtime=0))
        for name, data in large.items()
    }
    lock = json.loads((PYODIDE / "pyodide-lock.json").read_text("utf-8")) | {"packages": {}}
    (out / "manifest.json").write_text(json.dumps({"lock": lock, "sizes": sizes}), "utf-8")
    (out / "licences.txt").write_text("\n\n".join(_licences(libraries)), "utf-8")


def _archive(files: Iterable[tuple[str, bytes]]) -> bytes:
    """A zip file without compression: compressing it whole makes it a tenth smaller."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def _licences(libraries: list[str]) -> Iterator[str]:
    yield (
        "Pyodide is under the Mozilla Public License 2.0: https://github.com/pyodide/pyodide\n"
        "It includes Python, under the PSF License: https://docs.python.org/3/license.html"
    )
    for name in ("agentdiet", *libraries):
        for file in metadata.files(name) or ():
            if file.name.startswith(("LICENSE", "NOTICE")):
                yield f"==> {name}: {file.name} <==\n{file.read_text('utf-8')}"
