import pytest

from manifests import claim_spec, container, documents, limit_range, manifest, quota, rules, template, workload
from quota_lint.model.typos import closest, closest_of_each

PER_CLASS = ".storageclass.storage.k8s.io/"


@pytest.mark.parametrize(
    ("key", "fix"),
    [
        ("nvidia.com/gpu", "requests.nvidia.com/gpu"),
        ("limits.nvidia.com/gpu", "requests.nvidia.com/gpu"),
        ("requests.nvidia.com/gpus", "requests.nvidia.com/gpu"),
        ("count/deployments", "count/deployments.apps"),
        ("count/deployment.apps", "count/deployments.apps"),
        ("count/Deployments.apps", "count/deployments.apps"),
        ("count/ingresses.extensions", "count/ingresses.networking.k8s.io"),
        ("count/Workflows.argoproj.io", "count/workflows.argoproj.io"),
        ("count/ingress.networking.k8s.io", "count/ingresses.networking.k8s.io"),
        ("count/networkpolicy.networking.k8s.io", "count/networkpolicies.networking.k8s.io"),
        ("count/roles.rbac.authorisation.k8s.io", "count/roles.rbac.authorization.k8s.io"),
        (f"fast{PER_CLASS}pvcs", f"fast{PER_CLASS}persistentvolumeclaims"),
        ("requests.hugepages-2mi", "requests.hugepages-2Mi"),
        ("fast.storageclass.k8s.io/requests.storage", f"fast{PER_CLASS}requests.storage"),
        (f"fast{PER_CLASS}persistentvolumeclaim", f"fast{PER_CLASS}persistentvolumeclaims"),
    ],
)
def test_ignored_key_is_reported_unless_its_twin_stands_beside_it(findings, key, fix):
    (found,) = findings(documents(quota({key: "2097152"})))
    assert (found["rule"], found["keys"], found["fix"]) == ("ineffective-quota-key", [key], f"write {fix}")
    assert findings(documents(quota({key: "2097152", fix: "2097152"}))) == []


@pytest.mark.parametrize(
    "key",
    [
        "count/workflows.argoproj.io",
        "count/jobs.batch.volcano.sh",
        "requests.nvidia.com/mig-1g.5gb",
        "openshift.io/imagestreams",
    ],
)
def test_working_key_is_left_alone(findings, key):
    assert findings(documents(quota({key: "1"}))) == []


@pytest.mark.parametrize(
    ("scope", "key", "only"),
    [
        ("NotTerminating", "count/pods", None),
        ("NotTerminating", "requests.nvidia.com/gpu", None),
        ("NotTerminating", "count/secrets", "pods"),
        ("NotTerminating", f"fast{PER_CLASS}requests.storage", "pods"),
        ("NotTerminating", f"requests.fast{PER_CLASS}requests.storage", "pods"),
        ("VolumeAttributesClass", f"fast{PER_CLASS}requests.storage", None),
        ("VolumeAttributesClass", "count/pods", "claims"),
    ],
)
def test_a_key_that_its_scope_never_matches_caps_nothing(findings, scope, key, only):
    found = findings(documents(quota({key: "1Gi"}, scopes=[scope])))
    assert rules(found) == ["ineffective-quota-key"] * bool(only)
    assert all(f"matches only {only}" in each["message"] for each in found)


def test_a_pod_scope_is_charged_no_objects_and_no_claims(budgets):
    hard = {"count/secrets": 9, "count/replicasets.apps": 9, "count/pods": 9}
    claim = manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec(volumeAttributesClassName="gold"))
    objects = workload(), claim, manifest("v1", "Secret", "a"), manifest("v1", "Service", "a")
    (budget,) = budgets(documents(quota(hard, scopes=["PriorityClass"]), *objects))
    assert budget["consumers"] == []


@pytest.mark.parametrize(
    ("key", "fix"),
    [
        ("pod", "write pods"),
        ("secret", "write secrets"),
        ("ingresses", "write count/ingresses.networking.k8s.io"),
        ("workflows.argoproj.io", "write count/workflows.argoproj.io"),
        ("request.memory", "write requests.memory"),
        ("count/widgets", "remove the key, or move it to a quota where it applies"),
    ],
)
def test_the_fix_for_a_key_that_is_none(findings, key, fix):
    assert [each["fix"] for each in findings(documents(quota({key: 0})))] == [fix]


@pytest.mark.parametrize(
    "key",
    [
        "requests.nvidia.com",
        "serviceaccounts",
        "count/widgets",
        "kubernetes.io/gpu",
        "openshift.io/images",
        "Gpu.example.com/gpu",
        "requests.deviceclass.resource.kubernetes.io/gpu",
    ],
)
def test_a_key_whose_meaning_is_a_guess_is_not_rewritten(cli, key):
    assert cli("--fix", files=documents(quota({key: 1}))).out.startswith("Changed nothing: no finding has one right")


@pytest.mark.parametrize(
    ("objects", "key", "steady"),
    [
        ([manifest("v1", "Endpoints", "a")], "count/endpoints", "1"),
        ([manifest("v1", "ServiceAccount", "default")], "count/serviceaccounts", "1"),
        ([manifest("v1", "Service", "a", spec={"type": "LoadBalancer"})], "services.loadbalancers", "1"),
        ([manifest("v1", "Service", "a", spec={"type": "NodePort", "ports": [{}, {}]})], "services.nodeports", "2"),
    ],
)
def test_what_objects_are_charged(budgets, objects, key, steady):
    (budget,) = budgets(documents(quota({key: 9}), manifest("v1", "Secret", "other"), *objects))
    assert (budget["keys"][key]["steady"], len(budget["consumers"])) == (steady, 1)


def test_a_resource_that_pods_ask_for_is_no_typo(findings):
    job = workload("Job", pod=template(container(limits={"nvidia.com/vgpu": 1})))
    assert findings(documents(quota({"requests.nvidia.com/vgpu": 1}), job)) == []


def test_a_claim_with_no_class_is_charged_to_none(budgets):
    (budget,) = budgets(documents(manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec())))
    assert list(budget["keys"]) == ["persistentvolumeclaims", "requests.storage"]


@pytest.mark.parametrize("hard", [{"cpu": "${CPU}"}, {"cpu": "lots"}])
def test_a_cap_that_cannot_be_read_leaves_the_namespace_partial(cli, hard):
    report = cli("--format", "json", files=documents(quota(hard), workload())).json
    assert [row["state"] for row in report["coverage"]] == ["partial"]


def test_a_quota_that_is_deployed_nowhere_is_still_checked(findings):
    files = documents(workload()) | {"examples/quota.yaml": documents(quota({"request.cpu": 1}))["repo.yaml"]}
    assert rules(findings(files)) == ["invalid-quota"]


def test_quota_with_no_caps_is_reported(findings):
    assert rules(findings(documents(quota({})))) == ["ineffective-quota-key"]


def test_class_key_past_64_bits_is_refused(findings):
    assert rules(findings(documents(quota({f"fast{PER_CLASS}requests.storage": "1Ei"})))) == ["invalid-quota"]
    assert findings(documents(quota({"requests.storage": "1Ei"}))) == []


def test_custom_resource_is_counted_under_its_declared_plural(budgets):
    names = {"group": "example.com", "names": {"kind": "Cactus", "plural": "cacti"}}
    definition = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "cacti.example.com", spec=names)
    (budget,) = budgets(
        documents(definition, quota({"count/cacti.example.com": "3"}), manifest("example.com/v1", "Cactus", "a"))
    )
    assert budget["keys"]["count/cacti.example.com"]["steady"] == "1"


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("memory", "400m", "400Mi"),
        ("memory", 512, "512Mi"),
        ("memory", "2", "2Gi"),
        ("cpu", "500Mi", "500m"),
        ("cpu", 500, "500m"),
    ],
)
def test_suspicious_quantity(findings, name, value, fix):
    (found,) = findings(documents(workload(pod=template(container(requests={name: value})))))
    assert (found["rule"], found["fix"]) == ("suspicious-quantity", f"write {fix}")


def test_unremarkable_quantities(findings):
    amounts = {"memory": "134217728", "cpu": "96", "ephemeral-storage": "0"}
    ratio = limit_range(maxLimitRequestRatio={"memory": "2"})
    assert findings(documents(quota({"cpu": "500"}), ratio, workload(pod=template(container(limits=amounts))))) == []


def test_placeholder_is_unknown_rather_than_invalid(findings):
    found = findings(documents(quota({"cpu": "4"}), workload(pod=template(container(requests={"cpu": "${CPU}"})))))
    assert [each["rule"] for each in found] == ["not-analysed"]


def test_conflicting_defaults_name_both_limit_ranges(findings):
    (found,) = findings(documents(limit_range("a", default={"cpu": "1"}), limit_range("b", default={"cpu": "2"})))
    assert (found["rule"], found["line"], found["related"][0]["line"]) == ("ambiguous-limit-range", 21, 10)
    assert "they also differ on requests.cpu" in found["message"]


@pytest.mark.parametrize(
    ("name", "known"),
    [("bulk-blok", "bulk-block"), ("fsat", "fast"), ("Fast_SSD", "fast-ssd"), ("standart", "standard")],
)
def test_slip(name, known):
    assert closest(name, [known]) == known


@pytest.mark.parametrize(
    ("name", "known"), [("gp2", "gp3"), ("standard-rwo", "standard-rwx"), ("efs-sc", "ebs-sc"), ("nfs4", "nfs")]
)
def test_other_product_is_no_slip(name, known):
    assert closest(name, [known]) is None


def test_claim_outside_the_allowed_classes(findings):
    files = documents(manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec(storageClassName="local")))
    assert findings(files) == []
    assert rules(findings({".quota-lint.yaml": "storage-classes: {allowed: [fast]}"})) == ["unknown-storage-class"]


def test_unknown_class_silences_the_ineffective_key(findings):
    known = manifest("storage.k8s.io/v1", "StorageClass", "fast")
    assert rules(findings(documents(known, quota({f"fsat{PER_CLASS}size": "1Gi"})))) == ["unknown-storage-class"]


def test_the_index_of_slips_finds_what_comparing_every_pair_finds():
    known = ["standard-rwo", "gold", "gp3", "x" * 70 + "-premium"]
    names = ["standrad-rwo", "standardrwo", "Gold", "golld", "gld", "gp2", "silver", "x" * 69 + "-premium"]
    assert closest_of_each(names, known) == {name: closest(name, known) for name in names}


def test_only_a_service_is_charged_ports_and_only_a_resource_claim_devices(budgets):
    spec = {"type": "NodePort", "ports": [{}], "devices": {"requests": [{"deviceClassName": "gpu"}]}}
    hard = {"count/farms.example.com": 9, "services.nodeports": 9, "gpu.deviceclass.resource.k8s.io/devices": 9}
    (budget,) = budgets(documents(quota(hard), manifest("example.com/v1", "Farm", "a", spec=spec)))
    assert [each["each"] for each in budget["consumers"]] == [{"count/farms.example.com": "1"}]


def test_a_service_that_takes_no_node_port_is_no_consumer_of_them(budgets):
    specs = {"a": {"ports": [{}]}, "b": {"type": "LoadBalancer", "ports": [{}], "allocateLoadBalancerNodePorts": False}}
    services = (manifest("v1", "Service", name, spec=spec) for name, spec in specs.items())
    assert budgets(documents(quota({"services.nodeports": 9}), *services))[0]["consumers"] == []


@pytest.mark.parametrize(("key", "state"), [("services", "full"), ("services.nodeports", "partial")])
def test_ports_that_are_not_known_matter_only_to_a_cap_on_them(cli, key, state):
    files = documents(quota({key: 9}), manifest("v1", "Service", "a", spec={"type": "NodePort", "ports": "${PORTS}"}))
    assert [row["state"] for row in cli("--format", "json", files=files).json["coverage"]] == [state]


@pytest.mark.parametrize(
    ("caps", "rule", "fix"),
    [
        (quota({"requests.cpus": 9}), "invalid-quota", "write requests.cpu"),
        (quota({"requests.nvidia.com/gpus": 9}, scopes=["VolumeAttributesClass"]), "ineffective-quota-key", "remove"),
    ],
)
def test_a_misspelt_key_that_is_refused_or_out_of_scope_is_reported_once(findings, caps, rule, fix):
    assert [(each["rule"], fix in each["fix"]) for each in findings(documents(caps, workload()))] == [(rule, True)]
