import random

from agentdiet.output.edits import git_patch
from agentdiet.rewrite.proof.result import Plan
from tests.helpers import project_of
from tools.check_fixes import git


def test_git_applies_the_diff_between_any_two_texts(repo):
    rng = random.Random(1)

    def text():
        lines = (f"{rng.randrange(30)}{rng.choice(['', '', '', chr(13)])}" for _ in range(40))
        kept = [line * rng.randint(0, 1) for line in sorted(lines)][: rng.randrange(40)]
        return ("\n".join(kept) + rng.choice(["", "\n"])).encode()

    old, new = ({f"{n}.md": text() for n in range(150)} for _ in range(2))
    new = {path: data for path, data in new.items() if data != old[path]} | {"new/a.md": b"a"}
    project = project_of(old)
    repo.write(old)
    git(repo.root, "apply", given=git_patch.render(Plan(project, project, [], [], new, {})))
    assert {path: (repo.root / path).read_bytes() for path in new} == new
