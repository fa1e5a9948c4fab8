"""Argo CD runs one wave of hooks at a time, but what a finished hook leaves behind stays charged."""

from manifests import claim_spec, documents, manifest, quota, template, workload


def test_the_objects_and_claims_of_all_waves_add_up(budgets):
    pod = template(volumes=[{"name": "tmp", "ephemeral": {"volumeClaimTemplate": {"spec": claim_spec("1Gi")}}}])
    hooks = [workload("Job", f"step-{wave}", pod) for wave in "12"]
    for wave, hook in enumerate(hooks):
        marks = {"argocd.argoproj.io/hook": "PreSync", "argocd.argoproj.io/sync-wave": str(wave)}
        hook["metadata"]["annotations"] = marks
    spec = {"source": {"repoURL": "x", "path": "web"}, "destination": {"name": "a", "namespace": "team"}}
    files = documents(manifest("argoproj.io/v1alpha1", "Application", "web", spec=spec))
    hard = {"cpu": "1", "count/pods": "2", "persistentvolumeclaims": "2", "requests.storage": "2Gi"}
    (budget,) = budgets(files | {"web/all.yaml": documents(quota(hard), *hooks)["repo.yaml"]})
    assert {key: budget["keys"][key]["ceiling"] for key in hard} == hard
