"""Builds whose results were recorded from kustomize 5.8.1."""

import json

import pytest
from ruamel.yaml import YAML

from quota_lint.model.causes import Cause
from quota_lint.model.errors import InputError
from support import ROOT

FIXTURES = ROOT / "fixtures/kustomize"
FEATURES = YAML(typ="safe").load(FIXTURES / "features.yaml")
CASES = [
    *map(json.loads, (FIXTURES / "kustomize-quota.jsonl").read_bytes().splitlines()),
    *(
        {"name": name, "files": FEATURES["common"] | FEATURES["cases"][name], "root": ".", "expected": expected}
        for name, expected in map(json.loads, (FIXTURES / "features.expected.jsonl").read_bytes().splitlines())
    ),
]
LOADS_FROM_OUTSIDE = "is not in or below"  # kustomize refuses that by default; Flux and quota-lint do not


def test_every_feature_has_been_recorded():
    assert FEATURES["cases"].keys() <= {case["name"] for case in CASES}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_gives_what_kustomize_gave(case, build):
    def bodies():
        rendered = build({name: text.encode() for name, text in case["files"].items()}, case["root"])
        if rendered.gaps:
            assert {gap.cause for gap in rendered.gaps} == {Cause.OLDER_SYNTAX}
            raise InputError(rendered.gaps[0].message, rendered.gaps[0].origin)  # as `render` does
        for found in rendered.objects:
            metadata = found.body["metadata"]
            assert (found.name, found.namespace) == (metadata["name"], metadata.get("namespace") or "")
        return [found.body for found in rendered.objects]

    if LOADS_FROM_OUTSIDE in (case.get("error") or ""):
        assert bodies()
    elif case["expected"] is None:
        with pytest.raises(InputError):
            bodies()
    else:
        assert bodies() == case["expected"]
