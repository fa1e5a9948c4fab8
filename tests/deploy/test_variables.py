"""Where in an object a variable is filled in, and what it becomes."""

import pytest

from fleets import app, causes, config_map, find, flux, gaps, landed, manifest, overlay, quota, resolve
from quota_lint.deploy.patch_variables import readable_patch
from quota_lint.model.origin import Origin, Place

SWITCH = "kustomize.toolkit.fluxcd.io/substitute"
OUTSIDE = [{"kind": "Secret", "name": "outside"}]


def filled(repo, text, more=None, outside=(), **variables):
    entry = flux("apps", "./apps", postBuild={"substitute": variables, "substituteFrom": list(outside)})
    return resolve(repo, {"clusters/prod/apps.yaml": entry, "apps/all.yaml": quota() + text, **(more or {})})


@pytest.mark.parametrize(
    ("written", "value", "expected"),
    [
        ({"${V}": 1}, "cpu", {"cpu": 1}),
        (["same", "${V}"], "2", ["same", 2]),
        (["${V}"], "a: 1", [{"a": 1}]),
        ("n: ${V}\nm: '2'\n", "1", "n: 1\nm: '2'\n"),
        ("${V}\n", "1", "1\n"),
        ("$${V}", "1", "${V}"),
        ({"patch": "${V:=${HIDDEN}}"}, "1", {"patch": 1}),
        ("${V:=${HIDDEN}}", "1", 1),
        ("{a: ${HIDDEN}}", "1", "{a: ${HIDDEN}}"),
        ("${V} ${HIDDEN}", "1", "1 ${HIDDEN}"),
    ],
)
def test_what_a_variable_becomes(repo, written, value, expected):
    assert find(filled(repo, app("web", x=written), outside=OUTSIDE, V=value), "web").spec["x"] == expected


def test_a_dash_alone_is_no_value(repo):
    assert [gap.broken for gap in gaps(filled(repo, app("web", x="${V}"), V="-"))] == [True]


def test_an_item_of_a_list_is_blamed_on_its_variable(repo):
    items = find(filled(repo, app("web", x=["same", "${V}"]), V="2"), "web").spec["x"]
    assert [items.origin(index).path for index in (0, 1)] == ["apps/all.yaml", "clusters/prod/apps.yaml"]


def test_a_null_variable_is_empty_and_an_encrypted_one_is_unknown(repo):
    holder = {"clusters/prod/vars.yaml": config_map("vars", A=None, B="ENC[AES256_GCM,data:x]")}
    fleet = filled(repo, app("web", a="x${A}", b="${B}"), holder, [{"kind": "ConfigMap", "name": "vars"}])
    assert find(fleet, "web").spec == {"a": "x", "b": "${B}"}


@pytest.mark.parametrize(("switch", "name"), [("disabled", "${V}"), ("enabled", "web")])
def test_only_disabled_switches_substitution_off_and_that_holds_for_the_name(repo, switch, name):
    text = app("${V}").replace("metadata:", f"metadata:\n  labels: {{{SWITCH}: {switch}}}")
    assert sorted(landed(filled(repo, text, V="web"))["clusters/prod"].split()) == sorted(["quota", name])


def test_an_object_whose_namespace_is_unknown_may_be_in_any(repo):
    [gap] = gaps(filled(repo, app("web", "${TEAM}"), outside=OUTSIDE))
    assert (gap.broken, gap.reaches("shop")) == (False, True)


@pytest.mark.parametrize(("variables", "reached"), [({"TEAM": "shop"}, {"shop"}), ({}, None)])
def test_the_namespace_of_a_broken_overlay_is_filled_in_too(repo, variables, reached):
    broken = {"apps/kustomization.yaml": overlay("all.yaml", "missing.yaml", namespace="${TEAM}")}
    assert [gap.namespaces for gap in gaps(filled(repo, "", broken, OUTSIDE, **variables))] == [reached]


def test_an_unknown_variable_in_a_known_namespace_hides_no_other(repo):
    fleet = filled(repo, app("web", "${TEAM}", image="${HIDDEN}"), outside=OUTSIDE, TEAM="shop")
    assert (landed(fleet), causes(fleet)) == ({"clusters/prod": "quota web"}, [])


def test_an_object_with_malformed_labels_is_reported(repo):
    text = manifest("apps/v1", "Deployment", "${V}", "shop").replace("metadata:", "metadata:\n  labels: [a]")
    assert {gap.broken for gap in gaps(filled(repo, text, V="web"))} == {True}


def test_a_variable_that_is_not_set_is_empty_and_no_fault_if_it_has_a_default(repo):
    assert find(filled(repo, app("web", x="x${UNSET}"), V="1"), "web").spec == {"x": "x"}
    assert causes(filled(repo, app("web", replicas="${UNSET:=2}"), V="1")) == []


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        ("{a: ${N}, b: 2}", '{a: "${N}", b: 2}'),
        ("{a: ${N:=${OTHER}}, b: '${N}'}", """{a: "${N:=${OTHER}}", b: '${N}'}"""),
        ("{a: ${N}, b: ${OTHER}}", "{a: ${N}, b: ${OTHER}}"),
        ("a: ${N}\n${OTHER}\n${N}\nb: 1", "${N}"),
    ],
)
def test_only_what_is_unknown_in_a_patch_is_quoted(patch, expected):
    assert readable_patch(patch, ["N"], Origin.at(Place("a.yaml"))) == expected


def test_a_value_is_blamed_on_the_first_variable_that_is_not_empty(repo):
    holder = {"clusters/prod/vars.yaml": config_map("vars", EMPTY="")}
    fleet = filled(repo, app("web", x="${EMPTY}${V}"), holder, [{"kind": "ConfigMap", "name": "vars"}], V="2")
    assert find(fleet, "web").spec.origin("x").path == "clusters/prod/apps.yaml"


def test_text_that_keeps_an_escaped_variable_must_still_be_yaml(repo):
    assert causes(filled(repo, app("web", x="${V} $${KEPT}"), V="a:")) == ["broken input"]


def test_malformed_labels_fail_the_build_though_no_name_has_a_variable(repo):
    text = config_map("a", "shop", x="${V}").replace("metadata:", "metadata:\n  labels: [a]")
    assert causes(filled(repo, text, V="1")) == ["broken input"]


def test_a_broken_overlay_with_one_unknown_namespace_may_be_in_any(repo):
    broken = {"apps/kustomization.yaml": overlay("all.yaml", "missing.yaml")}
    assert [gap.namespaces for gap in gaps(filled(repo, app("web", "${TEAM}"), broken, OUTSIDE))] == [None]
