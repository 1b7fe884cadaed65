"""Build the page and serve it on this machine.

Example: python -m web --clones ~/src
"""

import argparse
import contextlib
import shutil
import tempfile
import threading
from pathlib import Path

from web.build import PYODIDE, Hosts, build
from web.servers import ClonesServer, serve_site


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m web", description=__doc__)
    add, add_either = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add_either("--out", type=Path, metavar="DIR", help="write the site there, and do not serve it")
    add_either("--clones", type=Path, metavar="DIR", help="serve these clones in GitHub's place")
    add("--port", type=int, default=8000, help="the port to serve on (8000)")
    add("--source", default="", metavar="URL", help="agentdiet's address, for the install command")
    args = parser.parse_args()
    if args.clones and not args.clones.is_dir():
        parser.error(f"{args.clones}: no such folder")
    if not PYODIDE.exists() and not shutil.which("npm"):
        parser.error("the build needs npm, to install Pyodide; install Node.js first")
    try:
        if args.out:
            build(args.out, Hosts(), args.source)
        else:
            _serve(args.port, args.clones, args.source)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot {'build the site' if args.out else f'use port {args.port}'}: {error}")


def _serve(port: int, clones: Path | None, source: str) -> None:
    with contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
        out = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = stack.enter_context(serve_site(out, port))
        hosts = stack.enter_context(ClonesServer(clones, site.url)).hosts if clones else Hosts()
        build(out, hosts, source)
        print(f"The page is at {site.url}/ until you press Ctrl+C.", flush=True)
        threading.Event().wait()


main()
