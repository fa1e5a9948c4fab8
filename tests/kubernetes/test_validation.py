"""What the API server refuses in a quota, a LimitRange, a pod or a claim. The tables agree with Kubernetes 1.34.3."""

import pytest

from manifests import claim_spec, container, documents, limit_range, manifest, quota, rules

GPU, PAGES, CLAIM = "nvidia.com/gpu", "hugepages-2Mi", "PersistentVolumeClaim"
UNKNOWN = "${AMOUNT}"


def selector(name, operator, *values):
    return {"matchExpressions": [{"scopeName": name, "operator": operator, "values": list(values)}]}


def cpu(requests=None, limits=None):
    return {side: {"cpu": amount} for side, amount in (("requests", requests), ("limits", limits)) if amount}


def pod(*containers, **spec):
    """Each of `containers` is the `resources` of one."""
    listed = [container(f"c{number}", **each) for number, each in enumerate(containers or [{}])]
    return manifest("v1", "Pod", "p", spec={"containers": listed, **spec})


def claim(storage):
    spec = claim_spec(storage) if storage else {}
    return manifest("v1", CLAIM, "data", spec={"accessModes": ["ReadWriteOnce"], **spec})


def ratio(most, type="Container", **fields):
    return limit_range(type=type, maxLimitRequestRatio={"cpu": most}, **fields)


def errors(found):
    return [each["message"] for each in found if each["severity"] == "error"]


POLICIES = [
    (quota({"requests.Nvidia.com/gpu": 1}), "is not a valid key"),
    (quota({f"requests.{'a' * 244}/gpu": 1}), None),
    (quota({f"requests.{'a' * 245}/gpu": 1}), "is not a valid key"),
    (quota({f"requests.{GPU}": "500m"}), None),
    (quota({"count/pods": "500m"}), "must be a whole number"),
    (quota({"pods": "9223372036854775"}), None),
    (quota({"pods": 1}, scopeSelector=selector("PriorityClass", "In")), "the operator In needs values"),
    (quota({"pods": 1}, scopeSelector=selector("PriorityClass", "Exists", "a")), "Exists takes no values"),
    (quota({"pods": 1}, scopes=["Terminating"], scopeSelector=selector("NotTerminating", "Exists")), None),
    (limit_range(type="openshift.io/Image", max={"storage": "1Gi"}), None),
    (limit_range(type=CLAIM, min={"storage": "1Gi"}), None),
    (limit_range(type=CLAIM, default={"storage": "1Gi"}), "needs a min or max of storage"),
    (limit_range(type="Pod", default={"cpu": 1}), "cannot have `default`"),
    (limit_range(type="Pod", defaultRequest={"cpu": 1}), "cannot have `defaultRequest`"),
    (limit_range(max={"storage": "1Gi"}), "storage is no container resource"),
    (limit_range(min={"cpu": 2}, max={"cpu": 1}), "min 2 is above max 1"),
    (limit_range(min={"cpu": 2}, default={"cpu": 1}), "min 2 is above default 1"),
    (limit_range(default={"cpu": 2}, defaultRequest={"cpu": 1}), None),
    (limit_range(default={GPU: 2}, defaultRequest={GPU: 1}), "defaultRequest 1 must equal default 2"),
    (limit_range(type="Pod", max={GPU: 2}), None),
    (limit_range(type="example.com/Pool", max={GPU: 2}, defaultRequest={GPU: 1}), None),
    (ratio(1), None),
    (ratio("900m"), "is below 1"),
    (ratio(4, max={"cpu": 1}), None),
    (ratio(4, min={"cpu": 1}, max={"cpu": 4}), None),
    (ratio(5, min={"cpu": 1}, max={"cpu": 4}), "is above max 4 over min 1"),
]


@pytest.mark.parametrize(("policy", "reason"), POLICIES)
def test_quotas_and_limit_ranges(findings, policy, reason):
    found = findings(documents(policy))
    assert rules(found, "error") == ["invalid-quota"] * bool(reason)
    assert all(reason in message for message in errors(found))


RESOURCES = [
    (pod({"requests": {"example.kubernetes.io/share": "500m"}}), None),
    (pod({"limits": {f"requests.{GPU}": 1}}), "which is no resource"),
    (pod({"limits": {"Nvidia.com/gpu": 1}}), "which is no resource"),
    (pod({"requests": {GPU: 1}, "limits": {GPU: 2}}), f"asks for 1 {GPU} without an equal limit"),
    (pod({"requests": {"ephemeral-storage": "1.1Gi"}}), None),
    (pod({"requests": {"cpu": 1, PAGES: "2Mi"}}), "without an equal limit"),
    (pod({"limits": {"cpu": 1, PAGES: "3Mi"}}), "no whole number of pages"),
    (pod({"limits": {"cpu": 1, "hugepages-large": "2Mi"}}), "no whole number of pages"),
    (pod({"limits": {"cpu": 1, "hugepages--2Mi": "2Mi"}}), "no whole number of pages"),
    (pod(resources=cpu(2, 1)), "the pod requests 2 cpu, above its limit of 1"),
    (pod(resources={"limits": {"cpu": 1, PAGES: "2Mi"}}), None),
    (pod(resources={"limits": {"ephemeral-storage": "1Gi"}}), "sets ephemeral-storage at pod level"),
    (pod({"limits": {"cpu": 1, "ephemeral-storage": "1Gi"}}, resources=cpu(limits=1)), None),
    (pod({"limits": {"cpu": 1, PAGES: "2Mi"}}, resources={"requests": {"cpu": 1, PAGES: "2Mi"}}), "an equal limit"),
    (claim(None), "requests no storage"),
    (claim("0"), "requests no storage"),
]


@pytest.mark.parametrize(("subject", "reason"), RESOURCES)
def test_pods_and_claims(findings, subject, reason):
    found = findings(documents(subject))
    assert rules(found, "error") == ["invalid-resources"] * bool(reason)
    assert all(reason in message for message in errors(found))


def test_a_pods_huge_pages_must_cover_its_containers(findings):
    pages = {"limits": {"cpu": 1, PAGES: "2Mi"}}
    found = findings(documents(pod(pages, pages, resources={"limits": {"cpu": 2, PAGES: "2Mi"}})))
    assert any(f"has limits.{PAGES} 2Mi, below the 4Mi of its containers" in message for message in errors(found))


BOUNDS = [
    (limit_range(type=CLAIM, max={"storage": "2Gi"}), claim("2Gi"), None),
    (limit_range(type=CLAIM, max={"storage": "2Gi"}), pod(), None),
    (ratio(2, CLAIM, max={"storage": "2Gi"}), claim("1Gi"), None),
    (limit_range(min={"cpu": 1}), claim("1Gi"), None),
    (limit_range(type="openshift.io/Image", max={"storage": "1Gi"}), claim("2Gi"), None),
    (limit_range(type="Pod", min={"cpu": 2}), pod(cpu(1)), "has requests.cpu 1, below the minimum of 2"),
    (limit_range(type="Pod", max={"cpu": 1}), pod(cpu(1, 2)), "has limits.cpu 2, above the maximum of 1"),
    (limit_range(type="Pod", max={"cpu": 1}), pod(resources=cpu(limits=2)), "above the maximum of 1"),
    (ratio(2), pod(), "needs a cpu request and limit above 0"),
    (ratio(2), pod(cpu("0", 1)), "needs a cpu request and limit above 0"),
    (ratio(2), pod(cpu(1, 2)), None),
    (ratio(2, "Pod"), pod(cpu(1), cpu(limits="0")), "needs a cpu request and limit above 0"),
]


@pytest.mark.parametrize(("limits", "subject", "reason"), BOUNDS)
def test_a_limit_ranges_bounds(findings, limits, subject, reason):
    found = findings(documents(limits, subject))
    assert rules(found, "error") == ["limit-range-violation"] * bool(reason)
    assert all(reason in message for message in errors(found))


def test_the_fix_for_a_ratio_gives_both_ways_out(findings):
    (found,) = findings(documents(ratio(4), pod(cpu("500m", 3))))
    assert found["fix"] == "lower limits.cpu to 2, or raise requests.cpu to 750m"


@pytest.mark.parametrize(("most", "fix"), [(1, "request 1 cpu or less"), (2, "set limits.cpu to 2 or more")])
def test_the_fix_for_a_low_default_limit_keeps_within_every_maximum(findings, most, fix):
    others = limit_range("b", "Pod", min={"cpu": "1m"}), limit_range("c", CLAIM, max={"storage": "1Gi", "cpu": 1})
    (found,) = findings(documents(limit_range(default={"cpu": 1}, max={"cpu": most}), *others, pod(cpu(2))))
    assert found["fix"].startswith(fix)


def test_an_invalid_claim_is_not_also_out_of_bounds(findings):
    (found,) = findings(documents(limit_range(type=CLAIM, min={"storage": "1Gi"}), claim("0")))
    assert found["message"].startswith(f"{CLAIM} data is refused: claim data requests no storage")


@pytest.mark.parametrize(
    "objects",
    [
        [limit_range("a", default={"cpu": 1}), limit_range("b", default={"cpu": "1000m"})],
        [limit_range("a", default={"cpu": UNKNOWN}), limit_range("b", default={"cpu": 1})],
        [limit_range("a", default={"cpu": 1}), limit_range("b", default={"cpu": UNKNOWN})],
        [limit_range(min={"cpu": 1}, max={"cpu": UNKNOWN}), pod(cpu(1, 1))],
        [limit_range(type="Pod", max={"cpu": UNKNOWN}), pod(cpu(1, 1))],
        [ratio(UNKNOWN), pod(cpu(1, 1))],
        [ratio(2), pod(cpu(UNKNOWN, 1))],
        [limit_range(min={"cpu": 1}), pod(cpu(UNKNOWN))],
        [limit_range(type="Pod", min={"cpu": 2}), pod(cpu(1), cpu(UNKNOWN))],
        [limit_range(type="Pod", min={"cpu": 2}), pod(resources=cpu(UNKNOWN))],
        [pod(cpu(1, UNKNOWN))],
        [pod({"requests": {GPU: UNKNOWN}, "limits": {GPU: 1}})],
        [pod({"requests": {GPU: 1}, "limits": {GPU: UNKNOWN}})],
        [pod(cpu(1, 1), resources=cpu(UNKNOWN, UNKNOWN))],
        [quota({"pods": 0}, scopes=["BestEffort"]), pod(cpu(UNKNOWN))],
        [pod(runtimeClassName="elsewhere", overhead={"cpu": 1})],
        [claim(UNKNOWN)],
    ],
)
def test_values_that_agree_or_are_not_known_raise_no_alarm(findings, objects):
    assert rules(findings(documents(*objects))) == []


def test_a_refused_limit_range_refuses_no_pod_and_clashes_with_nothing(findings):
    twice = limit_range(default={"cpu": 1})
    twice["spec"]["limits"].append({"type": "Container", "default": {"cpu": 2}})
    assert rules(findings(documents(twice))) == ["invalid-quota"]
    disordered = limit_range(default={"cpu": 1}, defaultRequest={"cpu": 2})
    assert rules(findings(documents(disordered, pod()))) == ["invalid-quota"]
    request_only = limit_range("a", min={"cpu": 3}, defaultRequest={"cpu": 2})
    assert rules(findings(documents(request_only, limit_range(default={"cpu": 1}), pod()))) == ["invalid-quota"]


def test_only_an_entry_for_containers_gives_defaults(findings):
    limits = limit_range(type=CLAIM, max={"storage": "1Gi"}, defaultRequest={"cpu": 1})
    assert rules(findings(documents(quota({"cpu": 9}), limits, pod()))) == ["undeclared-quota-key"]


def test_the_template_of_a_custom_resource_is_validated_only_with_its_defaults(findings):
    spec = {"template": {"spec": pod({"limits": {PAGES: "2Mi"}})["spec"]}}
    rollout = manifest("argoproj.io/v1alpha1", "Rollout", "web", spec=spec)
    assert rules(findings(documents(limit_range(default={"cpu": 1}), rollout))) == []


def test_the_containers_huge_pages_become_a_pod_level_limit(findings):
    """That fixes the pod's memory request before the LimitRange gives the second container one."""
    subject = pod({"limits": {"memory": "1Gi", PAGES: "2Mi"}}, {}, resources=cpu(1))
    (message,) = errors(findings(documents(limit_range(defaultRequest={"memory": "1Gi"}), subject)))
    assert "below the 2Gi of its containers" in message


def test_pod_level_requests_alone_leave_the_others_to_the_containers(budgets):
    subject = pod({"requests": {"memory": "1Gi"}}, {}, resources=cpu(1))
    (budget,) = budgets(documents(quota({"memory": "9Gi"}), limit_range(defaultRequest={"memory": "1Gi"}), subject))
    assert budget["keys"]["memory"]["steady"] == "2Gi"


@pytest.mark.parametrize(
    ("objects", "line"),
    [
        ([limit_range(type="Pod", max={"cpu": 3}), pod(cpu(limits=1), cpu(limits=3), cpu(limits=2))], "cpu: 3"),
        ([ratio(2, default={"cpu": 4}, defaultRequest={"cpu": 1}), pod()], "cpu: 1"),
        ([limit_range(min={"cpu": 2}, default={"cpu": 3}, max={"cpu": 1})], "cpu: 2"),
        ([limit_range(defaultRequest={GPU: 1}), pod()], f"{GPU}: 1"),
        ([limit_range(default={GPU: "500m"}, defaultRequest={GPU: 0.5}), pod()], f"{GPU}: 500m"),
        ([claim("0Gi")], "storage: 0Gi"),
    ],
)
def test_the_value_that_a_refusal_is_blamed_on(findings, objects, line):
    files = documents(*objects)
    (found,) = findings(files)
    assert files["repo.yaml"].splitlines()[found["line"] - 1].strip() == line


def test_a_limit_that_is_not_allowed_at_pod_level_implies_no_request_but_waives_the_mandatory_keys(findings, budgets):
    files = documents(quota({"cpu": 9}), pod(resources={"limits": {"ephemeral-storage": "1Gi"}}))
    assert rules(findings(files)) == ["invalid-resources"]
    assert "requests.ephemeral-storage" not in budgets(files)[0]["keys"]


def test_a_misspelt_type_is_corrected_on_its_own_line_alone(cli):
    files = documents(limit_range(type="Containr", min={"cpu": 2}, max={"cpu": 1}))
    out = cli("--fix", files=files).out
    assert (out.count("Containr"), "declined" in out) == (1, False)
