"""Each option of an Application, with the result that Argo CD's source and docs give for it."""

import base64
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from charts import put_in_store
from fleets import (
    URL,
    app,
    application,
    application_spec,
    causes,
    chart,
    find,
    gaps,
    landed,
    manifest,
    overlay,
    quota,
    resolve,
)
from layouts import git
from quota_lint.deploy.deployers.argo import globs
from quota_lint.model.errors import InputError
from quota_lint.model.hooks import Hook
from quota_lint.model.origin import Origin, Place
from quota_lint.render.helm.release import UNKNOWN
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.store import Store
from support import needs

WEB = {"web/web.yaml": app("web", "")}
OVERLAY = WEB | {"web/kustomization.yaml": overlay("web.yaml")}
ECHO = chart("demo", web=app("web", "").replace("{}", "{{ toJson .Values }}"))
COMPONENT = {"extra/kustomization.yaml": overlay("db.yaml", kind="Component"), "extra/db.yaml": app("db", "")}
ORIGIN = Origin.at(Place("app.yaml"))
LABELS = {"labels": {"a": "b"}}
SKIP = "- {op: add, path: /metadata/annotations/argocd.argoproj.io~1hook, value: Skip}"


def with_spec(spec):
    return {"argocd/app.yaml": manifest("argoproj.io/v1alpha1", "Application", "web", spec=spec)}


def deploying(repo, files, path="web", **source):
    return resolve(repo, files | {"argocd/app.yaml": application("shop", path, **source)})


def values(repo, files=(), **helm):
    fleet = deploying(repo, ECHO | dict(files), "demo", helm=helm)
    assert causes(fleet) == []
    return find(fleet, "web").spec


def messages(fleet):
    return [gap.message.removeprefix("Application shop: ") for gap in gaps(fleet)]


def annotated(kind, name, annotations):
    version = {"Job": "batch/v1", "Deployment": "apps/v1"}.get(kind, "v1")
    return manifest(version, kind, name).replace("metadata:", f"metadata:\n  annotations: {json.dumps(annotations)}")


@needs("helm")
@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("$ARGOCD_APP_NAME.${ARGOCD_APP_NAMESPACE}x", "shop.shopx"),
        ("$ARGOCD_APP_SOURCE_PATH from $ARGOCD_APP_SOURCE_REPO_URL", f"demo from {URL}"),
        ("$$HOME $HOME$1 costs 5$", "$HOME  costs 5$"),
        ("a,b\\,c", "a,b,c"),
        ("{1,a\\,b}", [1, "a,b"]),
        ("{1,,2}", [1, "", 2]),
        ("{}", [""]),
        ("\\{1}", "{1}"),
        ("a{1}", "a{1}"),
        ("{{ .Release.Name }}", "{{ .Release.Name }}"),
        ("true", True),
    ],
)
def test_parameters_get_build_variables_and_helms_escapes(repo, written, expected):
    assert values(repo, parameters=[{"name": "a", "value": written}]) == {"a": expected}


@needs("helm")
@pytest.mark.parametrize("written", ["$ARGOCD_APP_REVISION_SHORT", "${FROM_ELSEWHERE}"])
def test_the_commit_and_foreign_variables_are_unknown(repo, written):
    files = chart("demo", web=app("web", "").replace("{}", "{tag: {{ quote .Values.a }} }"))
    fleet = deploying(repo, files, "demo", helm={"parameters": [{"name": "a", "value": f"v-{written}"}]})
    assert find(fleet, "web").spec == {"tag": f"v-{UNKNOWN}"}


@needs("helm")
def test_a_string_wins_over_a_plain_parameter_and_a_file_over_both(repo):
    parameters = [{"name": name, "value": "{1}", "forceString": True} for name in "ab"] + [{"name": "a", "value": "2"}]
    files = [{"name": "b", "path": "$ARGOCD_APP_NAME.txt"}]
    assert values(repo, {"demo/shop.txt": "x\n"}, parameters=parameters, fileParameters=files) == {
        "a": ["1"],
        "b": "x\n",
    }


@needs("helm")
@pytest.mark.parametrize(
    ("named", "last"),
    [
        (["env/a.yaml", "env/z.yaml", "./env/a.yaml"], "z"),
        (["env/*.yaml"], "z"),
        (["env/*.yaml", "env/a.yaml"], "a"),
        (["env/z.yaml", "env/*.yaml"], "a"),
        (["env/**/*.yaml"], "nested"),
        (["/demo/env/[a-c].yaml"], "a"),
        (["$ARGOCD_APP_NAME.yaml"], "shop"),
        (["env/a.yaml", "values.yaml"], "own"),
        (["**/c.yaml"], "nested"),
        (["e?v/a.yaml"], "a"),
    ],
)
def test_the_order_of_values_files(repo, named, last):
    paths = {"a": "env/a", "z": "env/z", "nested": "env/nested/c", "shop": "shop", "own": "values"}
    files = {f"demo/{path}.yaml": f"last: {name}" for name, path in paths.items()}
    assert values(repo, files, valueFiles=named) == {"last": last}


@needs("helm")
def test_missing_values_files_may_be_ignored_and_an_empty_object_hides_the_text(repo):
    assert values(repo, valueFiles=["no/*.yaml"], ignoreMissingValueFiles=True, values="a: 1", valuesObject={}) == {}


@pytest.mark.parametrize(
    ("helm", "message"),
    [
        ({"valueFiles": ["no/*.yaml"]}, "no values file matches demo/no/*.yaml"),
        ({"valueFiles": ["no.yaml"]}, "there is no values file demo/no.yaml"),
        ({"values": "a: b: c"}, "not valid YAML"),
        ({"valueFiles": ["../../values.yaml"]}, "this path leads outside the repository"),
        ({"valueFiles": ["$values/a.yaml"]}, "no source has `ref: values`"),
        ({"fileParameters": [{"name": "a", "path": "no.txt"}]}, "there is no file demo/no.txt"),
        ({"parameters": [{"name": "a", "value": {}}]}, "value must be text, not a map"),
        ({"parameters": [{"name": "a", "value": "{1,2"}]}, "must end with `}`"),
        ({"parameters": [{"name": "a", "value": "{a=1"}]}, "must end with `}`"),
        ({"parameters": [{"name": "a", "value": "{1}a"}]}, "must end with `}`"),
        ({"valueFiles": ["$values"]}, "no source has `ref: values`"),
        ({"valueFiles": [{"a": 1}]}, "valueFiles must be"),
    ],
)
def test_broken_helm_options(repo, helm, message):
    fleet = deploying(repo, ECHO, "demo", helm=helm)
    assert message in messages(fleet)[0]
    assert (gaps(fleet)[0].broken, gaps(fleet)[0].origin.path) == (True, "argocd/app.yaml")


@needs("helm")
@pytest.mark.parametrize("named", ["https://values.example.invalid/a.yaml", "{{ .env }}.yaml"])
def test_a_chart_is_not_blamed_for_values_that_are_out_of_reach(repo, named):
    files = chart("demo", web="size: {{ .Values.absent.size }}")
    fleet = deploying(repo, files, "demo", helm={"valueFiles": [named]})
    assert (causes(fleet), [gap for gap in gaps(fleet) if gap.broken]) == (
        ["chart not rendered", "values out of reach"],
        [],
    )


@needs("helm")
def test_the_helm_namespace_is_only_what_the_chart_is_told(repo):
    files = chart("demo", a=app("bare", ""), b=app("told", "{{ .Release.Namespace }}"))
    fleet = deploying(repo, files, "demo", helm={"namespace": "other"})
    assert (landed(fleet), landed(fleet, "other")) == ({"argocd": "bare"}, {"argocd": "told"})


@needs("helm")
def test_the_chart_is_told_the_version_and_the_apis(repo):
    asked = 'v{{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has "keda.sh/v1alpha1" }}'
    helm = {"kubeVersion": "1.29.3", "apiVersions": ["keda.sh/v1alpha1"]}
    assert landed(deploying(repo, chart("demo", web=app(asked, "")), "demo", helm=helm)) == {"argocd": "v29-true"}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({}, "web"),
        ({"directory": {"recurse": False, "jsonnet": {"tlas": []}}, "helm": {}}, "web"),
        ({"directory": {"include": "*.yaml"}}, "db web"),
        ({"kustomize": {"forceCommonLabels": True}, "directory": {"include": "db.yaml"}}, "db"),
        ({"ref": "values"}, "web"),
        ({"directory": {"exclude": "web*"}}, "db"),
        ({"directory": {"disableExtensionFilter": True}}, "db odd web"),
    ],
)
def test_options_choose_the_type_of_a_source(repo, source, expected):
    fleet = deploying(repo, OVERLAY | {"web/db.yaml": app("db", ""), "web/odd.txt": app("odd", "")}, **source)
    assert (landed(fleet), causes(fleet)) == ({"argocd": expected}, [])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"helm": {"releaseName": "a"}}, "this source has helm options, and web has no Chart.yaml"),
        (
            {"kustomize": {"version": "v5"}, "directory": {"recurse": True}},
            "a source has one type, and this one has options for kustomize and directory",
        ),
        (
            {"to": {"name": "in-cluster", "server": "https://a.invalid"}},
            "a destination has a name or a server, not both",
        ),
        (
            {"kustomize": {"commonLabels": {"a": "b"}, "labelIncludeTemplates": True}},
            "labelIncludeTemplates needs labelWithoutSelector",
        ),
    ],
)
def test_what_argo_cd_refuses_is_an_error_and_is_still_checked(repo, source, message):
    fleet = deploying(repo, OVERLAY, **source)
    assert (messages(fleet), landed(fleet)) == ([message], {"argocd": "web"})
    assert (gaps(fleet)[0].broken, gaps(fleet)[0].namespaces) == (True, {"shop"})


@pytest.mark.parametrize(
    ("listed", "options"),
    [
        (["../extra"], {"components": ["../extra"]}),
        ([], {"components": ["../absent", "../extra"], "ignoreMissingComponents": True}),
    ],
)
def test_components(repo, listed, options):
    files = WEB | COMPONENT | {"web/kustomization.yaml": overlay("web.yaml", components=listed)}
    fleet = deploying(repo, files, kustomize=options)
    assert (landed(fleet), causes(fleet)) == ({"argocd": "db web"}, [])


@pytest.mark.parametrize(
    ("field", "force"), [("commonLabels", "forceCommonLabels"), ("commonAnnotations", "forceCommonAnnotations")]
)
def test_a_label_or_annotation_is_replaced_only_by_force(repo, field, force):
    files = WEB | {"web/kustomization.yaml": overlay("web.yaml", **{field: {"a": "old"}})}
    refused = deploying(repo, files, kustomize={field: {"a": "new"}})
    assert messages(refused) == [f"web already sets a, which Argo CD refuses without {force}"]
    forced = deploying(repo, files, kustomize={field: {"a": "new"}, force: True})
    assert (causes(forced), {**find(forced, "web").labels, **find(forced, "web").annotations}) == ([], {"a": "new"})


@pytest.mark.parametrize(("envsubst", "annotation"), [(False, "$ARGOCD_APP_NAME"), (True, "shop")])
def test_build_variables_in_kustomize_options(repo, envsubst, annotation):
    named = {"a": "$ARGOCD_APP_NAME"}
    options = {"commonLabels": named, "commonAnnotations": named, "commonAnnotationsEnvsubst": envsubst}
    files = {"web/kustomization.yaml": overlay("web.yaml", images=[{"name": "old", "newName": "kept"}])}
    files["web/web.yaml"] = app("web", template={"spec": {"containers": [{"name": "c", "image": "old"}]}})
    web = find(deploying(repo, files, kustomize=options | {"images": ["old=*:$ARGOCD_APP_NAMESPACE"]}), "web")
    image = web.spec["template"]["spec"]["containers"][0]["image"]
    assert (web.labels["a"], web.annotations["a"], image) == ("shop", annotation, "kept:shop")


def test_an_override_file_changes_the_options(repo):
    files = OVERLAY | {"web/.argocd-source-shop.yaml": "kustomize: {namePrefix: b-, shiny: 1}"}
    fleet = deploying(repo, files | {"web/.argocd-source.yaml": "kustomize: {namePrefix: a-, nameSuffix: -a}"})
    assert (landed(fleet), causes(fleet)) == ({"argocd": "b-web-a"}, ["unknown field"])
    assert {each.role for each in fleet.files() if ".argocd-source" in each.path} == {"counted"}


def test_an_unknown_field_makes_each_namespace_of_the_application_partial(repo):
    [gap] = gaps(deploying(repo, WEB | {"web/db.yaml": app("db", "data")}, directory={"recurse": True, "deep": 1}))
    assert gap.message == "Application shop sets source.directory.deep, which is not a known field"
    assert gap.namespaces == {"shop", "data"}


def test_a_dry_source_wins_over_the_others(repo):
    spec = application_spec("db")
    spec["sourceHydrator"] = {"drySource": {"repoURL": URL, "path": "web"}, "syncSource": {"path": "out"}}
    fleet = resolve(repo, with_spec(spec) | WEB | {"db/db.yaml": app("db")})
    assert (landed(fleet), causes(fleet)) == ({"argocd": "web"}, [])


@pytest.mark.parametrize(
    ("namespace", "metadata", "creates", "expected"),
    [
        ("shop", LABELS, "true", ["shop"]),
        ("shop", LABELS, "false", []),
        ("shop", {}, "true", []),
        ("", LABELS, "true", []),
    ],
)
def test_a_namespace_is_deployed_only_with_metadata_and_create_namespace(repo, namespace, metadata, creates, expected):
    policy = {"managedNamespaceMetadata": metadata, "syncOptions": [f"CreateNamespace={creates}"]}
    [cluster] = resolve(repo, with_spec(application_spec("web", namespace) | {"syncPolicy": policy}) | WEB).clusters
    assert [one.name for one in cluster.cluster_scoped] == expected


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"path": "web/${ENV}"}, "path not known"),
        ({"path": "manifests", "repoURL": "oci://registry.example.invalid/all"}, "OCI artifact"),
        (
            {"path": ".", "repoURL": "oci://registry.example.invalid/all", "kustomize": {"namePrefix": "a"}},
            "OCI artifact",
        ),
        ({"path": ".", "repoURL": "oci://registry.example.invalid/all"}, "remote chart"),
        ({"path": "unused", "chart": "redis"}, "remote chart"),
        ({"path": "", "chart": "redis", "targetRevision": "${VERSION}"}, "value kept outside git"),
    ],
)
def test_sources_that_are_out_of_reach(repo, source, cause):
    assert causes(deploying(repo, {"web/a/web.yaml": app("web")}, **source)) == [cause]


@pytest.mark.parametrize(
    ("annotations", "steps"),
    [
        ({"argocd.argoproj.io/hook": "Skip"}, None),
        ({"helm.sh/hook": "pre-rollback,test"}, None),
        ({"argocd.argoproj.io/hook": "Skip", "helm.sh/hook": "pre-install"}, None),
        ({"argocd.argoproj.io/hook": "PreSync, SyncFail"}, (("PreSync", 0), ("SyncFail", 0))),
        (
            {"argocd.argoproj.io/hook": "Sync", "helm.sh/hook": "test", "argocd.argoproj.io/sync-wave": "-1"},
            (("Sync", -1),),
        ),
        ({"helm.sh/hook": "pre-install,pre-upgrade", "helm.sh/hook-weight": "5"}, (("PreSync", 5),)),
        ({"argocd.argoproj.io/sync-wave": "2"}, ()),
    ],
)
@pytest.mark.parametrize("is_chart", [False, pytest.param(True, marks=needs("helm"))])
def test_hooks(repo, annotations, steps, is_chart):
    job = annotated("Job", "job", annotations)
    [cluster] = deploying(repo, chart("web", job=job) if is_chart else {"web/job.yaml": job}).clusters
    found = [one.steps if isinstance(one, Hook) else () for one in cluster.namespaces.get("shop", ())]
    assert found == ([] if steps is None else [steps])


def test_skip_holds_for_any_kind_and_may_be_patched_in(repo):
    skip = {"argocd.argoproj.io/hook": "Skip"}
    files = WEB | {"web/more.yaml": annotated("ConfigMap", "skipped", skip) + app("db", "")}
    patches = [{"patch": annotated("Deployment", "db", skip).removesuffix("---\n")}]
    files["web/kustomization.yaml"] = overlay("web.yaml", "more.yaml", patches=patches)
    assert landed(deploying(repo, files)) == {"argocd": "web"}


@pytest.mark.parametrize("encode", [False, True])
def test_a_secret_anywhere_pairs_a_name_with_an_address(repo, encode):
    entries = {"name": "east", "server": "https://e.example.invalid/"}
    data = {key: base64.b64encode(text.encode()).decode() for key, text in entries.items()}
    secret = manifest("v1", "Secret", "s", "argocd", **({"data": data} if encode else {"stringData": entries}))
    files = {
        "clusters/east.yaml": secret.replace(
            "metadata:", "metadata:\n  labels: {argocd.argoproj.io/secret-type: cluster}"
        )
    }
    files["a/web.yaml"] = application("web", "web", to={"name": "east"})
    files["b/quota.yaml"] = application("quota", "quota", to={"server": "https://e.example.invalid"})
    assert landed(resolve(repo, files | WEB | {"quota/quota.yaml": quota()})) == {"east": "quota web"}


@pytest.mark.parametrize(
    ("syntax", "pattern", "matched"),
    [
        (globs.FILTER, "*.{json,yaml}", "a.yaml x/a.yaml x/y/a.yaml"),
        (globs.PATHSPEC, "x", "x/a.yaml x/y/a.yaml"),
        (globs.PATHSPEC, "x/a.yaml", "x/a.yaml"),
        (globs.PATHSPEC, ".", "a.yaml x/a.yaml x/y/a.yaml"),
        (globs.FILTER, "x", ""),
        (globs.FILTER, r"?/a\.yaml", "x/a.yaml"),
        (globs.FILTER, r"\a.yaml", "a.yaml"),
        (globs.FILTER, "{a,b}.yaml,x/a.yaml", ""),
        (globs.PATHSPEC, "x/**/a.yaml", "x/y/a.yaml"),
        (globs.PATHSPEC, "*.{json,yaml}", ""),
        (globs.FOLDERS, "*/[!b]*", "x/a.yaml"),
        (globs.DOUBLE_STAR, "x/**/a.yaml", "x/a.yaml x/y/a.yaml"),
        (globs.DOUBLE_STAR, "**.yaml", "a.yaml"),
    ],
)
def test_each_syntax_of_patterns(syntax, pattern, matched):
    assert " ".join(filter(globs.glob(pattern, ORIGIN, syntax), ["a.yaml", "x/a.yaml", "x/y/a.yaml"])) == matched


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(
    st.text("*?[]!{},\\/a-(", max_size=14),
    st.sampled_from([globs.FILTER, globs.PATHSPEC, globs.FOLDERS, globs.DOUBLE_STAR]),
)
def test_any_pattern_compiles_or_is_refused(pattern, syntax):
    with suppress(InputError):
        assert globs.glob(pattern, ORIGIN, syntax)("a/a") in (True, False)


@needs("helm")
def test_the_charts_of_an_overlay_are_told_the_version_and_those_of_its_bases_are_not(repo):
    files = chart("web/charts/demo", web=app("v{{ .Capabilities.KubeVersion.Minor }}", ""))
    files |= {
        "web/kustomization.yaml": overlay(helmCharts=[{"name": "demo"}]),
        "top/kustomization.yaml": overlay("../web"),
    }
    own, above = (deploying(repo, files, path, kustomize={"kubeVersion": "1.29.0"}) for path in ("web", "top"))
    assert (landed(own)["argocd"], causes(own)) == ("v29", [])
    assert not gaps(above)[0].hides_defaults
    assert messages(above) == ["the charts of web are rendered without this kubeVersion"]


@pytest.mark.parametrize(
    ("in_base", "options"),
    [
        ({"commonAnnotations": {"argocd.argoproj.io/hook": "Skip"}}, {}),
        ({}, {"commonAnnotations": {"argocd.argoproj.io/hook": "Skip"}}),
        ({"patches": [{"path": "skip.yaml"}]}, {}),
        ({"commonAnnotations": {"a": "b"}}, {"patches": [{"target": {"name": "web"}, "patch": SKIP}]}),
    ],
)
def test_skip_may_come_from_a_base_or_from_the_application(repo, in_base, options):
    files = WEB | {
        "web/kustomization.yaml": overlay("web.yaml", **in_base),
        "top/kustomization.yaml": overlay("../web"),
    }
    files["web/skip.yaml"] = annotated("Deployment", "web", {"argocd.argoproj.io/hook": "Skip"})
    fleet = deploying(repo, files, "top", kustomize=options)
    assert (landed(fleet), causes(fleet)) == ({}, [])


@needs("helm")
@pytest.mark.parametrize(("kept", "expected"), [("store", {"a": 2}), ("copy", {"a": 2}), ("", None)])
def test_values_files_inside_a_remote_chart(repo, kept, expected):
    inside = {"templates/web.yaml": ECHO["demo/templates/web.yaml"], "env/a.yaml": "a: 1", "env/b.yaml": "a: 2"}
    remote, files = RemoteChart("https://charts.example.invalid", "demo", "1.0.0"), {}
    if kept == "store":
        put_in_store(Store(str(repo / ".store")), remote, inside)
    elif kept == "copy":
        files = ECHO | {f"demo/{name}": text for name, text in inside.items()}
        files[".quota-lint.yaml"] = "charts: [{chart: demo, path: demo}]"
    source = {"repoURL": remote.repository, "chart": "demo", "targetRevision": "1.0.0"}
    fleet = deploying(repo, files, "", helm={"valueFiles": ["env/*.yaml"]}, **source)
    assert causes(fleet) == ([] if kept else ["remote chart", "values out of reach"])
    assert (find(fleet, "web").spec if kept else None) == expected


@needs("helm")
def test_a_remote_charts_own_values_win_where_they_are_named_last(repo):
    inside = {"templates/web.yaml": ECHO["demo/templates/web.yaml"], "values.yaml": "a: 1", "prod.yaml": "a: 2"}
    remote = RemoteChart("https://charts.example.invalid", "demo", "1.0.0")
    source = {"repoURL": remote.repository, "chart": "demo", "targetRevision": "1.0.0"}
    assert causes(deploying(repo, {}, "", helm={"valueFiles": ["values.yaml"]}, **source)) == ["remote chart"]
    put_in_store(Store(str(repo / ".store")), remote, inside)
    fleet = deploying(repo, {}, "", helm={"valueFiles": ["prod.yaml", "values.yaml"]}, **source)
    assert find(fleet, "web").spec == {"a": 1}


@needs("helm")
@pytest.mark.parametrize(
    "source",
    [
        {"repoURL": "registry.example.invalid/charts", "chart": "demo"},
        {"repoURL": "oci://registry.example.invalid/charts", "chart": "demo"},
        {"repoURL": "oci://registry.example.invalid/charts/demo"},
    ],
)
def test_each_way_to_name_a_chart_in_a_registry(repo, source):
    remote = RemoteChart("oci://registry.example.invalid/charts", "demo", "1.0.0")
    put_in_store(Store(str(repo / ".store")), remote, {"templates/web.yaml": app("web", "")})
    assert landed(deploying(repo, {}, ".", targetRevision="1.0.0", **source)) == {"argocd": "web"}


@needs("helm")
def test_a_copy_stands_in_for_a_chart_whose_version_is_not_known(repo):
    files = ECHO | {".quota-lint.yaml": "charts: [{chart: redis, path: demo}]"}
    fleet = deploying(repo, files, "", chart="redis", targetRevision="${VERSION}")
    assert (landed(fleet), causes(fleet)) == ({"argocd": "web"}, [])


@needs("helm")
def test_a_chart_that_fails_with_all_its_values_is_broken(repo):
    [gap] = gaps(deploying(repo, chart("demo", web="size: {{ .Values.absent.size }}"), "demo"))
    assert (gap.broken, gap.reaches("shop")) == (True, True)


@needs("helm")
@pytest.mark.parametrize(
    ("of_chart", "of_values", "expected"),
    [
        ({"targetRevision": "v1.0.0"}, {}, "pinned revision"),
        ({}, {"targetRevision": "v1.0.0"}, "pinned revision"),
        ({}, {"repoURL": "https://git.example.invalid/other.git"}, "other repository"),
        ({}, {"chart": "redis"}, "broken input"),
    ],
)
def test_the_source_of_a_chart_and_that_of_its_values_each_leave_their_gap(repo, of_chart, of_values, expected):
    git("init", "-q")
    git("remote", "add", "origin", URL)
    spec = application_spec("demo", helm={"valueFiles": ["$values/env/a.yaml"]}, **of_chart)
    spec["sources"] = [spec.pop("source"), {"repoURL": URL, "ref": "values", **of_values}]
    assert expected in causes(resolve(repo, ECHO | with_spec(spec) | {"env/a.yaml": "a: 1"}))


@needs("helm")
def test_skipped_tests_are_not_rendered_even_as_hooks_of_argo_cd(repo):
    files = chart("demo", job=annotated("Job", "job", {"helm.sh/hook": "test", "argocd.argoproj.io/hook": "Sync"}))
    assert landed(deploying(repo, files, "demo", helm={"skipTests": True})) == {}


@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ({"argocd.argoproj.io/hook": "Skip"}, []),
        ({"helm.sh/hook": "test"}, []),
        ({"argocd.argoproj.io/hook": "PreSync", "helm.sh/hook": "test"}, [False]),
    ],
)
def test_a_hook_that_does_not_end_is_counted_as_any_object_if_it_is_applied(repo, annotations, expected):
    [cluster] = deploying(repo, {"web/web.yaml": annotated("Deployment", "web", annotations)}).clusters
    assert [isinstance(one, Hook) for one in cluster.namespaces.get("shop", ())] == expected


@pytest.mark.parametrize(("is_one_application", "peak"), [(True, "1"), (False, "2")])
def test_the_hooks_of_one_application_take_turns_whichever_source_they_are_in(budgets, is_one_application, peak):
    pod = "spec: {containers: [{name: c, image: c}]}\n---"
    files = {
        f"{name}/hook.yaml": annotated("Pod", name, {"argocd.argoproj.io/hook": phase}).replace("---", pod)
        for name, phase in (("a", "PreSync"), ("b", "PostSync"))
    }
    spec = application_spec("a")
    spec["sources"] = [spec.pop("source"), {"repoURL": URL, "path": "b"}]
    files |= (
        with_spec(spec) if is_one_application else {"argocd/all.yaml": application("a", "a") + application("b", "b")}
    )
    files["argocd/ahead.yaml"] = application("ahead", "a", to={"name": "east"})  # it builds the same folder
    [budget] = [each for each in budgets(files | {"b/quota.yaml": quota()}) if each["cluster"] != "east"]
    assert budget["keys"]["pods"]["peak"] == peak


def test_a_hydrator_with_no_dry_source_leaves_the_source(repo):
    assert landed(resolve(repo, WEB | with_spec(application_spec("web") | {"sourceHydrator": {}}))) == {"argocd": "web"}


def test_a_source_with_no_path_is_the_top_folder(repo):
    git("init", "-q")
    git("remote", "add", "origin", URL)
    assert landed(deploying(repo, {"web.yaml": app("web", "")}, "")) == {"argocd": "web"}


def test_with_no_destination_the_cluster_is_its_own_and_the_namespace_is_the_configs(repo):
    files = WEB | with_spec({"source": {"repoURL": URL, "path": "web"}}) | {".quota-lint.yaml": "namespace: shop"}
    assert landed(resolve(repo, files)) == {"argocd": "web web"}  # the Application, and what it deploys


def test_a_directory_has_only_the_manifests_that_git_carries(repo):
    git("init", "-q")
    files = WEB | {".gitignore": "local.yaml", "web/local.yaml": app("local", ""), "web/values.yaml": "a: [1"}
    fleet = deploying(repo, files | {"web/folder.yaml/db.yaml": app("db", "")})
    assert (landed(fleet), causes(fleet)) == ({"argocd": "web"}, [])


@pytest.mark.parametrize(
    ("files", "source"),
    [
        ({"web/more.jsonnet": "{}"}, {}),
        ({}, {"targetRevision": "v1.0.0"}),
        ({"web/kustomization.yaml": overlay("web.yaml", "db.yaml", "https://example.invalid/a.yaml")}, {}),
    ],
)
def test_what_a_source_may_hide_lands_with_the_rest_of_it(repo, files, source):
    [gap] = gaps(deploying(repo, WEB | {"web/db.yaml": app("db", "data")} | files, **source))
    assert [gap.reaches(namespace) for namespace in ("shop", "data", "other")] == [True, True, False]


def test_a_template_in_a_directory_is_broken_since_nothing_fills_it_in(repo):
    files = WEB | {"web/db.yaml": "{{- if .Values.on }}\n" + app("db") + "{{- end }}"}
    assert causes(deploying(repo, files)) == ["broken input"]


def test_a_broken_file_that_names_its_namespace_is_a_gap_only_there(repo):
    [gap] = gaps(deploying(repo, WEB | {"web/db.yaml": app("db", "data") + "x: ["}))
    assert gap.namespaces == {"data"}


@pytest.mark.parametrize(
    ("files", "source"),
    [({}, {"shiny": 1}), ({"web/more.jsonnet": "{}"}, {}), ({"web/.argocd-source.yaml": "shiny: 1"}, {})],
)
def test_with_no_namespace_in_the_destination_a_gap_may_be_in_any(repo, files, source):
    [gap] = gaps(deploying(repo, WEB | files, namespace="", **source))
    assert gap.reaches("other")


def test_an_empty_folder_at_another_revision_leaves_its_destination_partial(repo):
    [gap] = gaps(deploying(repo, {"web/README.md": ""}, targetRevision="v1.0.0"))
    assert gap.namespaces == {"shop"}


@pytest.mark.parametrize(("path", "expected"), [("web/${ENV}", "path not known"), ("gone/${ENV}", "other repository")])
def test_the_known_start_of_a_path_tells_which_repository_it_is_in(repo, path, expected):
    assert causes(deploying(repo, WEB, path)) == [expected]


def test_a_missing_component_is_broken(repo):
    assert causes(deploying(repo, OVERLAY, kustomize={"components": ["../absent"]})) == ["broken input"]


def test_patches_labels_and_annotations_are_added_to_those_of_the_overlay(repo):
    def options(key):
        patch = {"target": {"name": "web"}, "patch": f"- {{op: add, path: /spec/{key}, value: 1}}"}
        return {"patches": [patch], "commonAnnotations": {key: "x"}}

    files = WEB | {"web/kustomization.yaml": overlay("web.yaml", **options("a"))}
    web = find(deploying(repo, files, kustomize=options("b")), "web")
    assert (web.spec["a"], web.spec["b"], web.annotations) == (1, 1, {"a": "x", "b": "x"})


@pytest.mark.parametrize(
    ("written", "in_templates", "expected"),
    [
        ({}, False, ["broken input"]),
        ({}, True, []),
        ({"includeTemplates": True}, True, ["broken input"]),
        ({"includeSelectors": True}, False, []),
    ],
)
def test_a_label_without_a_selector_is_refused_only_where_a_like_entry_has_it(repo, written, in_templates, expected):
    files = WEB | {"web/kustomization.yaml": overlay("web.yaml", labels=[{"pairs": {"a": "old"}, **written}])}
    options = {"commonLabels": {"a": "new", "b": "new"}, "labelWithoutSelector": True}
    fleet = deploying(repo, files, kustomize=options | {"labelIncludeTemplates": in_templates})
    web = find(fleet, "web")
    assert (causes(fleet), web.labels["b"], "b" in web.spec.map("selector", "matchLabels")) == (expected, "new", False)


@pytest.mark.parametrize(
    ("image", "expected"), [("old:2", "old:2"), ("old=host:1/new", "host:1/new:1"), ("old=*:2", "kept:2")]
)
def test_each_form_of_an_image(repo, image, expected):
    images = [{"name": "other", "newName": "wrong"}, {"name": "old", "newName": "kept"}]
    files = {"web/kustomization.yaml": overlay("web.yaml", images=images)}
    files["web/web.yaml"] = app("web", template={"spec": {"containers": [{"name": "c", "image": "old:1"}]}})
    web = find(deploying(repo, files, kustomize={"images": [image]}), "web")
    assert web.spec["template"]["spec"]["containers"][0]["image"] == expected


def test_a_version_is_no_gap_where_no_base_has_charts(repo):
    files = OVERLAY | {"top/kustomization.yaml": overlay("../web")}
    assert causes(deploying(repo, files, "top", kustomize={"kubeVersion": "1.29.0"})) == []


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("web", {"to": {"name": "east", "server": "https://a.invalid"}}),
        ("web", {"kustomize": {"commonLabels": {"a": "b"}, "labelIncludeTemplates": True}}),
        ("web", {"namespace": "{{team}}"}),
        ("web", {"shiny": 1}),
        ("web", {"kustomize": {"replicas": [{"name": "web", "count": UNKNOWN}]}}),
        ("${APP}", {}),
    ],
)
def test_a_gap_beside_objects_that_were_all_read_excuses_no_missing_request(repo, path, source):
    assert [gap.hides_defaults for gap in gaps(deploying(repo, OVERLAY, path, **source))] == [False]


@pytest.mark.parametrize(
    "options",
    [
        {"images": [{"name": "a"}]},
        {"replicas": ["web=2"]},
        {"patches": ["a.yaml"]},
        {"patches": [{"patch": "a: b: c"}]},
    ],
)
def test_a_malformed_entry_of_a_kustomize_option_is_broken(repo, options):
    assert causes(deploying(repo, OVERLAY, kustomize=options)) == ["broken input"]


@pytest.mark.parametrize("target", ["../db", "absent.yaml"])
def test_a_directory_passes_over_a_link_that_leads_to_no_file(repo, target):
    (repo / "web").mkdir()
    (repo / "web/link.yaml").symlink_to(target)
    [cluster] = deploying(repo, WEB | {"db/README.md": ""}).clusters
    assert ([one.name for one in cluster.namespaces["shop"]], cluster.gaps) == (["web"], [])


def test_a_chart_of_any_version_is_the_one_that_is_fetched_for_no_version(repo):
    source = {"repoURL": "https://charts.example.invalid", "chart": "demo"}
    any_version = messages(deploying(repo, {}, "", targetRevision="*", **source))
    assert any_version == messages(deploying(repo, {}, "", **source)) != []


def test_an_option_for_labels_means_nothing_with_no_labels(repo):
    assert causes(deploying(repo, OVERLAY, kustomize={"labelIncludeTemplates": True})) == []


@needs("helm")
@pytest.mark.parametrize("line", ["chart: demo", "path: demo"])
def test_a_chart_that_is_not_at_hand_is_shown_at_the_line_that_names_it(repo, line):
    source = f"  source:\n    repoURL: https://charts.example.invalid\n    targetRevision: 1.0.0\n    {line}\n"
    text = manifest("argoproj.io/v1alpha1", "Application", "web").replace("---", f"spec:\n{source}")
    files = {"argocd/app.yaml": text, ".quota-lint.yaml": "charts: [{chart: demo, path: copy}]", "copy/a.txt": ""}
    assert [gap.origin.place.line for gap in gaps(resolve(repo, files))] == [9]


def test_an_application_with_no_server_deploys_where_it_is(repo):
    files = {"argocd/app.yaml": application("apps", "apps", to={"name": "east"})}
    files["apps/web.yaml"] = application("web", "web", to={"name": ""})
    assert landed(resolve(repo, WEB | files)) == {"east": "web"}
