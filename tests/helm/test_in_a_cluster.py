"""What a chart learns from a cluster: its APIs, that this is an upgrade, and what `lookup` finds."""

import pytest

from charts import config_map, deployment, hook, when
from differential.control_plane import Cluster
from manifests import levels
from quota_lint.render.helm.capabilities import built_in_apis
from quota_lint.render.helm.release import LIFECYCLE_HOOKS, TEST_HOOKS, UPGRADE_HOOKS
from support import needs

pytestmark = needs("helm")

CRD = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh}
spec:
  group: keda.sh
  names: {kind: ScaledObject}
  versions: [{name: v1alpha1, served: true}, {name: v0, served: false}]
"""
QUOTA = "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: q, namespace: shop}\nspec: {hard: %s}\n"


def has(api):
    return f'.Capabilities.APIVersions.Has "{api}"'


def flux(*charts):
    files = {}
    for name in charts:
        files[f"charts/{name}/Chart.yaml"] = f"{{apiVersion: v2, name: {name}, version: 1.0.0}}"
        files[f"apps/{name}.yaml"] = f"""
            apiVersion: helm.toolkit.fluxcd.io/v2
            kind: HelmRelease
            metadata: {{name: {name}, namespace: shop}}
            spec:
              chart:
                spec:
                  chart: charts/{name}
                  sourceRef: {{kind: GitRepository, name: flux-system, namespace: flux-system}}
            """
    return files | {"apps/quota.yaml": QUOTA % "{requests.cpu: 20, count/jobs.batch: 9}"}


@needs("etcd", "kube-apiserver", "kube-controller-manager")
def test_the_built_in_apis_are_those_of_a_real_server():
    with Cluster() as cluster:
        groups = cluster.request("GET", "/apis").body["groups"]
        paths = {each["groupVersion"]: "/apis" for group in groups for each in group["versions"]} | {"v1": "/api"}
        lists = {api: cluster.request("GET", f"{path}/{api}").body["resources"] for api, path in paths.items()}
        minor = int(cluster.request("GET", "/version").body["minor"].rstrip("+"))
    assert built_in_apis((1, minor)) == {*lists, *(f"{api}/{one['kind']}" for api in lists for one in lists[api])}


@pytest.mark.parametrize(
    ("condition", "fields", "is_true"),
    [
        (has("apps/v1/Deployment"), {}, True),
        (has("autoscaling/v2/HorizontalPodAutoscaler"), {"installed": False}, True),
        (has("apps/v1/Deployment"), {"installed": False, "sees_cluster_apis": False}, False),
        (has("batch/v1beta1"), {}, False),
        ('"policy/v1beta1" | $.Capabilities.APIVersions.Has', {}, False),
        (has("batch/v1beta1"), {"installed": False}, True),  # as Argo CD has it, from `helm template`
        (has("keda.sh/v1alpha1"), {"api_versions": ("keda.sh/v1alpha1",)}, True),
        ('eq .Capabilities.KubeVersion.Minor "30"', {"kubernetes_version": "v1.30.2+k3s1"}, True),
    ],
)
def test_capabilities(chart, condition, fields, is_true):
    assert chart({"a.yaml": when(condition, deployment())}, **fields) == (["web"] * is_true, [])


@pytest.mark.parametrize(("version", "count"), [((1, 33), 0), ((1, 34), 1)])
def test_apis_follow_the_configured_version(repo, version, count):
    repo.write({"app/templates/a.yaml": when(has("resource.k8s.io/v1"), deployment())})
    assert len(repo.render(kubernetes_version=version).objects) == count


@pytest.mark.parametrize("fields", [{"kubernetes_version": "new"}, {"api_versions": ("a\0",)}])
def test_bad_capabilities_are_blamed_on_the_release(chart, repo, fields):
    names, [gap] = chart({"a.yaml": deployment()}, **fields)
    assert (names, gap.broken, gap.origin) == ([], True, repo.origin)


def test_a_removed_api_that_helm_cannot_be_made_to_forget(chart):
    _, [gap] = chart({"a.yaml": when('has "batch/v1beta1" .Capabilities.APIVersions', deployment())})
    assert (gap.cause, str(gap.origin.place)) == ("chart asks for an API", "app/templates/a.yaml:1")


@pytest.mark.parametrize(
    "where", ["apps/crd.yaml", "charts/web/crds/a.yaml", "charts/keda/crds/a.yaml", "charts/keda/templates/a.yaml"]
)
def test_a_chart_sees_the_crds_of_its_cluster(budgets, where):
    asks = f"and ({has('keda.sh/v1alpha1/ScaledObject')}) ({has('keda.sh/v1alpha1')})"
    [budget] = budgets(flux("web", "keda") | {where: CRD, "charts/web/templates/a.yaml": when(asks, deployment())})
    assert levels(budget, "requests.cpu")[0] == "1"


@pytest.mark.parametrize(
    ("api", "files"),
    [
        (".Values.api", {"app/values.yaml": "api: keda.sh/v1alpha1"}),
        ('(include "api" .)', {"app/templates/_a.tpl": '{{ define "api" }}keda.sh/v1alpha1{{ end }}'}),
    ],
)
def test_a_chart_may_name_an_api_in_its_values_or_a_helper(chart, repo, api, files):
    repo.write(files | {"app/crds/a.yaml": CRD})
    assert "web" in chart({"a.yaml": when(f".Capabilities.APIVersions.Has {api}", deployment())})[0]


def test_a_chart_that_only_brings_a_crd_is_not_rendered_again_for_it(chart, repo, renders):
    repo.write({"app/values.yaml": "# see keda.sh"})
    assert "web" in chart({"crd.yaml": CRD, "a.yaml": when(has("apps/v1"), deployment())})[0]
    assert len(renders) == 1


def test_a_crd_that_is_skipped_or_not_served_is_not_seen(chart, repo):
    repo.write({"app/crds/a.yaml": CRD})
    assert chart({"a.yaml": when(has("keda.sh/v0"), deployment())})[0] == ["scaledobjects.keda.sh"]
    assert chart({"a.yaml": when(has("keda.sh/v1alpha1"), deployment())}, includes_crds=False)[0] == []


@pytest.mark.parametrize(("text", "only_kinds"), [(deployment(), set()), (config_map("a"), {"ConfigMap"})])
def test_an_api_that_git_does_not_show_is_a_gap_for_what_it_would_add(chart, text, only_kinds):
    names, [gap] = chart({"a.yaml": when(has("keda.sh/v1alpha1"), text)})
    assert (names, gap.only_kinds, gap.broken) == ([], only_kinds, False)
    assert "keda.sh/v1alpha1, which git does not show" in gap.message


def test_an_api_that_changes_nothing_a_quota_sees(chart):
    line = f"securityContext: {{runAsUser: {{{{ ternary 1 2 ({has('security.openshift.io/v1')}) }}}} }}"
    assert chart({"a.yaml": deployment(container=line)}) == (["web"], [])


def test_an_api_that_the_chart_insists_on_is_there(chart):
    insists = when(f"not ({has('keda.sh/v1alpha1')})", '{{ fail "install KEDA first" }}')
    assert chart({"a.yaml": insists + deployment()}) == (["web"], [])


def test_a_chart_that_asks_nothing_is_rendered_once(chart, renders):
    notes = "{{ if .Release.IsUpgrade }}{{ lookup 1 2 3 4 }}{{ end }}"
    comments = "# lookup IsUpgrade APIVersions\n{{/* .Release.IsUpgrade */}}\n"
    line = "env: [{name: A, value: {{ .Values.a | quote }} }]"
    templates = {
        "a.yaml": comments + deployment("web-{{ .Release.Revision }}", container=line),
        "NOTES.txt": notes,
    }
    assert chart(templates, "a: ${A}") == (["web-1"], [])
    assert len(renders) == 1


@pytest.mark.parametrize("condition", [".Release.IsUpgrade", "not $.Release.IsInstall", "gt .Release.Revision 1"])
def test_upgrades_are_rendered_as_well_as_installs(chart, condition):
    templates = {
        "a.yaml": when(condition, hook("migrate", "pre-upgrade")),
        "b.yaml": when(f"not ({condition})", hook("seed", "post-install")),
        "c.yaml": hook("both-{{ randAlpha 5 | lower }}", "pre-install,pre-upgrade"),
        "d.yaml": when(condition, hook("never", "pre-install")),
        "e.yaml": deployment(container="args: [{{ .Release.IsInstall }}]"),
    }
    names, gaps = chart(templates)
    assert ([name.partition("-")[0] for name in names], gaps) == (["both", "migrate", "seed", "web"], [])
    assert "migrate" not in chart(templates, installed=False)[0]


@pytest.mark.parametrize(
    "templates",
    [
        {"a.yaml": deployment(replicas="{{ ternary 9 1 .Release.IsInstall }}")},
        {"a.yaml": when(".Release.IsUpgrade", deployment()), "b.yaml": when(".Release.IsInstall", deployment("old"))},
    ],
)
def test_a_workload_that_differs_at_install_is_not_counted_twice(chart, templates):
    names, [gap] = chart(templates)
    assert (names, gap.cause) == (["web"], "chart differs at install")


def test_a_chart_that_breaks_on_upgrade_is_still_checked_as_installed(chart):
    names, [gap] = chart({"a.yaml": when(".Release.IsUpgrade", '{{ include "gone" . }}') + deployment()})
    assert (names, gap.broken, gap.message) == (["web"], True, "on an upgrade, chart app: `gone` is not defined")


def test_an_upgrade_need_not_find_the_password_of_its_install(chart):
    helper = """{{ define "password" }}{{ if and .Release.IsUpgrade (not (lookup "v1" "Secret" "a" "b")) }}
        {{- "give the old password" | fail }}{{ end }}x{{ end }}"""
    line = 'args: [{{ include "password" . }}]'
    assert chart({"_a.tpl": helper, "a.yaml": deployment(container=line)}) == (["web"], [])


LOOKUP = '{{ define "password" }}{{ lookup "v1" "Secret" "a" "b" }}{{ end }}'


@pytest.mark.parametrize(
    ("block", "names", "count"),
    [
        ('{{ $why := "no password" }}{{ $why | fail }}', ["web"], 1),
        ('{{ if .Values.never }}{{ fail "no" }}{{ end }}' + config_map("a"), ["a", "web"], 2),
        ('{{ fail "no" }}{{ else }}' + config_map("a"), ["a", "web"], 2),
        (config_map("a", '{a: {{ "| fail" | quote }} }'), ["a", "web"], 2),
    ],
)
def test_a_block_that_only_refuses_an_upgrade_costs_no_second_render(chart, renders, block, names, count):
    templates = {"_a.tpl": LOOKUP, "a.yaml": when(".Release.IsUpgrade", block), "b.yaml": deployment()}
    assert (chart(templates)[0], len(renders)) == (names, count)


NODES = '{{ len (lookup "v1" "Node" "" "") }}'


@pytest.mark.parametrize(
    ("templates", "place"),
    [
        ({"a.yaml": deployment(replicas=NODES)}, "a.yaml:6"),
        (
            {
                "_a.tpl": f'#\n{{{{ define "n" }}}}{NODES}{{{{ end }}}}',
                "a.yaml": deployment(replicas='{{ include "n" . }}'),
            },
            "_a.tpl:2",
        ),
        ({"a.yaml": when('lookup "v1" "Secret" "a" "b"', deployment())}, "a.yaml:1"),
        ({"a.yaml": deployment(replicas='{{ len (first (lookup "v1" "Node" "" "").items) }}')}, "a.yaml:6"),
        ({"a.yaml": deployment(replicas='{{ index (lookup "v1" "Endpoints" "a" "b").subsets 0 }}')}, "a.yaml:6"),
    ],
)
def test_a_lookup_that_may_size_a_workload_is_a_gap(chart, templates, place):
    [gap] = chart(templates)[1]
    assert (gap.cause, gap.broken) == ("chart reads the cluster", False)
    assert str(gap.origin.place) == f"app/templates/{place}"


@pytest.mark.parametrize(
    ("template", "fields"),
    [
        (deployment(replicas=NODES), {"installed": False}),
        (when(".Values.off", deployment(replicas=NODES)), {}),
        (config_map("a", f"{{a: {NODES} }}"), {}),
    ],
)
def test_a_lookup_that_cannot_is_none(chart, template, fields):
    assert chart({"a.yaml": template}, **fields)[1] == []


def test_a_lookup_that_is_not_reached_excuses_no_fault(chart):
    [gap] = chart({"a.yaml": when(".Values.off", NODES) + '{{ include "gone" . }}'})[1]
    assert gap.broken


@pytest.mark.parametrize(
    ("events", "names"),
    [(LIFECYCLE_HOOKS | TEST_HOOKS, ["a", "b", "c"]), (UPGRADE_HOOKS, ["a"]), (frozenset(), [])],
)
def test_only_the_hooks_of_events_that_happen_are_kept(chart, events, names):
    hooks = [hook("a", "pre-install, Pre-Upgrade"), hook("b", "post-delete"), hook("c", "test-success", kind="Pod")]
    assert chart({"a.yaml": "---\n".join(hooks)}, hooks=events) == (names, [])


def test_hooks_run_one_at_a_time_in_a_release_and_side_by_side_across_releases(budgets):
    own = [deployment(), hook("a", "pre-install", 2), hook("b", "pre-install", 3), hook("c", "post-upgrade", 2, "Pod")]
    files = {
        "charts/web/templates/a.yaml": "---\n".join(own),
        "charts/db/templates/a.yaml": hook("d", "pre-install", 5),
    }
    [budget] = budgets(flux("web", "db") | files)
    assert levels(budget, "requests.cpu")[:2] == ("1", "9")
    assert levels(budget, "count/jobs.batch")[1] == "3"
    assert ("a", "2") in [(one["name"], one["each"].get("requests.cpu")) for one in budget["consumers"]]
