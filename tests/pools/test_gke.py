import pytest

CRITICAL = "priorityClassName: system-node-critical,"
ON_GKE = "nodeSelector: {cloud.google.com/gke-nodepool: a},"


def scoped(operator, values):
    term = f"{{scopeName: PriorityClass, operator: {operator}, values: [{values}]}}"
    return ("/ResourceQuota critical", f"{{hard: {{pods: 9}}, scopeSelector: {{matchExpressions: [{term}]}}}}")


@pytest.mark.parametrize(
    ("quotas", "is_refused"),
    [
        ([], True),
        ([("/ResourceQuota all", "hard: {pods: 9}")], True),
        ([scoped("In", "system-cluster-critical")], True),
        ([("/ResourceQuota services", "{hard: {pods: 9}, scopes: [NotTerminating]}")], True),
        ([scoped("In", "system-node-critical")], False),
        ([scoped("Exists", "")], False),
    ],
)
def test_a_critical_pod_needs_a_quota_scoped_to_its_class(team, quotas, is_refused):
    assert team(team.web(pod=CRITICAL + ON_GKE), *quotas, hard="").rules == ["quota-exceeded"] * is_refused


@pytest.mark.parametrize("namespace", ["kube-system", "gmp-system", ""])
def test_namespaces_that_gke_may_cover_itself_are_left_alone(team, namespace):
    assert team(team.web(namespace, pod=CRITICAL + ON_GKE), hard="").rules == []


@pytest.mark.parametrize(
    ("platform", "pod", "other", "is_gke"),
    [
        ("", "", None, False),
        ("", "tolerations: [{key: cloud.google.com/gke-spot}],", None, False),
        ("", "", "networking.gke.io/ManagedCertificate a", True),
        ("", "", "cloud.google.com/BackendConfig a", True),
        ("", "nodeSelector: {kubernetes.io/os: linux},", None, False),
        ("gke", "", None, True),
        ("other", ON_GKE, None, False),
    ],
)
def test_what_shows_that_a_cluster_is_gke(team, platform, pod, other, is_gke):
    team.files[".quota-lint.yaml"] = f"platform: {platform}" if platform else ""
    team(team.web(pod=CRITICAL + pod), *([(other,)] if other else []), hard="")
    assert team.rules == ["quota-exceeded"] * is_gke


def test_workload_identity_shows_that_a_cluster_is_gke(team):
    account = team.object("/ServiceAccount a", annotations={"iam.gke.io/gcp-service-account": "a@example.com"})
    [finding] = team(team.web(pod=CRITICAL), account, hard="").findings
    assert "iam.gke.io/gcp-service-account" in team.line(finding["related"][0])


def test_only_critical_pods_that_run_are_refused(team):
    idle = team.web(pod=CRITICAL + ON_GKE)
    idle["spec"]["replicas"] = 0
    assert team(idle, team.web("other"), hard="").rules == []


def test_an_unread_base_may_hold_the_quota(team):
    team.files["kustomization.yaml"] = "resources: [all.yaml, 'https://example.invalid/infra//base?ref=v1']"
    team(team.web(pod=CRITICAL + ON_GKE), hard="")
    assert [each["severity"] for each in team.findings if each["rule"] == "quota-exceeded"] == ["warning"]
