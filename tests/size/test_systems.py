"""Each quota system is known to all that lists them: the budgets, `size --emit`, policies and their page."""

import re

import pytest

from manifests import documents, manifest, quota, workload
from quota_lint.model.budget import Budget, Consumer
from quota_lint.model.origin import Origin, Place
from quota_lint.model.workload import Counts
from quota_lint.quotas.stage import SYSTEMS
from support import ROOT, copy_repo, write

KAIRON = "kairon.zyvor.dev/v1"
MEMBERS = [
    {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"capsule.clastix.io/tenant": "a"}}}
    for name in ("one", "two")
]
TENANT = {"apiVersion": "capsule.clastix.io/v1beta2", "kind": "Tenant", "metadata": {"name": "a"}}
MACHINES = [manifest(KAIRON, "Machine", name, spec={"resources": {"cpu": "1", "memory": "1Gi"}}) for name in "ab"]

# For each system: a repository or fixture with a cap that is too low, and what `size --emit` prints to raise it.
TOO_LOW = {
    "kubernetes": (
        documents(quota({"pods": "1"}), workload(replicas=2)),
        r'pods: "3" +# 2 at full scale; 3 with room for a rollout',
    ),
    "capsule": (
        documents({**TENANT, "spec": {"namespaceOptions": {"quota": 1}}}, *MEMBERS),
        r"This cap goes in Tenant a:\n# ---\n# namespaceOptions:\n#   quota: 2 ",
    ),
    "kairon": (documents(manifest(KAIRON, "MachineQuota", "q", spec={"maxMachines": 1}), *MACHINES), "maxMachines: 2 "),
    "osc": (ROOT / "fixtures/osc/volumes-exceed", r" storagePerVolumeClass:\n +slow: 150Gi"),
}


@pytest.fixture(params=[system.name for system in SYSTEMS])
def system(request, tmp_path):
    files, _ = TOO_LOW[request.param]
    if isinstance(files, dict):
        write(tmp_path, files)
    else:
        copy_repo(files, tmp_path)
    return request.param


def test_emit_raises_the_cap(system, cli):
    assert system in {budget["system"] for budget in cli("size", "--format", "json").json["budgets"]}
    assert re.search(TOO_LOW[system][1], cli("size", "--emit").out)


def test_a_policy_can_name_it(system, findings, tmp_path):
    config = tmp_path / ".quota-lint.yaml"
    files = {
        config.name: f"{config.read_text() if config.exists() else ''}\npolicies: [own.yaml]",
        "own.yaml": f"{{id: own, severity: note, summary: Found., target: cap, assert: system != '{system}'}}",
    }
    assert "own" in {each["rule"] for each in findings(files)}


def test_the_page_on_policies_lists_them():
    [row] = re.findall(r"^\| `system` \|(.*)", (ROOT / "docs/policies.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert re.findall(r"`(\w+)`", row) == [system.name for system in SYSTEMS]


def test_a_consumer_that_is_added_late_is_in_the_totals():
    budget, origin = Budget(SYSTEMS[0], "prod", "team"), Origin.at(Place("web.yaml"))
    for expected in (3, 6):
        budget.consumers.append(Consumer("Deployment", "web", origin, Counts.fixed(3, origin), {"pods": 1}))
        assert budget.ceiling("pods") == expected
