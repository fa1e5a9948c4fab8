"""Which findings the `paths` of `overrides` and `ignore` cover."""

import json
import random

import pytest
from pathspec import GitIgnoreSpec

from fleets import chart, flux, manifest, overlay
from manifests import container, documents, quota, template, workload
from quota_lint.config.paths import PathIndex, read_patterns
from quota_lint.source.documents import Document
from quota_lint.source.scalars import Dialect
from support import needs

RULE = "undeclared-quota-key"
QUOTA = documents(quota({"cpu": "9"}))["repo.yaml"]
BARE = documents(workload(pod=template(container())))["repo.yaml"]
OVERLAYS = {
    "base/kustomization.yaml": overlay("quota.yaml", "web.yaml"),
    "base/quota.yaml": QUOTA,
    "base/web.yaml": BARE,
    "overlays/dev/kustomization.yaml": overlay("../../base", namespace="dev"),
    "overlays/prod/kustomization.yaml": overlay("../../base", namespace="prod"),
}
LAYOUTS = {
    "overlays": {},
    "an overlay above each": {
        f"live/{each}/kustomization.yaml": overlay(f"../../overlays/{each}") for each in ("dev", "prod")
    },
    "one overlay above both": {"kustomization.yaml": overlay("overlays/dev", "overlays/prod")},
    "Flux": {"clusters/a/apps.yaml": flux("dev", "overlays/dev") + flux("prod", "overlays/prod")},
}


@pytest.fixture(params=["overrides", "ignore"])
def reported(request, findings):
    """The namespaces in which the rule is still reported, once it is turned off or ignored for `paths`."""

    def run(files, paths, rule=RULE):
        entry = {"rules": {rule: "off"}} if request.param == "overrides" else {"rule": rule, "reason": "known"}
        found = findings(files | {".quota-lint.yaml": json.dumps({request.param: [entry | {"paths": paths}]})})
        return [name for each in found if each["rule"] == rule for name in each["namespaces"]]

    return run


@pytest.mark.parametrize("layout", LAYOUTS)
def test_overlay_covers_what_it_deploys_from_a_base(reported, layout):
    assert reported(OVERLAYS | LAYOUTS[layout], ["overlays/dev/"]) == ["prod"]


@pytest.mark.parametrize(
    ("paths", "left"),
    [
        (["overlays/dev"], ["prod"]),
        (["./overlays/dev/**"], ["prod"]),
        (["overlays/dev/*"], ["prod"]),
        (["dev/"], ["prod"]),
        (["base/"], []),
        (["kustomization.yaml"], ["dev", "prod"]),
        (["base/", "!overlays/prod/"], ["prod"]),
        (["overlays/", "!base/web.yaml"], ["dev", "prod"]),
    ],
)
def test_patterns(reported, paths, left):
    assert reported(OVERLAYS, paths) == left


def test_base_does_not_cover_a_line_of_an_overlay(reported):
    patch = [{"op": "remove", "path": "/spec/template/spec/containers/0/resources"}]
    patches = [{"target": {"kind": "Deployment"}, "patch": json.dumps(patch)}]
    files = OVERLAYS | {
        "base/web.yaml": documents(workload())["repo.yaml"],
        "overlays/prod/kustomization.yaml": overlay("../../base", namespace="prod", patches=patches),
    }
    assert reported(files, ["base/"]) == ["prod"]


def test_folder_of_a_deployer_does_not_cover_what_it_points_at(reported):
    assert reported(OVERLAYS | LAYOUTS["Flux"], ["clusters/"]) == ["dev", "prod"]


@pytest.mark.parametrize(("replicas", "rule"), [(4, "rollout-blocked"), (5, "quota-exceeded")])
def test_overlay_covers_the_shortage_of_a_quota_kept_elsewhere(reported, replicas, rule):
    web = workload(replicas=replicas, strategy={"rollingUpdate": {"maxUnavailable": 0}})
    hard = {"pods": 4, "configmaps": 9}  # which also counts kube-root-ca.crt, though no overlay deploys it
    quotas = [quota(hard) | {"metadata": {"name": "quota", "namespace": name}} for name in ("dev", "prod")]
    files = OVERLAYS | {
        "base/kustomization.yaml": overlay("web.yaml"),
        "base/quota.yaml": "",
        "base/web.yaml": documents(web)["repo.yaml"],
        "tenants/quotas.yaml": documents(*quotas)["repo.yaml"],
    }
    assert reported(files, ["overlays/dev/"], rule) == ["prod"]


@needs("helm")
def test_overlay_covers_the_chart_of_its_release(reported):
    source = {
        "chart": "charts/web",
        "sourceRef": {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"},
    }
    release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", spec={"chart": {"spec": source}})
    files = OVERLAYS | LAYOUTS["Flux"] | chart("charts/web", web=BARE.replace("namespace: team", ""))
    assert reported(files | {"base/web.yaml": release}, ["overlays/dev/"]) == ["prod"]
    assert reported({}, ["base/web.yaml"]) == []
    assert reported({}, ["base/web.yaml/"]) == ["dev", "prod"]


@needs("helm")
@pytest.mark.parametrize("deployer", [{}, {"helmfile.yaml": "releases: [{name: web, chart: ./charts/web}]"}])
def test_chart_that_no_object_deploys_is_covered_by_its_folder(reported, deployer):
    files = chart("charts/web", web=BARE, quota=QUOTA) | deployer
    assert [reported(files, [path]) for path in ("other/", "charts/web/")] == [["team"], []]


@needs("helm")
def test_release_covers_its_own_chart_and_not_those_that_the_chart_releases(reported):
    def release(name):
        source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
        spec = {"chart": {"spec": {"chart": f"charts/{name}", "sourceRef": source}}}
        return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, "team", spec=spec)

    files = chart("charts/apps", web=release("web")) | chart("charts/web", web=BARE, quota=QUOTA)
    files |= {"apps/all.yaml": release("apps"), "clusters/a/apps.yaml": flux("apps", "apps")}
    assert [reported(files, [path]) for path in ("/apps/", "charts/apps/")] == [["team"], []]


@pytest.mark.parametrize(("path", "is_reported"), [("overlays/", True), ("examples/", False)])
def test_quota_that_nothing_deploys_is_covered_by_its_path(findings, path, is_reported):
    config = f"overrides: [{{paths: [{path}], rules: {{ineffective-quota-key: off}}}}]"
    files = OVERLAYS | {"examples/quota.yaml": QUOTA.replace("cpu", "nvidia.com/gpu"), ".quota-lint.yaml": config}
    assert ("ineffective-quota-key" in [each["rule"] for each in findings(files)]) is is_reported


def test_overlay_between_the_top_and_the_base_covers_it(reported):
    files = {
        "middle/kustomization.yaml": overlay("../base"),
        "overlays/dev/kustomization.yaml": overlay("../../middle", namespace="dev"),
    }
    assert reported(OVERLAYS | files, ["middle/"]) == ["prod"]


def test_component_that_names_an_object_does_not_deploy_it(reported):
    files = {
        "naming/kustomization.yaml": json.dumps({"kind": "Component", "namespace": "dev"}),
        "overlays/dev/kustomization.yaml": overlay("../../base", components=["../../naming"]),
    }
    assert reported(OVERLAYS | files, ["naming/"]) == ["dev", "prod"]


def test_overlay_covers_its_object_on_a_line_of_its_deployer(reported):
    patch = [{"op": "remove", "path": "/spec/template/spec/containers/0/resources"}]
    spec = {"patches": [{"target": {"kind": "Deployment"}, "patch": json.dumps(patch)}]}
    deployers = "".join(flux(name, f"overlays/{name}", targetNamespace=name, **spec) for name in ("dev", "prod"))
    files = {"base/web.yaml": documents(workload())["repo.yaml"], "clusters/a/apps.yaml": deployers}
    assert reported(OVERLAYS | files, ["overlays/dev/"]) == ["prod"]


def test_overlay_covers_a_finding_that_has_no_object(reported):
    files = OVERLAYS | {"base/web.yaml": documents(workload("DaemonSet"))["repo.yaml"]}
    assert reported(files, ["overlays/dev/"], "not-analysed") == ["prod"]
    assert reported(LAYOUTS["Flux"], ["clusters/"], "not-analysed") == ["dev", "prod"]


def test_entries_with_and_without_paths_both_apply(findings):
    config = f"overrides: [{{namespace: '*', rules: {{{RULE}: note}}}}, {{paths: [dev/], rules: {{{RULE}: off}}}}]"
    (found,) = findings(OVERLAYS | {".quota-lint.yaml": config})
    assert (found["severity"], found["namespaces"]) == ("note", ["prod"])


def test_no_glob_covers_an_object_with_no_namespace(findings):
    config = f"overrides: [{{namespace: '*', rules: {{{RULE}: off}}}}]"
    files = {"repo.yaml": f"{QUOTA}---\n{BARE}".replace("namespace: team", ""), ".quota-lint.yaml": config}
    assert RULE in [each["rule"] for each in findings(files)]


def test_index_agrees_with_trying_every_pattern():
    choose = random.Random(0)
    names, globs = ["a", "b", "c.yaml", "d e"], ["*", "**", "*.yaml", "[ab]", "?"]

    def pattern():
        parts = choose.choices(names + globs, k=choose.randint(1, 3))
        return choose.choice(["", "", "/", "!"]) + "/".join(parts) + choose.choice(["", "/"])

    lists = [[pattern() for _ in range(choose.randint(1, 4))] for _ in range(200)]
    written = [Document("config", json.dumps({"paths": each}), 1, Dialect.KUSTOMIZE).value for each in lists]
    index, specs = (
        PathIndex(".", [read_patterns(each, "paths") for each in written]),
        [GitIgnoreSpec.from_lines(each, backend="simple") for each in lists],
    )
    for path in ("/".join(choose.choices(names, k=choose.randint(1, 4))) for _ in range(100)):
        assert index.covering([path]) == [number for number, spec in enumerate(specs) if spec.match_file(path)]
