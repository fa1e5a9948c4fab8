"""Whatever the edits, `git apply` makes of their diff what writing them would."""

import random
import subprocess

import pytest

from quota_lint.config.project import open_project
from quota_lint.model.origin import Place
from quota_lint.report.diff import as_diff
from quota_lint.source.editing import Edit, edited


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("seed", range(20))
def test_git_applies_the_diff(tmp_path, monkeypatch, seed, end):
    pick = random.Random(seed)
    count = pick.randint(1, 40)
    text = end.join(["a: 1"] * count) + end * (seed % 2)
    ways = [(4, "1", "2"), (5, "", "\nb: 1"), (1, "", "a: 1\n"), (4, "1", "\n  c: 1\n  d: 1")]
    chosen = {line: pick.choice(ways) for line in pick.sample(range(1, count + 1), pick.randint(1, min(count, 5)))}
    edits = [Edit(Place("a.yaml", line, at, at + len(old)), old, new) for line, (at, old, new) in chosen.items()]
    edits += [Edit(Place("a.yaml", count + 1, 1, 1), "", "z: 1\n")] * (seed % 4 == 1)
    (tmp_path / "a.yaml").write_bytes(text.encode())
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "apply"], input=as_diff(edits, open_project(["."])).encode(), check=True)
    assert (tmp_path / "a.yaml").read_bytes() == edited(text, edits).encode()
