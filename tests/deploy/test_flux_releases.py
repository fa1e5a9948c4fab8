"""How Flux runs Helm."""

from hashlib import sha256

import pytest

from charts import put_in_store
from fleets import app, causes, chart, config_map, find, flux, flux_source, gaps, landed, manifest, quota, resolve
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.store import Store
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


DATA = {"two": "2", "nine": "x: 9", "nested": "a: {b: 9, c: 9}", "list": "{1,x}", "quoted": "'2'", "half": "'2"}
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
    ([entry("two", "a")], {"a": [1]}, {"a": [1]}),
    ([entry("two", "x[0]"), entry("nine")], {}, {"x": 9}),
    ([entry("nested"), entry("two", "a.b")], {}, {"a": {"b": 2, "c": 9}}),
    ([entry("half", "a")], {}, {"a": "'2"}),
    ([entry("two", "a")], {"a": {"b": 1}}, {"a": {"b": 1}}),
    ([entry("nested"), entry("two", "a.d.e")], {"a": {"d": {"e": 1}}}, {"a": {"b": 9, "c": 9, "d": {"e": 2}}}),
    ([entry("list", "a"), entry("quoted", "b")], {}, {"a": [1, "x"], "b": "2"}),
    ([entry("absent", optional=True), entry("absent", "x", optional=True)], {"z": 1}, {"z": 1}),
]


@pytest.mark.parametrize(("sources", "inline", "expected"), VALUES)
def test_the_order_of_values(repo, sources, inline, expected):
    fleet = released(repo, more=config_map("values", "shop", **DATA), valuesFrom=sources, values=inline)
    assert (find(fleet, "web").spec, causes(fleet)) == (expected, [])


@pytest.mark.parametrize(
    ("path", "held", "is_broken"), [("a.b[0]", 1, True), ("a.b.c", "x", True), ("a.b.c", "${MAP}", False)]
)
def test_a_target_path_cannot_lead_through_a_single_value(repo, path, held, is_broken):
    options = {"valuesFrom": [entry("two", path)], "values": {"a": {"b": held}}}
    assert ("broken input" in causes(released(repo, more=config_map("values", "shop", **DATA), **options))) == is_broken


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{1,,a\\,b}", [1, "", "a,b"]),
        ("'{1,2}'", ["1", "2"]),
        ("{1},", [1]),
        ('\\{"a":1\\,"b":2}', '{"a":1,"b":2}'),
        ("a: b: ${C}", "a: b: ${C}"),
    ],
)
def test_the_value_for_a_target_path_is_read_as_helm_reads_a_parameter(repo, text, expected):
    fleet = released(repo, more=config_map("values", "shop", a=text), valuesFrom=[entry("a", "x")])
    assert find(fleet, "web").spec == {"x": expected}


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
        ({"test": {"enable": True, "filters": [{"name": "t1"}, {"name": "t3", "exclude": True}]}}, "both first t1"),
    ],
)
def test_which_hooks_run(repo, spec, expected):
    hooks = (
        hook("first", "pre-install")
        + hook("both", "pre-install,pre-upgrade")
        + hook("t1", "test")
        + hook("t2", "test,test-success")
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


def test_the_quota_that_caps_secrets_may_be_in_another_repository(findings, repo):
    released(repo / "mine")
    platform = {"platform/quota.yaml": quota().replace('"pods"', "secrets")}
    assert any("Helm keeps a Secret" in each["message"] for each in findings(platform, "mine", "--with", "platform"))


def test_helms_own_secrets_are_a_gap_only_where_secrets_are_capped(repo):
    assert gaps(released(repo, more=quota())) == []
    capped = quota().replace('"pods"', "secrets")
    [gap] = gaps(released(repo, more=capped, storageNamespace="store"))
    assert (gap.only_kinds, gap.namespaces, gap.hides_defaults) == ({"Secret"}, {"store"}, False)
    assert [gap.namespaces for gap in gaps(released(repo, more=capped, targetNamespace="other"))] == [{"shop"}]


@pytest.mark.parametrize("name", ["given", "a" * 53])
def test_a_release_name_that_is_short_enough_is_used_as_it_is(repo, name):
    fleet = released(repo, app("web", "", of="{{ .Release.Name }}"), releaseName=name, targetNamespace="shop")
    assert find(fleet, "web").spec["of"] == name


def test_common_metadata_needs_no_post_renderer(repo):
    assert find(released(repo, commonMetadata={"labels": {"a": "b"}}), "web").labels == {"a": "b"}


def test_the_defaults_of_helm_3_keep_hooks_from_the_post_renderers(repo):
    container = {"image": "fluxcd/helm-controller:v1.6.0", "args": ["--feature-gates=UseHelm3Defaults=true"]}
    controller = app("helm-controller", "flux-system", template={"spec": {"containers": [container]}})
    renderers = [{"kustomize": {"patches": [PATCH]}}]
    assert find(released(repo, hook("job", "pre-install"), controller, postRenderers=renderers), "job").spec == {}


@pytest.mark.parametrize(("name", "expected"), [("web", []), ("absent", ["broken input"])])
def test_a_post_renderer_is_broken_if_its_target_is_in_no_part_of_the_release(repo, name, expected):
    renderers = [{}, {"kustomize": {"patches": [{"patch": app(name, "")}]}}]
    assert causes(released(repo, postRenderers=renderers, postRenderStrategy="separate")) == expected


@pytest.mark.parametrize(
    ("spec", "is_installed"),
    [
        ({}, True),
        ({"install": {"crds": "Skip"}}, False),
        ({"install": {"skipCRDs": True}}, False),
        ({"install": {"crds": "Skip"}, "upgrade": {"crds": "Create"}}, True),
    ],
)
def test_whether_the_definitions_of_a_chart_are_installed(repo, spec, is_installed):
    files = {"demo/crds/a.yaml": manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a.example.com")}
    [cluster] = released(repo, files=files, **spec).clusters
    assert bool(cluster.cluster_scoped) == is_installed


def test_a_missing_values_file_is_broken_unless_it_may_be_ignored(repo):
    template, files = {"valuesFiles": ["demo/absent.yaml", "demo/a.yaml"]}, {"demo/a.yaml": "a: 1"}
    assert causes(released(repo, template=template, files=files)) == ["broken input"]
    fleet = released(repo, template=template | {"ignoreMissingValuesFiles": True})
    assert (find(fleet, "web").spec, causes(fleet)) == ({"a": 1}, [])


@pytest.mark.parametrize(
    ("holder", "source", "expected"),
    [
        (config_map("values", "shop", a="1"), entry("${KEY}"), "values out of reach"),
        (config_map("values", "shop", a="1", **{"${KEY}": "1"}), entry("b"), "values out of reach"),
        (config_map("values", "shop", a="1"), entry("a", "${PATH}"), "values out of reach"),
        (
            manifest("v1", "Secret", "values", "shop", data={"a": "eDogMQ=="}),
            entry("a", kind="Secret"),
            "values out of reach",
        ),
        (config_map("values", "shop", a="b: c: d"), entry("a"), "broken input"),
        (config_map("values", "shop", a="{1,2"), entry("a", "x"), "broken input"),
    ],
)
def test_an_entry_is_broken_only_if_git_shows_all_of_it(repo, holder, source, expected):
    assert causes(released(repo, more=holder, valuesFrom=[source])) == [expected]


def test_a_secret_that_gives_one_value_leaves_the_others_known(repo):
    fleet = released(repo, app("web", ""), valuesFrom=[entry("password", "password", kind="Secret")])
    assert causes(fleet) == []


CHARTS = "https://charts.example.invalid"
FROM_CHARTS = {"chart": "demo", "version": "1.0.0", "sourceRef": {"kind": "HelmRepository", "name": "charts"}}
REGISTRY = "oci://registry.example.invalid/charts"


def from_store(repo, kind, repository, sources):
    """A release in `shop` of a chart that was fetched, from sources in `flux-system`."""
    put_in_store(Store(str(repo / ".store")), RemoteChart(repository, "demo", "1.0.0"), {"templates/all.yaml": ECHO})
    spec = {"chartRef": {"kind": kind, "name": "source", "namespace": "flux-system"}}
    release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "z", "shop", spec=spec)
    # These are nearer in the tree, and in another namespace.
    other = flux_source("charts", "HelmRepository", url="https://wrong.invalid") + flux_source("source", kind)
    other = other.replace("flux-system", "shop")
    files = {"clusters/prod/apps.yaml": flux("apps", "./apps") + sources, "apps/all.yaml": release + other}
    return resolve(repo, files)


@pytest.mark.parametrize("ref", [{"tag": "1.0.0"}, {"tag": "2.0.0", "semver": "1.0.0"}])
def test_a_chart_from_an_oci_repository(repo, ref):
    sources = flux_source("source", "OCIRepository", url=f"{REGISTRY}/demo", ref=ref)
    fleet = from_store(repo, "OCIRepository", REGISTRY, sources)
    assert (landed(fleet), causes(fleet)) == ({"clusters/prod": "charts source web z"}, [])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, []),
        ({"valuesFiles": ["values.yaml"]}, []),
        ({"valuesFiles": ["values.yaml", "prod.yaml"]}, ["values out of reach"]),
        ({"shiny": 1}, ["unknown field"]),
    ],
)
def test_a_chart_from_a_helm_chart(repo, fields, expected):
    sources = flux_source("source", "HelmChart", **FROM_CHARTS, **fields)
    fleet = from_store(repo, "HelmChart", CHARTS, sources + flux_source("charts", "HelmRepository", url=CHARTS))
    assert (landed(fleet), causes(fleet)) == ({"clusters/prod": "charts source web z"}, expected)


def test_a_release_that_names_no_chart_is_a_gap(repo):
    assert causes(released(repo, template={"chart": ""})) == ["remote chart"]


def test_a_values_file_that_is_not_named_by_text_is_broken(repo):
    assert causes(released(repo, template={"valuesFiles": [1]})) == ["broken input"]


def test_a_quota_that_cannot_be_read_is_not_taken_to_cap_secrets(repo):
    assert gaps(released(repo, more=manifest("v1", "ResourceQuota", "quota", "shop", spec="secrets"))) == []


def test_another_parameter_may_follow_the_list_for_a_target_path(repo):
    fleet = released(repo, more=config_map("values", "shop", a="{1},b=2"), valuesFrom=[entry("a", "x")])
    assert find(fleet, "web").spec["x"] == [1]


def test_a_value_for_a_target_path_is_shown_in_its_config_map(repo):
    templates = app("web", "").replace(" {}", "\n  replicas: {{ .Values.count }}")
    fleet = released(repo, templates, config_map("values", "shop", **DATA), valuesFrom=[entry("two", "count")])
    assert find(fleet, "web").spec.origin("replicas").written.via.place[:2] == ("apps/all.yaml", 13)


@pytest.mark.parametrize(("field", "expected"), [({}, []), ({"shiny": True}, ["unknown field"])])
def test_values_in_the_config_stand_in_for_a_secret_of_a_fetched_chart_and_nothing_else(repo, field, expected):
    remote = RemoteChart("https://charts.example.invalid", "cart", "1.0.0")
    put_in_store(Store(str(repo / ".store")), remote, {"templates/all.yaml": ECHO})
    source = {"kind": "HelmRepository", "name": "charts", "namespace": "flux-system"}
    fleet = released(
        repo,
        more=flux_source("charts", "HelmRepository", url=remote.repository, **field),
        template={"chart": "cart", "version": "1.0.0", "sourceRef": source},
        files={".quota-lint.yaml": "charts: [{chart: cart, release: release, values: {a: 1}}]"},
        valuesFrom=[{"kind": "Secret", "name": "values"}],
    )
    assert (find(fleet, "web", "clusters/prod").spec, causes(fleet)) == ({"a": 1}, expected)


def test_values_in_the_config_stand_in_for_a_secret_of_a_chart_that_is_named_and_not_its_folder(repo):
    files = chart("charts/web", all=ECHO) | {
        ".quota-lint.yaml": "charts: [{chart: demo, release: release, values: {}}]"
    }
    secret = {"kind": "Secret", "name": "values"}
    assert causes(released(repo, template={"chart": "./charts/web"}, files=files, valuesFrom=[secret])) == []
