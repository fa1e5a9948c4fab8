"""Clusters that share a workload share the work on it, which must not change what any of them is told."""

import json

import pytest

from manifests import autoscaler, claim_spec, container, documents, limit_range, manifest, quota, template, workload
from quota_lint.quotas.kubernetes.mutation import Mutation
from quota_lint.workloads.reuse import Reuse

CLAIMS = [{"metadata": {"name": "data"}, "spec": claim_spec()}]
SHARED = [
    quota(
        {
            "cpu": "3",
            "requests.memory": "9Gi",
            "requests.storage": "9Gi",
            "fast.storageclass.storage.k8s.io/requests.storage": "1Gi",
        }
    ),
    quota(
        {"pods": "1"},
        "urgent",
        scopeSelector={"matchExpressions": [{"scopeName": "PriorityClass", "operator": "Exists"}]},
    ),
    workload(replicas=2),
    workload(name="api"),
    autoscaler(1, 3, "api"),
    workload(name="vm", pod=template(container(requests={"cpu": "1", "memory": "1Gi"}), runtimeClassName="kata")),
    workload("StatefulSet", "db", replicas=2, volumeClaimTemplates=CLAIMS),
    workload("DaemonSet", "agent"),
]
DEFAULT_CLASS = {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}
SIDECARS_EVERYWHERE = {
    "values": json.dumps(
        {
            "sidecarInjectorWebhook": {"enableNamespacesByDefault": True},
            "global": {"proxy": {"resources": {"requests": {"cpu": "1"}}}},
        }
    ),
    "config": "policy: enabled",
}
RESIZE = {
    "targetRef": {"kind": "Deployment", "name": "web"},
    "resourcePolicy": {"containerPolicies": [{"containerName": "*", "minAllowed": {"cpu": "2"}}]},
}
SURROUNDINGS = [
    limit_range(default={"memory": "1Gi"}),
    quota({"limits.cpu": "9"}, "further"),
    autoscaler(4, 9),
    manifest("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", spec=RESIZE),
    manifest("scheduling.k8s.io/v1", "PriorityClass", "usual", globalDefault=True, value=1),
    manifest("storage.k8s.io/v1", "StorageClass", "fast", DEFAULT_CLASS),
    manifest("v1", "PersistentVolumeClaim", "data-db-0", spec=claim_spec("5Gi")),
    manifest("v1", "Namespace", "team", {"labels": {"istio-injection": "enabled"}}),
    manifest("v1", "ConfigMap", "istio-sidecar-injector", {"namespace": "istio-system"}, data=SIDECARS_EVERYWHERE),
]


@pytest.mark.parametrize(("extra", "nodes"), [*(([each], 2) for each in SURROUNDINGS), ([], 5)])
def test_what_one_cluster_has_besides_changes_only_its_own_results(extra, nodes, cli, monkeypatch):
    clusters = {name: {"paths": ["shared"], "nodes": 2} for name in "acd"}
    clusters["b"] = {"paths": ["shared", "extra"], "nodes": nodes}
    kata = manifest("node.k8s.io/v1", "RuntimeClass", "kata", overhead={"podFixed": {"cpu": "250m"}})
    files = {
        "shared/all.yaml": documents(*SHARED, kata)["repo.yaml"],
        "extra/all.yaml": documents(manifest("v1", "Secret", "any"), *extra)["repo.yaml"],
        ".quota-lint.yaml": json.dumps({"clusters": clusters}),
    }

    def reports():
        return [cli(command, "--format=json", files=files).json for command in ("size", "check", "graph")]

    sizes, *_ = shared = reports()
    a, b, c = ([each | {"cluster": ""} for each in sizes["budgets"] if each["cluster"] == name] for name in "abc")
    assert a == c != b
    monkeypatch.setattr(Reuse, "run", lambda self, key, context, workloads, work: work())
    assert reports() == shared


def test_the_work_on_a_shared_workload_is_done_once(cli, monkeypatch):
    admitted, created = [], Mutation.created
    monkeypatch.setattr(Mutation, "created", lambda self, each: admitted.append(str(each)) or created(self, each))
    sites = {f"sites/{name}/kustomization.yaml": "resources: [../../base]" for name in "abc"}
    base = {"base/kustomization.yaml": "resources: [site.yaml]", "base/site.yaml": json.dumps(workload(name="site"))}
    cli(
        files=sites
        | base
        | {"team/all.yaml": documents(quota({"cpu": "9"}), workload(), autoscaler(1, 3))["repo.yaml"]}
    )
    assert sorted(admitted) == ["Deployment site"] * 3 + ["Deployment web"]
