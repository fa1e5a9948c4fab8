"""Policies that generate quotas or change pods meet the workloads of other folders."""

import pytest

from fleets import application, application_set, application_spec, resolve
from manifests import container, documents, manifest, quota, rules, template, workload
from quota_lint.config.project import open_project
from quota_lint.pipeline import analyse
from support import write


def text(*objects):
    return documents(*objects)["repo.yaml"]


def policy(rule):
    made = manifest("kyverno.io/v1", "ClusterPolicy", "p", spec={"rules": [{"name": "r", **rule}]})
    return text(made | {"metadata": {"name": "p"}})


def generating(pods, kind="ResourceQuota"):
    generate = {"kind": kind, "name": "q", "namespace": "{{request.object.metadata.name}}"}
    data = {"data": {"spec": {"hard": {"pods": pods}}}}
    return policy({"match": {"resources": {"kinds": ["Namespace"]}}, "generate": generate | data})


def web(replicas):
    return text(workload("StatefulSet", replicas=replicas))


PATCH = {"spec": {"containers": [{"(name)": "*", "resources": {"requests": {"+(cpu)": "1"}}}]}}
MUTATING = policy({"match": {"resources": {"kinds": ["Pod"]}}, "mutate": {"patchStrategicMerge": PATCH}})
BARE = text(workload(pod=template(container())))
FLUX = text(
    manifest(
        "kustomize.toolkit.fluxcd.io/v1",
        "Kustomization",
        "apps",
        {"namespace": "flux-system"},
        spec={"path": "./apps", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}},
    )
)


@pytest.mark.parametrize("deployer", [{}, {"clusters/prod/apps.yaml": FLUX}], ids=["by hand", "beside Flux"])
def test_a_generator_meets_workloads_in_another_folder(findings, deployer):
    assert rules(findings({"policies/p.yaml": generating(2), "apps/web.yaml": web(3), **deployer})) == [
        "quota-exceeded"
    ]


def test_each_environment_has_its_own_generator(findings):
    files = {f"policies/{stage}/p.yaml": generating(pods) for stage, pods in (("dev", 1), ("prod", 5))}
    files |= {"apps/dev/web.yaml": web(2), "apps/prod/web.yaml": web(5)}
    assert [each["path"] for each in findings(files)] == ["policies/dev/p.yaml"]


def test_a_policy_that_generates_no_quota_joins_no_folders(budgets):
    other = workload("StatefulSet") | {"metadata": {"name": "db", "namespace": "other"}}
    files = {"policies/p.yaml": generating(2, "NetworkPolicy"), "a/web.yaml": web(1), "b/db.yaml": text(other)}
    assert sorted(each["cluster"] for each in budgets(files)) == ["a", "b"]


@pytest.mark.parametrize(("folder", "expected"), [("policies", []), ("policies/dev", ["undeclared-quota-key"])])
def test_a_mutation_reaches_other_folders_of_its_environment(findings, folder, expected):
    files = {f"{folder}/p.yaml": MUTATING, "quotas/prod/q.yaml": text(quota({"cpu": "9"})), "apps/prod/web.yaml": BARE}
    assert rules(findings(files)) == expected


def test_a_namespace_that_joins_its_workloads_has_its_rancher_quota_once(budgets):
    annotations = {"field.cattle.io/projectId": "c:p", "field.cattle.io/resourceQuota": '{"limit": {"pods": "2"}}'}
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team", "annotations": annotations}}
    [budget] = budgets({"namespaces/team.yaml": text(namespace), "apps/web.yaml": web(3)})
    assert (budget["keys"]["pods"]["hard"], budget["keys"]["pods"]["steady"]) == ("2", "3")


@pytest.mark.parametrize(("written", "is_lent"), [(MUTATING, True), (policy({"validate": {"pattern": {}}}), False)])
def test_a_policy_that_only_validates_is_not_lent_to_other_folders(written, is_lent, repo):
    write(repo, {"policies/p.yaml": written, "apps/web.yaml": BARE})
    clusters = {each.name: each for each in analyse(open_project(["."])).fleet.clusters}
    assert bool(clusters["apps"].cluster_scoped) is is_lent


SHOP = {"apps/all.yaml": text(quota({"cpu": "9"})) + "---\n" + BARE}
FAR, FAR_QUOTA = (each.replace("team", "far") for each in (BARE, text(quota({"pods": "9"}))))
TO_EAST = {"argocd/apps.yaml": application("apps", "apps", to={"name": "east"})}
EVERYWHERE = application_set([{"clusters": {}}], "p", application_spec("policies", to={"server": "{{server}}"}))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (TO_EAST | {"platform/set.yaml": EVERYWHERE}, []),
        (TO_EAST | {"policies/quota.yaml": text(quota({"pods": "9"}))}, ["undeclared-quota-key"]),
        ({"policies/web.yaml": BARE}, ["undeclared-quota-key"]),
        ({"policies/web.yaml": f"{BARE}---\n{FAR}", "far/quota.yaml": FAR_QUOTA}, ["undeclared-quota-key"]),
    ],
    ids=["sent everywhere", "by hand beside a cluster", "in an alternative", "in one that was joined"],
)
def test_which_mutations_reach_another_folder(findings, files, expected):
    assert rules(findings(SHOP | {"policies/p.yaml": MUTATING} | files)) == expected


def test_a_rule_that_only_loops_generates_nothing_of_its_own(repo):
    each = {
        "list": "request.object.spec.finalizers",
        "kind": "ResourceQuota",
        "name": "q",
        "namespace": "team",
        "data": {"spec": {}},
    }
    looping = policy({"match": {"resources": {"kinds": ["Namespace"]}}, "generate": {"foreach": [each]}})
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team"}, "spec": {"finalizers": ["a"]}}
    [cluster] = resolve(repo, {"all.yaml": f"{looping}---\n{text(namespace)}"}).clusters
    assert {name: [one.kind for one in objects] for name, objects in cluster.namespaces.items()} == {
        "team": ["ResourceQuota"]
    }
