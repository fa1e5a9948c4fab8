"""`size` for one namespace or cluster, for oversized quotas, and for another count."""

import pytest

from manifests import autoscaler, claim_spec, container, documents, levels, manifest, quota, template, workload
from support import ROOT, copy_repo, snapshot


def clusters(**caps):
    files = {}
    for name, cpu in caps.items():
        text = documents(quota({"cpu": cpu, "pods": 99}), workload("Job", parallelism=2))["repo.yaml"]
        files[f"{name}/repo.yaml"] = text + "---\n" + text.replace("team", "other")
        files[f"{name}/kustomization.yaml"] = "resources: [repo.yaml]"
    return files


def addresses(budgets):
    return sorted(f"{each['cluster']}/{each['namespace']}" for each in budgets)


def test_one_cluster_or_namespace(budgets, cli):
    files = clusters(dev=1, prod=1)
    assert addresses(budgets(files, "--only-cluster", "p*")) == ["prod/other", "prod/team"]
    assert addresses(budgets({}, "--only-namespace", "team")) == ["dev/team", "prod/team"]
    assert "found no namespace `taem`; did you mean `team`?" in cli("size", "--only-namespace", "taem").err
    one = ("--only-cluster", "dev", "--only-namespace", "team")
    assert cli("size", "--emit", *one).out.count("kind: ResourceQuota") == 1
    assert cli("size", "--write", *one).out.endswith("Raised 1 cap in 1 file.\n")


def test_oversized_quotas_come_emptiest_first_with_what_would_do(cli, budgets):
    ran = cli("size", "--oversized", "--only-namespace", "team", files=clusters(snug=7, roomy=8, vast=800))
    assert (ran.out.index("vast") < ran.out.index("roomy"), "snug" in ran.out) == (True, False)
    assert "= oversized: cpu could be 2\n" in ran.out
    assert ran.out.endswith("Found 2 quotas with a cap of at least 4 times what it needs.\n")
    [vast, _] = budgets({}, "--oversized", "--headroom", "50")
    assert (vast["cluster"], vast["keys"]["cpu"]["lowerTo"], vast["keys"]["pods"]["lowerTo"]) == ("vast", "3", None)


@pytest.mark.parametrize(
    ("key", "cap", "lower"),
    [
        ("requests.storage", "9Gi", "1Gi"),
        ("persistentvolumeclaims", 99, None),
        ("count/jobs.batch", 99, None),
        ("cpu", "100m", None),  # the smallest round amount
    ],
)
def test_which_caps_could_be_lower(budgets, key, cap, lower):
    job = workload("Job", pod=template(container(requests={"cpu": "1m"})))
    claim = manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec())
    [budget] = budgets(documents(quota({key: cap}), job, claim))
    assert budget["keys"][key]["lowerTo"] == lower


def test_a_quota_that_is_only_partly_known_is_never_called_oversized(cli):
    ran = cli("size", "--oversized", files=documents(quota({"cpu": 99}), workload("DaemonSet")))
    assert ran.out.endswith(
        "Found 0 quotas with a cap of at least 4 times what it needs; left out 1 only partly known.\n"
    )


@pytest.mark.parametrize("name", ["web", "Deployment/web", "deployment/web"])
@pytest.mark.parametrize(
    ("more", "count", "expected"),
    [([], 40, ("40", "40")), ([autoscaler(3, 5)], 40, ("3", "40")), ([autoscaler(3, 5)], 2, ("2", "2"))],
)
def test_a_count_replaces_a_fixed_one_or_a_maximum(budgets, name, more, count, expected):
    [budget] = budgets(documents(quota({"pods": 9}), workload(replicas=2), *more), "--scale", f"{name}={count}")
    assert levels(budget, "pods")[:2] == expected


def test_claims_follow_their_stateful_set(budgets):
    database = workload(
        "StatefulSet", replicas=2, volumeClaimTemplates=[{"metadata": {"name": "a"}, "spec": claim_spec()}]
    )
    adopted = manifest("v1", "PersistentVolumeClaim", "a-web-0", spec=claim_spec())
    [budget] = budgets(documents(quota({"requests.storage": "9Gi"}), database, adopted), "--scale", "web=5")
    assert levels(budget, "requests.storage")[1] == "5Gi"


def test_it_gives_what_editing_the_file_would(budgets, tmp_path):
    before = snapshot(copy_repo(ROOT / "fixtures/guides/gateway-overlay-raises-workers", tmp_path))
    [pool] = [each for each in budgets({})[0]["consumers"] if each["unit"] == "worker"]
    [asked] = budgets({}, "--scale", f"{pool['kind']}/{pool['name']}=40")
    assert snapshot(tmp_path) == before
    edited = {path: data.replace(b"value: 16", b"value: 40") for path, data in before.items()}
    assert asked["keys"] == budgets(edited)[0]["keys"]


@pytest.mark.parametrize(
    ("argument", "error"),
    [
        ("wbe=3", "found no workload `wbe`; did you mean `web`?"),
        ("web=3", "write Deployment/web or Job/web"),
        ("web", "write NAME=COUNT"),
        ("Job/web=-1", "write NAME=COUNT"),
    ],
)
def test_a_question_that_is_unclear_is_refused(cli, argument, error):
    ran = cli("size", "--scale", argument, files=documents(quota({"pods": 9}), workload(), workload("Job")))
    assert (ran.code, error in ran.err) == (2, True)
