"""What Kustomize 4 builds and 5 refuses. The results are those of kustomize 4.5.7."""

import pytest

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError

FILES = {
    f"{name}.yaml": f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata: {{{name}: x}}" for name in "apq"
}
FILES["empty/kustomization.yaml"] = "# resources: [b.yaml]"
REPLACEMENT = "replacements: [{source: {name: a}, targets: [{select: {name: a}, fieldPaths: [data.z, data.a]}]}]"


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("patches: [p.yaml]", {"a": "x", "p": "x"}),
        ("patches: [p.yaml]\npatchesStrategicMerge: [q.yaml]", {"a": "x", "q": "x"}),
        ("patchesStrategicMerge: [q.yaml]\npatches: [p.yaml]", {"a": "x", "p": "x"}),
        ("bases: [empty]", {"a": "x"}),
        (f"patches: [p.yaml]\n{REPLACEMENT}", {"a": "a", "p": "x"}),
    ],
)
def test_it_is_built_with_a_note_that_leaves_no_namespace_partial(build, text, data):
    [built], gaps = build(FILES | {"kustomization.yaml": f"namespace: shop\nresources: [a.yaml]\n{text}"})
    assert built.body["data"] == data
    assert {(gap.cause, gap.notable, gap.broken, gap.namespaces) for gap in gaps} == {
        (Cause.OLDER_SYNTAX, True, False, frozenset())
    }


@pytest.mark.parametrize(
    ("text", "message"), [("patches: [p.yaml]", "no ConfigMap a"), (f"resources: [a.yaml]\n{REPLACEMENT}", "no such")]
)
def test_other_mistakes_are_still_refused(build, text, message):
    with pytest.raises(InputError, match=message):
        build(FILES | {"kustomization.yaml": text})
