"""A sizing finding states its condition, adds up from its lines, and gives a fix that works."""

import pytest

from manifests import autoscaler, claim_spec, container, documents, manifest, quota, rules, template, workload

NO_DOWNTIME = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
RECREATE = {"type": "Recreate"}
CLAIM = {"metadata": {"name": "data"}, "spec": claim_spec()}


def line_of(files, label):
    return files[label["path"]].splitlines()[label["line"] - 1].strip()


@pytest.mark.parametrize(
    ("strategy", "maximum", "cap", "stalls"),
    [
        (NO_DOWNTIME, 3, 3, True),
        (NO_DOWNTIME, 3, 4, False),
        (NO_DOWNTIME, 8, 8, True),
        ({}, 3, 3, True),
        ({}, 4, 4, False),
    ],
)
def test_a_rollout_at_the_autoscalers_maximum(findings, strategy, maximum, cap, stalls):
    """Each verdict was seen on Kubernetes 1.34.3."""
    found = findings(documents(quota({"pods": cap}), workload(strategy=strategy), autoscaler(1, maximum)))
    assert rules(found) == ["rollout-blocked"] * stalls


def test_a_stall_under_load_states_its_condition(findings):
    objects = [workload(strategy=NO_DOWNTIME), autoscaler(1, 3)]
    (found,) = findings(documents(quota({"pods": 3}), *objects))
    assert found["message"].startswith("a rollout of Deployment web stalls at its maximum of 3 pods: no old pod")
    assert found["fix"] == "raise pods to 4; or set maxUnavailable to 1 or more"
    (found,) = findings(documents(quota({"pods": 4}), *objects, workload("Job", "batch")))
    assert "stalls with everything at its maximum" in found["message"]


def test_a_blue_green_rollout_doubles_its_maximum(budgets):
    spec = {"template": template(), "strategy": {"blueGreen": {"activeService": "web"}}}
    rollout = manifest("argoproj.io/v1alpha1", "Rollout", "web", spec=spec)
    (budget,) = budgets(documents(quota({"pods": 9}), rollout, autoscaler(2, 5, kind="Rollout")))
    assert (budget["verdict"], budget["keys"]["pods"]["needed"]) == ("no room to roll", "10")


def test_a_knative_revision_starts_at_its_initial_scale(findings):
    scales = {"min": "1", "initial": "3", "max": "3"}
    annotations = {f"autoscaling.knative.dev/{end}-scale": scale for end, scale in scales.items()}
    spec = {"template": {"metadata": {"annotations": annotations}, **template()}}
    files = documents(quota({"pods": 3}), manifest("serving.knative.dev/v1", "Service", "web", spec=spec))
    (found,) = (each for each in findings(files) if each["rule"] == "rollout-blocked")
    assert "needs pods 4 of 3" in found["message"]
    assert (found["fix"], "initial-scale" in line_of(files, found["related"][0])) == ("raise pods to 6", True)


@pytest.mark.parametrize(("strategy", "field"), [(NO_DOWNTIME, "maxUnavailable: 0"), ({}, "replicas: 2")])
def test_a_stall_points_at_the_field_that_causes_it(findings, strategy, field):
    files = documents(quota({"pods": 2}), workload(replicas=2, strategy=strategy))
    (found,) = findings(files)
    assert [line_of(files, each) for each in found["related"]] == [field]


@pytest.mark.parametrize(
    ("cap", "sums"),
    [
        (3, ("2 pods x 1 = 2", "with 2 that")),
        (15, ("5 pods x 3 = 15", "with 15 at")),
    ],
)
def test_a_stall_is_counted_at_the_load_at_which_it_happens(cli, findings, cap, sums):
    spec = {"template": template(), "strategy": {"blueGreen": {"activeService": "web"}}}
    policy = {"containerPolicies": [{"containerName": "*", "maxAllowed": {"cpu": 3}}]}
    resizing = {"targetRef": {"kind": "Rollout", "name": "web"}, "resourcePolicy": policy}
    files = documents(
        quota({"cpu": cap}),
        manifest("argoproj.io/v1alpha1", "Rollout", "web", spec=spec),
        manifest("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", spec=resizing),
        autoscaler(2, 5, kind="Rollout"),
    )
    (added,) = (label for each in findings(files) if each["rule"] == "rollout-blocked" for label in each["related"])
    assert added["message"] == f"Rollout web first adds {sums[0]}"
    assert sums[1] in cli().out


@pytest.mark.parametrize(("cap", "field"), [(2, "minReplicas: 2"), (3, "maxReplicas: 3")])
def test_a_stall_points_at_the_bound_at_which_it_happens(findings, cap, field):
    files = documents(quota({"pods": cap}), workload(), autoscaler(2, 3))
    (found,) = (each for each in findings(files) if each["rule"] == "rollout-blocked")
    assert [line_of(files, each) for each in found["related"]] == [field]


def test_write_and_emit_leave_room_for_a_rollout_at_the_maximum(cli):
    files = documents(quota({"pods": 2}), workload(strategy=NO_DOWNTIME), autoscaler(1, 7))
    assert 'pods: "8"' in cli("size", "--emit", files=files).out
    assert "pods from 2 to 8" in cli("size", "--write").out
    assert cli().code == 0


@pytest.mark.parametrize(("strategy", "cap", "most"), [(RECREATE, 3, 3), (NO_DOWNTIME, 6, 5), ({}, 6, 6), ({}, 3, 2)])
def test_the_lower_maximum_that_is_advised_lints_clean(findings, strategy, cap, most):
    objects = quota({"pods": cap}), workload(strategy=strategy)
    (found,) = findings(documents(*objects, autoscaler(1, 20)))
    assert found["fix"].endswith(f"; or run at most {most} pods")
    assert findings(documents(*objects, autoscaler(1, most))) == []


@pytest.mark.parametrize(
    ("cap", "opening"),
    [
        (8, "Deployment a: 3 of 5 pods fit in ResourceQuota quota with the others at their maximum, and the rest"),
        (6, "ResourceQuota quota is too small with everything at its maximum, so the rest are refused: at full scale"),
    ],
)
def test_pressure_from_several_autoscalers_states_its_condition(findings, cap, opening):
    scaled = [each for name in "ab" for each in (workload(name=name, strategy=RECREATE), autoscaler(2, 5, name))]
    (found,) = findings(documents(quota({"pods": cap}), *scaled))
    assert found["message"].startswith(opening)


@pytest.mark.parametrize(
    ("objects", "fix"),
    [
        ([quota({"pods": 2}), workload(strategy=RECREATE), autoscaler(2, 5)], "raise pods to 5; or run at most 2 pods"),
        ([quota({"pods": 2}), workload(), autoscaler(2, 5)], "raise pods to 5"),
        (
            [
                quota({"cpu": 3, "requests.storage": "2Gi"}),
                *(workload(strategy=RECREATE), autoscaler(1, 20)),
                workload("StatefulSet", "db", template(container(requests={"cpu": 0})), volumeClaimTemplates=[CLAIM]),
                autoscaler(1, 3, "db", "StatefulSet"),
            ],
            "raise cpu to 20 and requests.storage to 3Gi",
        ),
    ],
    ids=["its minimum", "below its minimum", "another key is short too"],
)
def test_a_lower_maximum_is_advised_only_if_it_is_enough(findings, objects, fix):
    assert [each["fix"] for each in findings(documents(*objects)) if each["rule"] == "quota-pressure"] == [fix]


def test_the_fix_for_several_stalls_is_enough_for_the_largest(findings):
    big = workload(name="big", pod=template(container(requests={"cpu": 3})))
    (found,) = findings(documents(quota({"cpu": 4}), big, workload()))
    assert found["message"].startswith("rollouts of Deployment big and Deployment web stall: ")
    assert ("needs cpu 7 of 4" in found["message"], found["fix"].partition(";")[0]) == (True, "raise cpu to 7")


def test_workloads_may_stall_on_different_keys(findings):
    gpu = workload(name="gpu", pod=template(container(limits={"example.com/gpu": 1})))
    disk = workload(name="disk", pod=template(container(requests={"ephemeral-storage": "1Gi"})))
    hard = {"requests.example.com/gpu": 1, "requests.ephemeral-storage": "1Gi"}
    (found,) = findings(documents(quota(hard), gpu, disk))
    assert (found["rule"], found["keys"]) == ("rollout-blocked", sorted(hard))


def test_a_rollout_that_always_stalls_is_told_beside_pressure(findings):
    found = findings(documents(quota({"pods": 2}), workload(), autoscaler(2, 5)))
    assert rules(found) == ["quota-pressure", "rollout-blocked"]


def test_the_key_that_is_shortest_for_its_size_comes_first(findings):
    pod = template(container(requests={"cpu": 1, "memory": "1Gi"}))
    (found,) = findings(documents(quota({"memory": "3Gi", "cpu": 1}), workload(pod=pod, replicas=4)))
    assert found["keys"] == ["cpu", "memory"]


def test_a_job_that_is_in_the_sum_is_named(findings):
    (found,) = findings(documents(quota({"cpu": 1}), workload(replicas=2), workload("Job", "reindex")))
    assert "with room for one pod of Job reindex, it needs cpu 3 of 1" in found["message"]
    assert [each["message"] for each in found["related"]] == [
        "one pod of Job reindex: 1",
        "Deployment web: 2 pods x 1 = 2",
    ]


def test_the_consumers_that_are_not_shown_are_summed(cli):
    sets = [workload("StatefulSet", f"db{replicas}", replicas=replicas) for replicas in range(1, 6)]
    assert "needs 15, with 3 for 2 smaller consumers\n" in cli(files=documents(quota({"pods": 1}), *sets)).out


def test_two_consumers_on_one_line_are_both_shown(findings):
    files = documents(quota({"pods": 1})) | {"kustomization.yaml": "resources: [repo.yaml, a, b]"}
    files |= {f"{name}/kustomization.yaml": f"{{namePrefix: {name}-, resources: [../base]}}" for name in "ab"}
    files["base/kustomization.yaml"] = "resources: [db.yaml]"
    files["base/db.yaml"] = documents(workload("StatefulSet", "db", replicas=2))["repo.yaml"]
    (found,) = findings(files)
    (line,) = found["related"]
    assert line["message"] == "StatefulSet a-db: 2 pods x 1 = 2; StatefulSet b-db: 2 pods x 1 = 2"


@pytest.mark.parametrize(
    ("caps", "effect"),
    [
        ({"persistentvolumeclaims": 1}, "the rest wait, since their claims are refused"),
        ({"persistentvolumeclaims": 1, "pods": 2}, "the rest are refused or wait for their claims"),
    ],
)
def test_a_pod_whose_claim_is_refused_waits(findings, caps, effect):
    volume = {"name": "tmp", "ephemeral": {"volumeClaimTemplate": {"spec": claim_spec()}}}
    (found,) = findings(documents(quota(caps), workload("Job", pod=template(volumes=[volume]), parallelism=3)))
    assert f", and {effect}: " in found["message"]


def overlays(**replicas):
    base = documents(quota({"pods": 4}), workload(strategy=RECREATE))["repo.yaml"]
    return {"base/repo.yaml": base, "base/kustomization.yaml": "resources: [repo.yaml]"} | {
        f"{name}/kustomization.yaml": f"resources: [../base]\nreplicas: [{{name: web, count: {count}}}]"
        for name, count in replicas.items()
    }


def test_the_fix_for_a_shared_line_is_a_patch(findings):
    (found,) = findings(overlays(dev=1, prod=9))
    assert found["fix"] == (
        "raise pods to 9; set pods in a patch, since its line also sets team/quota in dev, where the cap is high enough"
    )


def test_a_merged_finding_says_whose_figures_it_shows(findings):
    (found,) = findings(overlays(dev=5, prod=9))
    assert "pods 9 of 4; that is for team in prod, and it differs for team in dev. " in found["message"]
    assert found["fix"] == "raise pods to 9"
    (found,) = findings(overlays(dev=9, prod=9))
    assert "differs" not in found["message"]


def test_a_limit_that_no_clamp_can_bound_is_not_blamed_on_a_missing_clamp(findings):
    sizing = {"profile": "Throughput", "maxRequests": {"memory": "2Gi"}}
    gateway = "actions-gateway.com/v2beta1"
    pod = template(container("runner", {"cpu": 1}, {"memory": "1Gi"}))
    spec = {"gatewayRef": {"name": "a"}, "templateRef": {"name": "a"}, "maxWorkers": 1, "sizing": sizing}
    objects = (
        manifest(gateway, "ActionsGateway", "a"),
        manifest(gateway, "RunnerTemplate", "a", spec={"podTemplate": pod}),
    )
    files = documents(
        *objects, manifest(gateway, "RunnerSet", "a", spec=spec), quota({"cpu": 99, "limits.memory": "99Gi"})
    )
    assert [each["keys"] for each in findings(files) if each["rule"] == "unbounded-sizing"] == [["cpu"]]
