from tests.helpers import Repo
from tools import break_references

INSTRUCTIONS = """\
Start in `src/ferry/main.py`.

Send mail through `MailQueue`.

Run `npm run lint` first.

The pages use React 18.

Read `checklist.txt` if it exists.

Keep `notes.txt` short.
"""


def test_each_kind_is_broken_and_counted_with_and_without_history(tmp_path, capsys):
    repo = Repo(tmp_path / "clones/ferry")
    repo.commit(
        {
            "AGENTS.md": INSTRUCTIONS,
            "src/ferry/main.py": "print()\n",
            "src/ferry/mail.py": "class MailQueue:\n    pass\n",
            "checklist.txt": "Ropes\n",
            "notes.txt": "Tides\n",
            "notes.txt.example": "",
            "package.json": '{"scripts": {"lint": "eslint"}, "dependencies": {"react": "^18.2.0"}}',
        }
    )

    break_references.main([str(tmp_path / "clones"), "--misses"])

    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "missed ferry AGENTS.md:11 notes.txt"
    assert lines[3:] == [
        "| path | 3 | 2 (67%) | 1 (33%) |",
        "| identifier | 1 | 1 (100%) | 0 (0%) |",
        "| script | 1 | 1 (100%) | 1 (100%) |",
        "| version | 1 | 1 (100%) | 1 (100%) |",
    ]
    assert repo.git("status", "--porcelain") == ""
