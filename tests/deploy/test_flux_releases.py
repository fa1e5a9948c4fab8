"""How Flux runs Helm."""

from hashlib import sha256

import pytest

from fleets import app, causes, chart, config_map, find, flux, gaps, landed, manifest, quota, resolve
from support import needs

pytestmark = needs("helm")

ECHO = app("web", "").replace("{}", "{{ toJson .Values }}")
PATCH = {"target": {"kind": "Job"}, "patch": "- {op: add, path: /spec, value: {patched: true}}"}


def hook(name, events):
    return manifest("batch/v1", "Job", name).replace(
        "metadata:", f"metadata:\n  annotations: {{helm.sh/hook: '{events}'}}"
    )


def released(repo, templates=ECHO, more="", name="release", template=(), files=(), **spec):
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec["chart"] = {"spec": {"chart": "./demo", "sourceRef": source, **dict(template)}}
    release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, "shop", spec=spec)
    files = chart("demo", all=templates) | dict(files)
    return resolve(repo, files | {"clusters/prod/apps.yaml": flux("apps", "./apps"), "apps/all.yaml": release + more})


def entry(key, path=None, **options):
    return {"kind": "ConfigMap", "name": "values", "valuesKey": key, **options} | ({"targetPath": path} if path else {})


DATA = {"two": "2", "nine": "x: 9", "nested": "a: {b: 9, c: 9}"}
# The results are those of `flux debug helmrelease --show-values`.
VALUES = [
    ([entry("two", "x"), entry("nine")], {}, {"x": 9}),
    ([entry("nine"), entry("two", "x")], {}, {"x": 2}),
    ([entry("two", "x")], {"x": 1}, {"x": 1}),
    ([entry("two", "a.b")], {"a": {"b": 1}}, {"a": {"b": 2}}),
    ([entry("two", "a.b"), entry("nested")], {"a": {"b": 1}}, {"a": {"b": 2, "c": 9}}),
    ([entry("nested"), entry("two", "a.b")], {"a": {"b": 1}}, {"a": {"b": 1, "c": 9}}),
    ([entry("two", "a.b"), entry("two", "a.c")], {"a": {"b": 1, "c": 1}}, {"a": {"b": 2, "c": 1}}),
    ([entry("two", "a[1]")], {"a": [0, 1]}, {"a": [0, 2]}),
    ([entry("absent", optional=True), entry("absent", "x", optional=True)], {"z": 1}, {"z": 1}),
]


@pytest.mark.parametrize(("sources", "inline", "expected"), VALUES)
def test_the_order_of_values(repo, sources, inline, expected):
    fleet = released(repo, more=config_map("values", "shop", **DATA), valuesFrom=sources, values=inline)
    assert (find(fleet, "web").spec, causes(fleet)) == (expected, [])


def test_a_literal_value_stays_text(repo):
    fleet = released(repo, more=config_map("values", "shop", **DATA), valuesFrom=[entry("two", "x", literal=True)])
    assert find(fleet, "web").spec == {"x": "2"}


def test_a_key_that_git_shows_to_be_missing_is_broken(repo):
    [gap] = gaps(released(repo, more=config_map("values", "shop", **DATA), valuesFrom=[entry("absent")]))
    assert (gap.broken, gap.message) == (True, "HelmRelease release: ConfigMap values has no key absent")


def test_the_older_values_file_comes_first(repo):
    files = {"demo/a.yaml": "{a: 1, b: 1}", "demo/b.yaml": "b: 2"}
    fleet = released(repo, template={"valuesFile": "demo/a.yaml", "valuesFiles": ["demo/b.yaml"]}, files=files)
    assert find(fleet, "web").spec == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    "options",
    [
        {"template": {"chart": "./${CHART}"}},
        {"template": {"valuesFiles": ["${ENV}.yaml"]}},
        {"targetNamespace": "${A}"},
    ],
)
def test_a_name_that_is_not_known_is_not_reported_as_missing(repo, options):
    assert causes(released(repo, **options)) == ["value kept outside git"]


@pytest.mark.parametrize(
    ("templates", "spec"),
    [
        (ECHO, {"valuesFrom": [entry("values")]}),
        (app("web", of="{{ .Values.x.y }}"), {"valuesFrom": [{"kind": "Secret", "name": "a"}]}),
        (app("web", of="{{ required `x` .Values.x.y }}"), {"valuesFrom": [entry("a", "x", kind="Secret")]}),
        (
            ECHO + "{{ if .Values.on }}\n" + app("db", "") + "{{ end }}",
            {"values": {"on": "${ON}"}, "postRenderers": [{"kustomize": {"patches": [{"patch": app("db", "")}]}}]},
        ),
    ],
)
def test_values_that_are_not_known_break_nothing(repo, templates, spec):
    found = gaps(released(repo, templates, config_map("values", "shop", values="a: {b: ${B}}"), **spec))
    assert {(gap.broken, gap.namespaces) for gap in found} == {(False, frozenset({"shop"}))}


def test_a_long_name_is_shortened_with_its_hash(repo):
    name = "a" * 49
    fleet = released(repo, app("web", "", of="{{ .Release.Name }}"), name=name, targetNamespace="shop")
    assert find(fleet, "web").spec["of"] == f"shop-{name[:35]}-{sha256(f'shop-{name}'.encode()).hexdigest()[:12]}"


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({}, "both first"),
        ({"install": {"disableHooks": True}}, "both"),
        ({"install": {"disableHooks": True}, "upgrade": {"disableHooks": True}}, ""),
        ({"test": {"enable": True}}, "both first t1 t2"),
        ({"test": {"enable": True, "filters": [{"name": "t1"}]}}, "both first t1"),
        ({"test": {"enable": True, "filters": [{"name": "t1", "exclude": True}]}}, "both first t2"),
    ],
)
def test_which_hooks_run(repo, spec, expected):
    hooks = (
        hook("first", "pre-install") + hook("both", "pre-install,pre-upgrade") + hook("t1", "test") + hook("t2", "test")
    )
    assert landed(released(repo, hooks, name="z", **spec)) == {"clusters/prod": f"{expected} z".strip()}


@pytest.mark.parametrize(
    ("strategy", "version", "is_patched"),
    [(None, "v1.6.0", True), (None, "v1.4.5", False), ("separate", "v1.6.0", True), ("nohooks", "v1.6.0", False)],
)
def test_whether_hooks_are_post_rendered(repo, strategy, version, is_patched):
    pod = {"spec": {"containers": [{"name": "manager", "image": f"fluxcd/helm-controller:{version}"}]}}
    options = {"postRenderers": [{"kustomize": {"patches": [PATCH]}}], "commonMetadata": {"labels": {"a": "b"}}}
    controller = app("helm-controller", "flux-system", template=pod)
    fleet = released(repo, ECHO + hook("job", "pre-install"), controller, postRenderStrategy=strategy, **options)
    assert (bool(find(fleet, "job").spec), find(fleet, "web").labels) == (is_patched, {"a": "b"})


def test_preserved_values_are_a_gap(repo):
    [gap] = gaps(released(repo, upgrade={"preserveValues": True, "force": True}))
    assert (gap.cause, gap.namespaces) == ("unsupported field", {"shop"})


def test_helms_own_secrets_are_a_gap_only_where_secrets_are_capped(repo):
    assert gaps(released(repo, more=quota())) == []
    [gap] = gaps(released(repo, more=quota().replace('"pods"', "secrets"), storageNamespace="store"))
    assert (gap.only_kinds, gap.namespaces) == ({"Secret"}, {"store"})
