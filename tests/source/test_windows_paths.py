"""Paths on disk become the `/` paths of a tree. No test runs on Windows, so its path rules are swapped in."""

import ntpath
from types import SimpleNamespace

import pytest

from quota_lint.source import tree


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    monkeypatch.setattr(tree, "os", SimpleNamespace(path=ntpath, sep="\\"))


@pytest.mark.parametrize(
    ("path", "expected"),
    [(r"C:\repo\apps\web", "apps/web"), (r"c:\other", "../other"), (r"D:\cache\chart", "D:/cache/chart")],
)
def test_relative_path(path, expected):
    assert tree.relative_path(path, r"C:\repo") == expected


@pytest.mark.parametrize("target", [r"..\base\quota.yaml", r"C:\repo\base\quota.yaml"])
def test_target_of_a_link(target):
    assert tree.relative_target(r"C:\repo\prod\quota.yaml", target) == "../base/quota.yaml"
