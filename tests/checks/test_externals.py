"""Under `--with`, a fault on a line of the other checkout is moved to this one, or dropped."""

import pytest

from fleets import chart
from manifests import autoscaler, claim_spec, container, documents, limit_range, manifest, quota, template, workload
from support import needs

RECREATE = {"type": "Recreate"}
CLAIM = manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec("9Gi"))
LARGE = [workload("StatefulSet", name, replicas=5) for name in "xyz"]


@pytest.fixture
def reported(findings):
    """The text of each finding's line, which must be in this repository, and its fix."""

    def run(mine, platform, policy=""):
        files = {"mine/a.yaml": documents(*mine)["repo.yaml"], "platform/a.yaml": documents(*platform)["repo.yaml"]}
        files["mine/.quota-lint.yaml"] = "policies: [rule.yaml]" if policy else ""
        files["mine/rule.yaml"] = policy and f"id: mine\nseverity: error\nsummary: No.\n{policy}"
        found = findings(files, "mine", "--with", "platform")
        assert {each["path"] for each in found} <= {"mine/a.yaml"}
        return [(files["mine/a.yaml"].splitlines()[each["line"] - 1].strip(), each["fix"]) for each in found]

    return run


def steady(name, replicas, **spec):
    return workload(name=name, replicas=replicas, strategy=RECREATE, **spec)


@pytest.mark.parametrize(
    "platform",
    [[quota({"requests.storage": "1Gi"}), CLAIM], [quota({"pods": 3}), workload(name="theirs", replicas=2)]],
    ids=["a key that is not charged here", "a rollout"],
)
def test_a_shortage_that_is_only_theirs_is_not_reported(reported, platform):
    assert reported([steady("web", 1)], platform) == []


@pytest.mark.parametrize(
    ("mine", "platform", "line", "fix"),
    [
        (
            [steady("a", 3), steady("b", 1)],
            [quota({"cpu": 18}), *LARGE],
            "replicas: 3",
            "run at most 2 pods of Deployment a",
        ),
        ([steady("a", 1)], [quota({"pods": 15}), *LARGE], "replicas: 1", "have the quota's owner raise pods to 16"),
        ([steady("a", 3)], [quota({"pods": 2, "requests.storage": "1Gi"}), CLAIM], "replicas: 3", "have the quota's"),
        ([steady("web", 1)], [quota({"pods": 2}), autoscaler(3, 3)], "kind: Deployment", "run at most 2 pods"),
        ([steady("web", 1), autoscaler(1, 5)], [quota({"pods": 2})], "maxReplicas: 5", "have the quota's owner"),
        ([workload(replicas=2)], [quota({"pods": 2})], "replicas: 2", "have the quota's owner raise pods to 3"),
    ],
    ids=["the largest", "none would fit", "a second key", "their autoscaler", "under load", "a rollout"],
)
def test_a_shortage_is_moved_to_a_consumer_here(reported, mine, platform, line, fix):
    [(blamed, advised)] = reported(mine, platform)
    assert (blamed, advised[: len(fix)]) == (line, fix)


def test_the_workload_that_stalls_can_suppress_it(reported):
    web = workload()
    web["metadata"]["annotations"] = {"ignore.quota-lint/rollout-blocked": "it is never updated"}
    assert reported([web, steady("larger", 3)], [quota({"pods": 4})]) == []


def test_their_default_is_blamed_on_the_workload_that_takes_it(reported):
    platform = quota({"pods": 9}), limit_range(default={"cpu": 2})
    found = reported([workload(pod=template(container()))], platform, "target: container\nassert: limits.cpu <= 1")
    assert found == [("kind: Deployment", None)]


def test_a_sum_of_caps_is_blamed_on_the_largest_that_is_here(reported):
    theirs = quota({"pods": 9}) | {"metadata": {"name": "quota", "namespace": "other"}}
    there = workload() | {"metadata": {"name": "web", "namespace": "other"}}
    assert reported([quota({"pods": 2}), there], [theirs], "target: cluster\nassert: hard.pods <= 10") == [
        ("pods: 2", None)
    ]


def test_a_sum_of_caps_that_are_all_theirs_is_not_reported(reported):
    assert reported([workload()], [quota({"pods": 9})], "target: cluster\nassert: hard.pods <= 1") == []


def test_their_workload_is_reported_at_the_autoscaler_that_is_here(reported):
    [(line, _)] = reported([autoscaler(3, 3)], [quota({"pods": 2}), steady("web", 1)])
    assert line == "minReplicas: 3"


THEIR_CHART = """
    apiVersion: v1
    kind: ResourceQuota
    metadata: {name: quota}
    spec:
      hard:
        cpu: {{ .Values.cap }}
    ---
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db}
    spec:
      replicas: {{ .Values.replicas }}
      template:
        spec:
          containers:
            - name: db
              resources:
                requests:
                  cpu: {{ .Values.cpu }}
                limits:
                  cpu: {{ .Values.limit }}
"""
RELEASE = """
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: db, namespace: argocd}
    spec:
      destination: {server: "https://kubernetes.default.svc", namespace: team}
      source:
        repoURL: https://git.example.invalid/acme/platform.git
        path: db
        helm:
          valuesObject:
            %s
"""


@needs("helm")
@pytest.mark.parametrize(
    ("value", "rule"),
    [
        ("replicas: 9", "quota-exceeded"),
        ("cpu: 3", "quota-exceeded"),
        ("cap: 1", "quota-exceeded"),
        ("limit: 500m", "invalid-resources"),
        ("replicas: 4", None),
    ],
)
def test_a_value_that_is_given_to_their_chart_is_blamed(findings, value, rule):
    files = chart("platform/db", all=THEIR_CHART) | {"mine/.quota-lint.yaml": "", "mine/db.yaml": RELEASE % value}
    files["platform/db/values.yaml"] = "{cap: 4, replicas: 2, cpu: 1, limit: 8}"
    found = [(each["rule"], each["path"], each["line"]) for each in findings(files, "mine", "--with", "platform")]
    assert found == [(rule, "mine/db.yaml", 11)] * bool(rule)
