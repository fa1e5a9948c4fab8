import pytest

from fleets import builder
from quota_lint.source.changes import EarlierReader
from quota_lint.source.reader import Reader
from quota_lint.source.worktree import WorkTree
from support import write

WEB = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %d}}"
PLUGIN = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: scale}, path: patch.yaml}"


@pytest.mark.parametrize("entry", ["plugins/one.yaml", "plugins/list.yaml", "plugins"])
def test_a_change_to_a_file_that_a_plugin_names_is_seen(entry, tmp_path):
    files = {
        "kustomization.yaml": f"resources: [web.yaml]\ntransformers: [{entry}]",
        "web.yaml": WEB % 1,
        "plugins/kustomization.yaml": "resources: [one.yaml]",
        "plugins/one.yaml": PLUGIN,
        "plugins/list.yaml": f"{{apiVersion: v1, kind: List, items: [{PLUGIN}]}}",
    }
    before, now = (WorkTree(write(tmp_path / str(count), files | {"patch.yaml": WEB % count})) for count in (2, 3))
    current = Reader(now)
    build = builder()
    assert [build(each, ".").objects[0].spec["replicas"] for each in (current, EarlierReader(before, current))] == [
        3,
        2,
    ]


@pytest.mark.parametrize(
    ("before", "now"),
    [
        ({"base/kustomization.yaml": "resources: []"}, {"base/kustomization.yml": "resources: [../web.yaml]"}),
        (
            {"base/kustomization.yaml": "resources: []"},
            {"base/kustomization.yaml": "resources: []", "base/Kustomization": ""},
        ),
    ],
)
def test_a_kustomization_under_another_name_is_seen(before, now, tmp_path):
    files = {"kustomization.yaml": "resources: [base]", "web.yaml": WEB % 1}
    current = Reader(WorkTree(write(tmp_path / "now", files | now)))
    earlier = EarlierReader(WorkTree(write(tmp_path / "before", files | before)), current)
    build = builder()
    assert (build(earlier, "."), any(build(current, "."))) == (([], []), True)


def test_a_link_that_leads_to_another_file_is_seen(tmp_path):
    files = {"kustomization.yaml": "resources: [web.yaml]", "2.yaml": WEB % 2, "3.yaml": WEB % 3}
    for name in "23":
        (write(tmp_path / name, files) / "web.yaml").symlink_to(f"{name}.yaml")
    current = Reader(WorkTree(tmp_path / "3"))
    current.text("2.yaml")
    build, earlier = builder(), EarlierReader(WorkTree(tmp_path / "2"), current)
    assert [build(each, ".").objects[0].spec["replicas"] for each in (current, earlier)] == [3, 2]
