"""Kinds that nothing counts, and typos in the kinds that are counted."""

import pytest

from quota_lint.config.definitions import Definitions

POD = "{containers: [{name: app, resources: {requests: {cpu: 1}}}]}"
GATEWAY, KAIRON = "actions-gateway.com", "kairon.zyvor.dev"


@pytest.mark.parametrize(
    ("title", "is_reported"),
    [
        ("example.com/Farm", True),
        ("example.com/FarmTemplate", True),
        ("nvidia.com/ClusterPolicy", True),
        ("flinkoperator.k8s.io/FlinkCluster", True),
        ("kubernetes.crossplane.io/Object", True),
        ("/PodTemplate", False),
        ("example.com/FarmNetworkPolicy", False),
        ("kyverno.io/Policy", False),
        ("autoscaling.k8s.io/VerticalPodAutoscaler", False),
        ("monitoring.coreos.com/ServiceMonitor", False),
        ("gateway.networking.k8s.io/HTTPRoute", False),
        ("core.gardener.cloud/Seed", False),
        ("kairon.zyvor.dev/MachineSnapshot", False),
        ("source.toolkit.fluxcd.io/HelmChart", False),
        ("argoproj.io/AppProject", False),
    ],
)
def test_a_kind_that_is_not_known_to_be_harmless_is_a_gap(team, title, is_reported):
    assert ("unknown kind" in team((f"{title} x", "{}")).notes) is is_reported


@pytest.mark.parametrize(
    ("hard", "state"),
    [
        ("requests.storage: 1Gi", "partial"),
        ("secrets: 9", "partial"),
        ("count/deployments.apps: 9", "partial"),
        ("count/farms.example.com: 9", "full"),
        ("count/farms.example.com: 9, pods: 9", "partial"),
        ("resourcequotas: 9, count/farms.example.com: 9", "full"),
    ],
)
def test_an_unknown_kind_matters_only_to_keys_that_it_can_change(team, hard, state):
    assert team(("example.com/Farm f", "{}"), hard=hard).run("--format", "json").json["coverage"][0]["state"] == state


def test_a_typo_in_a_kind_is_not_also_an_unknown_kind(team):
    assert team((f"{GATEWAY}/RunerSet x", "{}")).notes == ""


def test_an_unknown_kind_is_told_the_defined_one_beside_it(team):
    assert "write ScaledJob in the group keda.sh" in team(("keda.sh/ScaldJob j", "{}")).findings[0]["fix"]


@pytest.mark.parametrize("names", ["group: example.com\nkind: Farm\n", "group: '*.com'\nkind: '*'\n"])
def test_a_definition_can_say_that_a_kind_makes_nothing(team, names):
    team.files = {".quota-lint.yaml": "workloads: [own.yaml]", "own.yaml": f"{names}makes: []"}
    assert team(("example.com/Farm f", POD)).findings == []


@pytest.mark.parametrize(
    ("kind", "may"),
    [
        (("apps", "Deployment"), True),
        (("example.com", "Farm"), True),
        (("postgresql.cnpg.io", "Cluster"), True),
        ((KAIRON, "Machine"), True),
        (("", "ConfigMap"), False),
        (("keda.sh", "ScaledObject"), False),
        (("networking.k8s.io", "Ingress"), False),
        (("cert-manager.io", "Certificate"), False),
    ],
)
def test_which_kinds_may_run_pods(kind, may):
    assert Definitions().may_run_pods(kind) is may


@pytest.mark.parametrize(
    ("home", "held", "namespace", "is_reported"),
    [
        ("team", "apps/Deployment", "", True),
        ("team", "/PersistentVolumeClaim", "", True),
        ("team", "/ConfigMap", "", False),
        ("team", "apps/Deployment", "other", False),
        ("other", "apps/Deployment", "team", True),
        ("other", "apps/Deployment", "${NAMESPACE}", True),
    ],
)
def test_an_openshift_template_hides_the_workloads_in_it(team, home, held, namespace, is_reported):
    template = team.object("template.openshift.io/Template t", namespace=home)
    template["objects"] = [team.object(f"{held} x", namespace=namespace)]
    state = team(template, team.web()).run("--format", "json").json["coverage"][0]["state"]
    assert state == ("partial" if is_reported else "full")


@pytest.mark.parametrize(
    ("title", "spec", "said"),
    [
        ("actions-gateway.github.com/RunnerSet", "{}", f"write RunnerSet, in the API group {GATEWAY}"),
        (f"{GATEWAY}/RunnerGroup", "{}", "write RunnerGroup, in the API group actions-gateway.github.com"),
        (f"{GATEWAY}/RunerSet", "{}", "write RunnerSet"),
        ("action-gateway.com/EgressProxy", "{}", f"in the API group {GATEWAY}"),
        ("/RunnerSet", "{}", f"in the API group {GATEWAY}"),
        (f"{KAIRON}/Machineset", "{}", "write MachineSet"),
        (f"{KAIRON}/MachineAutoscaler", "{}", f"in the API group fleet.{KAIRON}"),
        ("kairon.zyvr.dev/MachineQuota", "{}", f"in the API group {KAIRON}"),
        (f"{GATEWAY}/EgressProxy", "maxReplica: 40", "there is no field maxReplica; write maxReplicas"),
        (f"{GATEWAY}/RunnerTemplate", "podTemplate: {spec: {contianers: []}}", "write containers"),
        ("actions-gateway.github.com/RunnerGroup", "template: {}", "there is no field template; write podTemplate"),
        ("actions-gateway.github.com/ActionsGateway", "runnerGroups: [{}]", "podTemplate is required"),
        (f"{KAIRON}/Machine", "resources: {memroy: 4Gi}", "write memory"),
        (f"{KAIRON}/MachineSet", "{replicas: 1, templte: {}}", "write template"),
        ("apps/Deployment", f"{{replica: 9, template: {{spec: {POD}}}}}", "write replicas"),
    ],
)
def test_a_typo_in_a_kind_a_group_or_a_key_field_is_an_error(team, title, spec, said):
    machines = (f"{KAIRON}/MachineQuota q", "maxMachines: 9")
    errors = [each for each in team((f"{title} x", spec), machines).findings if each["rule"] == "unreadable-input"]
    assert [(each["severity"], said in each["message"]) for each in errors] == [("error", True)]


@pytest.mark.parametrize("title", ["machine.openshift.io/MachineSet", "cluster.x-k8s.io/MachinePool"])
def test_the_same_kind_in_another_product_is_no_typo(team, title):
    assert team((f"{title} x", "replica: 1")).findings == []
