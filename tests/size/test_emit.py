"""`size --emit`: what it prints can be applied as it stands."""

import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from fleets import flux
from manifests import claim_spec, container, documents, limit_range, manifest, quota, rules, template, workload
from quota_lint.model.quantity import parse_quantity
from quota_lint.quotas.proposals.amounts import rounded, spelled
from support import ROOT, copy_repo

KAIRON = "kairon.zyvor.dev/v1"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
CURED = {"quota-exceeded", "quota-pressure", "rollout-blocked", "undeclared-quota-key", "invalid-quota"}
QUICK = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


def parsed(text):
    return [each for each in YAML(typ="safe").load_all(text) if each]


def prose(text):
    return text.replace("\n#   ", " ")


def offered(text):
    return re.sub(r"^# ", "", text[text.index("# ---") :], flags=re.MULTILINE)


@pytest.fixture
def emit(cli):
    def run(*objects, arguments=(), files=None):
        ran = cli("size", "--emit", *arguments, files=(documents(*objects) if objects else {}) | (files or {}))
        assert (ran.code, ran.err) == (0, "")
        return ran.out

    return run


def hard(text):
    [one] = parsed(text)
    return one["spec"]["hard"]


def test_the_gateway_example(emit, tmp_path):
    copy_repo(ROOT / "fixtures/guides/gateway-dind-fits", tmp_path)
    out = emit()
    assert hard(out) == {"pods": "25", "requests.cpu": "50", "requests.memory": "52Gi", "limits.memory": "90Gi"}
    assert "Left out: limits.cpu, because a cap would refuse pods" in out
    assert "LimitRange" not in out


@pytest.mark.parametrize(
    ("key", "amount", "expected"),
    [
        ("pods", "7", "7"),
        ("pods", "23", "25"),
        ("pods", "1234", "1300"),
        ("cpu", "250m", "300m"),
        ("cpu", "2100m", "2.5"),
        ("memory", "100Mi", "128Mi"),
        ("memory", "1100Mi", "1536Mi"),
        ("memory", "101Gi", "110Gi"),
        ("memory", "1Pi", "1100000Gi"),
    ],
)
def test_rounding(key, amount, expected):
    assert spelled(rounded(parse_quantity(amount), key), key) == expected


def test_headroom_is_added_to_the_ceiling_and_a_rollout_always_has_room(emit):
    assert hard(emit(workload(replicas=3))) == {"pods": "4", "requests.cpu": "4"}
    assert hard(emit(arguments=["--headroom", "75%"])) == {"pods": "6", "requests.cpu": "6"}


def test_a_key_with_no_bound_keeps_its_cap_and_gets_no_new_one(emit):
    pool = manifest("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "ci", spec={"template": template()})
    out = prose(emit(quota({"pods": 9}), pool))
    assert hard(out) == {"pods": "9"}
    assert "Kept, and may be too low: pods, because there is no upper bound on AutoscalingRunnerSet ci" in out
    assert "Left out: requests.cpu, because there is no upper bound" in out


def test_a_bare_init_container_costs_the_quota_no_key(emit, findings):
    caps = {"requests.cpu": "8", "requests.memory": "8Gi", "limits.cpu": "1", "limits.memory": "16Gi"}
    sized = {"cpu": "1", "memory": "1Gi"}
    out = emit(quota(caps), workload(pod=template(container("app", sized, sized), initContainers=[container("init")])))
    assert hard(out) == caps | {"limits.cpu": "2", "pods": "2"}
    assert "because no value is set by init container init of Deployment web" in prose(out)
    assert rules(findings({"limits.yaml": offered(out)})) == ["rollout-blocked"]  # the old caps, and no refusal


def test_docker_in_docker_is_offered_no_cpu_limit(emit):
    sized = {"cpu": 1, "memory": "1Gi"}
    pods = [workload(name=name, pod=template(container(name, sized))) for name in ("dind", "web")]
    out = emit(quota({"limits.cpu": 9}), *pods)
    assert hard(out)["limits.cpu"] == "9"
    assert ("drop limits.cpu from the quota" in prose(out), "LimitRange" in out) == (True, False)


def test_docker_in_docker_with_a_cpu_limit_holds_back_no_default(emit):
    pod = template(container("dind", limits={"cpu": 1}), container("bare"))
    assert parsed(offered(emit(quota({"limits.cpu": 9}), workload(pod=pod))))[0]["spec"]["limits"][0]["default"] == {
        "cpu": "1"
    }


def test_a_cap_that_is_filled_in_elsewhere_stays(emit):
    caps = {"pods": "${PODS}", "secrets": "${SECRETS}"}
    assert hard(emit(quota(caps), workload("Job"))) == caps | {"requests.cpu": "1"}


def test_a_cap_whose_variable_flux_fills_in_with_no_quantity_is_left_out_and_named(emit):
    text = "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: quota, namespace: team}\nspec:\n  hard:\n"
    files = {"apps/quota.yaml": text + "    pods: 5\n    secrets: |\n      ${MOST}\n"}
    files["apps/job.yaml"] = documents(workload("Job"))["repo.yaml"]
    out = emit(files=files | {"flux.yaml": flux("apps", "./apps", postBuild={"substitute": {"A": "a"}})})
    assert ("secrets" in hard(out), "Left out: secrets, because its value cannot be read" in out) == (False, True)


def test_bans_and_object_counts_are_kept_and_idle_keys_dropped(emit):
    caps = {"services.loadbalancers": 0, "count/secrets": 50, "count/configmaps": 50, "limits.nvidia.com/gpu": 1}
    out = emit(quota(caps | {"cpu": 99}), workload("Job"))
    assert hard(out) == {
        "services.loadbalancers": "0",
        "count/secrets": "50",
        "count/configmaps": "50",
        "cpu": "1",
        "pods": "1",
    }
    assert "limits.nvidia.com/gpu (now 1), because it caps nothing" in prose(out)


def test_a_cap_that_cannot_be_read_is_sized_or_left_out(emit):
    out = prose(emit(quota({"pods": "lots", "secrets": "few"}), workload("Job")))
    assert hard(out) == {"pods": "1", "requests.cpu": "1"}
    assert "Left out: secrets, because its value cannot be read." in out


@pytest.mark.parametrize("old", [quota({"nvidia.com/gpu": 1}), manifest(KAIRON, "MachineQuota", "vms", spec={})])
def test_with_nothing_to_cap_no_quota_is_emitted(emit, old):
    out = emit(old)
    assert (parsed(out), "No key is left to cap." in out) == ([], True)


def test_only_a_cap_whose_use_is_known_is_lowered(emit):
    caps = {"requests.storage": "9Gi", "count/pods": 99}
    lowered = {"count/pods": "1", "pods": "1", "requests.cpu": "1"}
    assert hard(emit(quota(caps), workload("Job"))) == caps | lowered


def test_partial_totals_keep_an_old_cap_exactly_and_still_give_new_ones(emit):
    unknown = manifest("example.com/v1", "Farm", "f")
    old = quota({"cpu": "50500m", "count/jobs.batch": "50500m"})
    assert hard(emit(old, workload("Job"), unknown)) == {"cpu": "50.5", "count/jobs.batch": "51", "pods": "1"}


def test_only_the_keys_with_no_bound_are_held_back(emit):
    target = {"targetRef": {"kind": "Deployment", "name": "web"}}
    resizing = manifest("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", spec=target)
    assert hard(emit(workload(), resizing)) == {"pods": "2"}
    pool = manifest("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "ci", spec={"template": template()})
    claim = manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec())
    assert hard(emit(pool, claim)) == {"persistentvolumeclaims": "1", "requests.storage": "1Gi"}


@pytest.mark.parametrize(("other", "is_capped"), [({"ephemeral-storage": "1Gi"}, True), ({}, False)])
def test_ephemeral_storage_is_capped_only_if_every_pod_asks_for_some(emit, other, is_capped):
    sizes = {"a": {"ephemeral-storage": "1Gi"}, "b": other}
    jobs = [workload("Job", name, template(container(requests=sizes[name]))) for name in sizes]
    claim = manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec())
    assert ("requests.ephemeral-storage" in hard(emit(*jobs, claim))) is is_capped


def test_one_claim_with_no_class_among_a_workloads_others_is_enough(emit):
    claims = [
        {"metadata": {"name": "a"}, "spec": claim_spec(storageClassName="ssd")},
        {"metadata": {"name": "b"}, "spec": claim_spec()},
    ]
    assert not any("ssd" in key for key in hard(emit(workload("StatefulSet", volumeClaimTemplates=claims))))


def test_new_keys_go_to_the_first_quota_without_scopes_and_to_those_with(emit):
    selector = {"matchExpressions": [{"scopeName": "NotTerminating", "operator": "Exists"}]}
    old = quota({"pods": 9}, "a", scopeSelector=selector), quota({"secrets": 9}, "b"), quota({"cpu": 9}, "c")
    scoped, first, _ = (each["spec"] for each in parsed(emit(*old, workload("Job"))))
    assert scoped == {"hard": {"pods": "1", "requests.cpu": "1"}, "scopeSelector": selector}
    assert first == {"hard": {"secrets": "9", "pods": "1"}}


def test_a_namespaces_own_quota_takes_the_new_keys_beside_one_that_spans_namespaces(emit):
    spec = {"selector": {"labels": {"matchLabels": {"a": "b"}}}, "quota": {"hard": {"pods": 9}}}
    spanning = manifest("quota.openshift.io/v1", "ClusterResourceQuota", "all", spec=spec)
    namespace = manifest("v1", "Namespace", "team", {"labels": {"a": "b"}})
    assert "pods" in hard(emit(spanning, namespace, quota({"cpu": 9}), workload("Job")))


def test_workloads_with_no_namespace_get_a_quota_with_none(emit):
    [one] = parsed(emit(workload("Job") | {"metadata": {"name": "web"}}))
    assert one["metadata"] == {"name": "quota"}


def test_a_class_is_capped_only_if_every_claim_names_one(emit):
    named = manifest("v1", "PersistentVolumeClaim", "a", spec=claim_spec(storageClassName="ssd"))
    assert len(hard(emit(named))) == 4
    out = emit(named, manifest("v1", "PersistentVolumeClaim", "b", spec=claim_spec()))
    assert hard(out) == {"persistentvolumeclaims": "2", "requests.storage": "2Gi"}
    assert "names no storage class" in prose(out)


def test_a_claim_outside_a_quotas_scope_need_name_no_class(emit):
    gold = claim_spec(storageClassName="ssd", volumeAttributesClassName="gold")
    claims = [
        manifest("v1", "PersistentVolumeClaim", name, spec=spec) for name, spec in (("a", gold), ("b", claim_spec()))
    ]
    out = emit(quota({"requests.storage": "9Gi"}, scopes=["VolumeAttributesClass"]), *claims)
    assert "ssd.storageclass.storage.k8s.io/requests.storage" in hard(out)


def test_a_scoped_quota_keeps_its_scopes_and_is_sized_for_its_own_pods(emit):
    selector = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]}
    urgent = workload("Job", "urgent", template(priorityClassName="high"), parallelism=2)
    scoped = quota({"pods": 1}, scopes=["NotBestEffort"], scopeSelector=selector)
    [one] = parsed(emit(scoped, urgent, workload(pod=template(container()), replicas=9)))
    assert one["spec"] == scoped["spec"] | {"hard": {"pods": "2", "requests.cpu": "2"}}


def test_a_key_is_not_added_where_another_quota_has_it(emit):
    first, second = parsed(emit(quota({"count/jobs.batch": 5}, "a"), quota({"cpu": 5}, "b"), workload("Job")))
    assert (first["spec"]["hard"], second["spec"]["hard"]) == ({"count/jobs.batch": "5", "pods": "1"}, {"cpu": "1"})


def test_reserved_room_counts_against_new_caps(emit):
    config = {".quota-lint.yaml": "reserved: [{namespace: team, amounts: {pods: 4, cpu: 2}}]"}
    assert hard(emit(workload("Job"), files=config)) == {"pods": "5", "requests.cpu": "3"}
    assert hard(emit(quota({"pods": 1}), workload("Job"))) == {"pods": "5", "requests.cpu": "3"}


def test_the_offered_limit_range_lets_the_keys_be_capped(emit, findings):
    pod = template(container(requests={"memory": "3Gi"}), container("bare"))
    objects = (limit_range(defaultRequest={"memory": "1Gi"}), workload(pod=pod))
    old = {"quota.yaml": documents(quota({"limits.memory": "1Gi"}))["repo.yaml"]}
    limits = offered(emit(*objects, files=old))
    assert parsed(limits)[0]["spec"]["limits"][0]["default"] == {"memory": "3Gi"}
    out = emit(files={"limits.yaml": limits})
    assert list(hard(out)) == ["limits.memory", "pods", "requests.cpu", "requests.memory"]
    assert rules(findings({"quota.yaml": out})) == []


def test_a_quota_that_spans_namespaces_gets_its_caps_as_a_comment(emit):
    spec = {"selector": {"labels": {"matchLabels": {"a": "b"}}}, "quota": {"hard": {"pods": 1, "limits.cpu": 1}}}
    spanning = manifest("quota.openshift.io/v1", "ClusterResourceQuota", "all", spec=spec)
    namespaces = [manifest("v1", "Namespace", name, {"labels": {"a": "b"}}) for name in ("team", "other")]
    out = emit(spanning, *namespaces, workload("Job", parallelism=3))
    assert parsed(out) == []
    assert parsed(offered(out)) == [{"hard": {"pods": "3", "limits.cpu": "1"}}]
    assert "Kept, but pods are refused: limits.cpu" in out


def test_partial_totals_are_said_and_lower_no_cap(emit):
    out = emit(quota({"pods": 50}), workload("DaemonSet"))
    assert ("These totals are partial" in out, hard(out)["pods"]) == (True, "50")


def test_a_machine_quota_has_a_number_and_two_strings(emit):
    machine = manifest(KAIRON, "Machine", "vm", spec={"resources": {"cpu": "1500m", "memory": "3Gi"}})
    [one] = parsed(emit(machine, arguments=["--headroom", "10"]))
    assert (one["apiVersion"], one["kind"], one["metadata"]["name"]) == (KAIRON, "MachineQuota", "quota")
    assert one["spec"] == {"maxMachines": 2, "maxTotalCpu": "3", "maxTotalMemory": "3584Mi"}


def test_a_machine_quota_keeps_its_name_and_version(emit):
    old = manifest(f"{KAIRON}alpha1", "MachineQuota", "vms", spec={"maxTotalCpu": "8"})
    assert parsed(emit(old)) == [old]


def test_an_osc_request_holds_only_what_is_short(emit, findings, tmp_path):
    copy_repo(ROOT / "fixtures/guides/osc-no-room-for-node-update", tmp_path)
    out = emit()
    assert parsed(out)[0]["spec"]["request"].keys() == {"reason", "storagePerVolumeClass"}
    [finding] = [each for each in findings({"garden/request.yaml": out}) if each["severity"] != "note"]
    assert "pending request" in finding["fix"]


def test_osc_is_asked_for_nothing_when_all_fits(emit, tmp_path):
    copy_repo(ROOT / "fixtures/guides/osc-default-quota-fits", tmp_path)
    out = emit()
    assert "nothing to ask for" in out
    assert "Quota" not in [each["kind"] for each in parsed(out)]


@given(name=st.text(st.characters(codec="utf-8"), min_size=1, max_size=8))
@example(name="yes")
@example(name="1e3")
@example(name="2024-01-01")
@example(name='a: "b"\n---\n#\\')
@example(name="\ufffe\x85\u2028\U0001f600")
@settings(QUICK, max_examples=25)
def test_any_name_survives(emit, name):
    escaped = "".join(f"\\U{ord(character):08x}" for character in name)
    text = documents(quota({"pods": 1}, "NAME"), workload(name="NAME", pod=template(container("NAME"))))["repo.yaml"]
    [one] = parsed(emit(files={"repo.yaml": text.replace("NAME", f'"{escaped}"')}))
    assert one["metadata"]["name"] == name


def some_of(**choices):
    optional = {key: st.sampled_from(values) for key, values in choices.items()}
    return st.fixed_dictionaries({}, optional=optional)


REQUESTS = {"cpu": ["0", "7m", "250m", "3"], "memory": ["33Mi", "1G", "5Gi"], "ephemeral-storage": ["1Gi"]}
CONTAINERS = st.builds(
    container,
    requests=some_of(**REQUESTS) | st.just({"cpu": "1100m", "memory": "700Mi"}),
    limits=some_of(cpu=["3", "4100m"], memory=["5Gi", "7G"]),
)
PODS = st.builds(
    lambda containers, extras: template(
        *(each | {"name": f"c{number}"} for number, each in enumerate(containers)), **extras
    ),
    st.lists(CONTAINERS, min_size=1, max_size=2),
    some_of(
        initContainers=[[container("init")], [container("side", {"cpu": 1, "memory": "1Gi"}, restartPolicy="Always")]],
        priorityClassName=["high"],
        activeDeadlineSeconds=[60],
        resources=[{"limits": {"cpu": "16"}}],
    ),
)
CLAIMS = some_of(storageClassName=["ssd"]).map(
    lambda fields: {"metadata": {"name": "data"}, "spec": claim_spec(**fields)}
)
COUNTS = st.integers(0, 30)
WORKLOADS = st.one_of(
    st.builds(
        workload, pod=PODS, replicas=COUNTS, strategy=st.sampled_from([{}, {"rollingUpdate": {"maxUnavailable": 0}}])
    ),
    st.builds(workload, st.just("Job"), pod=PODS, parallelism=COUNTS),
    st.builds(
        workload, st.just("StatefulSet"), pod=PODS, replicas=COUNTS, volumeClaimTemplates=st.lists(CLAIMS, max_size=1)
    ),
    st.builds(
        lambda replicas, resources: manifest(
            KAIRON, "MachineSet", "", spec={"replicas": replicas, "template": {"spec": {"resources": resources}}}
        ),
        COUNTS,
        some_of(cpu=["500m", "3"], memory=["1G", "3Gi"]),
    ),
)
KEYS = [
    "pods",
    "cpu",
    "requests.cpu",
    "requests.memory",
    "limits.cpu",
    "limits.memory",
    "requests.storage",
    "count/pods",
]
SCOPES = [
    {},
    {"scopes": ["BestEffort"]},
    {"scopes": ["Terminating"]},
    {"scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]}},
]
QUOTAS = st.builds(
    lambda caps, scopes: quota(caps, **scopes),
    st.dictionaries(st.sampled_from([*KEYS, "count/deployments.apps"]), st.sampled_from(["0", "1", "1Gi"])),
    st.sampled_from(SCOPES),
)
AUTOSCALER = manifest(
    "autoscaling/v2",
    "HorizontalPodAutoscaler",
    "scaler",
    spec={"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "n0"}, "maxReplicas": 41},
)
EXTRAS = st.sampled_from([[], [AUTOSCALER], [limit_range(default={"cpu": "4", "memory": "6Gi"})]])


def numbered(objects):
    return [each | {"metadata": {"name": f"n{number}", "namespace": "team"}} for number, each in enumerate(objects)]


@given(st.lists(WORKLOADS, min_size=1, max_size=3), st.lists(QUOTAS, max_size=2), EXTRAS, st.sampled_from(["0", "7.5"]))
@settings(QUICK, max_examples=100)
def test_what_is_emitted_lints_clean(emit, findings, workloads, quotas, extras, headroom):
    old = {"quota.yaml": documents(*numbered(quotas))["repo.yaml"]}
    out = emit(*numbered(workloads), *extras, arguments=["--headroom", headroom], files=old)
    refusing = {"undeclared-quota-key"} & set(rules(findings({})))
    assert CURED.intersection(rules(findings({"quota.yaml": out}))) == refusing


def test_the_new_quota_keeps_the_labels_and_annotations_of_the_old(emit):
    kept = {"labels": {"example.com/tier": "1", "empty": ""}, "annotations": {"why": 'a "b"\n#c', "on": "true"}}
    old = quota({"limits.memory": "1Gi"})
    old["metadata"] |= kept | {"annotations": kept["annotations"] | {LAST_APPLIED: "{}", "unset": None}}
    text = emit(old, workload())
    assert parsed(text)[0]["metadata"] == old["metadata"] | kept
    assert set(parsed(offered(text))[0]["metadata"]) == {"name", "namespace"}
