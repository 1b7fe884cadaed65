"""Results go to standard output or a file, and notices to standard error."""

import contextlib
import io
import os
import sys

from agentdiet.common.errors import UserError

TYPE_CHECKING = False  # importing typing would take a tenth of the hook's early exit
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agentdiet.output.table import TextTable


def prepare_streams() -> None:
    """UTF-8 and LF whatever the locale, so that the same input gives the same bytes."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def write(text: str, out: str | None = None) -> None:
    try:
        if out is None:
            sys.stdout.write(text)
            sys.stdout.flush()
            return
        from agentdiet.cli import out_file

        out_file.write(out, text.encode(errors="backslashreplace"))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"cannot write {out or 'the output'}: {error.strerror}") from None


def write_tables(tables: "Iterable[TextTable]", out: str | None) -> None:
    from agentdiet.output import table_text

    write(table_text.render(tables, columns(out), has_colour(out)), out)


def notice(message: str) -> None:
    if not (message.isascii() and message.isprintable()) or "##" in message:
        from agentdiet.output.terminal import printable

        message = printable(message)
    with contextlib.suppress(OSError):
        print(f"agentdiet: {message}", file=sys.stderr, flush=True)


def has_colour(out: str | None = None) -> bool:
    if out or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return bool(os.environ.get("FORCE_COLOR")) or sys.stdout.isatty()


def columns(out: str | None = None) -> int:
    if out is None and sys.stdout.isatty():
        with contextlib.suppress(OSError):
            return max(40, min(os.get_terminal_size().columns or 100, 120))
    return 100
