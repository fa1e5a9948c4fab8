import pytest

OPENSHIFT, TENANT = "quota.openshift.io/ClusterResourceQuota q", "capsule.clastix.io/Tenant oil"
OIL = {"capsule.clastix.io/tenant": "oil"}


@pytest.fixture
def cluster(team):
    """Namespaces a, b and c, each with one pod, under a cluster-wide object."""

    def lint(title, spec, *others):
        namespaces = [
            team.namespace("a", labels=OIL | {"tier": "gold"}, annotations={"by": "ann"}),
            team.namespace("b", labels=OIL),
            team.namespace("c", labels={"tier": "gold"}, annotations={"by": "bob"}),
        ]
        return team(team.object(title, spec, ""), *namespaces, *map(team.web, "abc"), *others, hard="")

    return lint


def covered(linted):
    return ["".join(each["namespaces"]) for each in linted.budgets if each["name"]]


@pytest.mark.parametrize(
    ("selector", "namespaces"),
    [
        ("labels: {matchLabels: {tier: gold}}", "ac"),
        ("annotations: {by: bob}", "c"),
        ("labels: {matchLabels: {tier: gold}}, annotations: {by: ann}", "a"),
        ("labels: {matchExpressions: [{key: tier, operator: DoesNotExist}]}", "b"),
        ("labels: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [b, c]}]}", "bc"),
    ],
)
def test_what_a_cluster_resource_quota_selects(cluster, selector, namespaces):
    linted = cluster(OPENSHIFT, f"{{selector: {{{selector}}}, quota: {{hard: {{pods: 9}}}}}}")
    assert covered(linted) == [namespaces]
    assert sum(len(each["namespaces"]) for each in linted.budgets) == 3


def test_a_cluster_resource_quota_needs_a_selector(cluster):
    assert cluster(OPENSHIFT, "quota: {hard: {pods: 9}}").rules == ["invalid-quota"]


def test_one_that_selects_nothing_is_reported_and_its_keys_are_checked(cluster):
    linted = cluster(OPENSHIFT, "{selector: {annotations: {by: eve}}, quota: {hard: {request.cpu: 9}}}")
    assert "selects no namespace" in linted.notes
    assert linted.rules == ["invalid-quota"]


def test_the_keys_of_an_undeployed_one_are_checked(team):
    spec = "resourceQuotas: {items: [{hard: {request.cpu: 9}}]}"
    unlisted = team(team.object(TENANT, spec, ""), hard="").files["all.yaml"]
    team.files = {"kustomization.yaml": "resources: [all.yaml]", "docs/examples/tenant.yaml": unlisted}
    assert team(team.web()).rules == ["invalid-quota"]


def test_a_namespace_without_a_manifest_may_share_the_quota(cluster, team):
    linted = cluster(OPENSHIFT, "{selector: {annotations: {by: ann}}, quota: {hard: {pods: 9}}}", team.web("d"))
    [row] = linted.run("--format", "json").json["coverage"]
    assert row["state"] == "partial"
    assert "namespace d may share the quota" in str(row["gaps"])


NAMED, UNTIERED = (
    "{key: kubernetes.io/metadata.name, operator: NotIn, values: [a]}",
    "{key: tier, operator: DoesNotExist}",
)


@pytest.mark.parametrize(
    ("selectors", "namespaces", "state"),
    [([NAMED], "bcd", "full"), ([f"{NAMED}, {UNTIERED}"], "b", "partial"), ([NAMED, UNTIERED], "bcd", "partial")],
)
def test_a_namespace_without_a_manifest_is_selected_only_by_its_name(team, selectors, namespaces, state):
    listed = ", ".join(f"{{matchExpressions: [{each}]}}" for each in selectors)
    spec = f"{{namespaceSelectors: [{listed}], quota: {{hard: {{pods: 9}}}}}}"
    manifests = team.namespace("b"), team.namespace("c", labels={"tier": "gold"})
    team(("capsule.clastix.io/GlobalResourceQuota g", spec, ""), *manifests, *map(team.web, "abcd"), hard="")
    assert covered(team) == [namespaces]
    assert {row["state"] for row in team.run("--format", "json").json["coverage"]} == {state}


def test_an_annotation_is_no_label(cluster, team):
    labelled = team.namespace("d", labels={"by": "ann"})
    assert covered(cluster(OPENSHIFT, "{selector: {annotations: {by: ann}}, quota: {hard: {pods: 9}}}", labelled)) == [
        "a"
    ]


@pytest.mark.parametrize(
    ("scope", "has_pods", "state"),
    [("Tenant", True, "partial"), ("Tenant", False, "full"), ("Namespace", True, "full")],
)
def test_an_unlabelled_namespace_matters_only_if_its_pods_would_share_the_cap(cluster, team, scope, has_pods, state):
    other = team.web("d") if has_pods else team.config_map("settings", "d")
    linted = cluster(TENANT, f"resourceQuotas: {{scope: {scope}, items: [{{hard: {{pods: 9}}}}]}}", other)
    assert {row["state"] for row in linted.run("--format", "json").json["coverage"]} == {state}


def test_a_tenants_scope_is_one_of_two(cluster):
    [finding] = cluster(TENANT, "resourceQuotas: {scope: tenant, items: [{hard: {pods: 9}}]}").findings
    assert (finding["rule"], finding["fix"]) == ("invalid-quota", "write Tenant")


def test_a_fault_in_a_tenants_quota_is_told_in_its_namespace(cluster):
    [finding] = cluster(TENANT, "resourceQuotas: {items: [{hard: {pod: 9}}]}").findings
    assert (finding["rule"], finding["namespaces"][0]) == ("invalid-quota", "a")


@pytest.mark.parametrize(
    ("scope", "budgets", "rules"),
    [("", ["ab"], ["quota-exceeded"]), ("scope: Namespace", ["a", "b"], ["rollout-blocked"])],
)
def test_tenant_scopes(cluster, scope, budgets, rules):
    linted = cluster(TENANT, f"resourceQuotas: {{items: [{{hard: {{pods: 1}}}}], {scope}}}")
    assert (covered(linted), linted.rules) == (budgets, rules)
    assert linted.findings[0]["namespaces"] == ["a", "b"]


def test_each_item_of_a_tenant_is_a_budget(cluster):
    linted = cluster(TENANT, "resourceQuotas: {items: [{hard: {pods: 1}}, {hard: {limits.cpu: 9}}]}")
    assert [each["name"] for each in linted.budgets if each["name"]] == ["oil (item 1)", "oil (item 2)"]
    assert linted.rules == ["quota-exceeded", "undeclared-quota-key", "undeclared-quota-key"]


def test_a_tenants_limit_ranges_bound_its_pods(cluster):
    linted = cluster(TENANT, "limitRanges: {items: [{limits: [{type: Container, min: {cpu: 2}}]}]}")
    assert [(each["rule"], each["namespaces"]) for each in linted.findings] == [
        ("limit-range-violation", ["a"]),
        ("limit-range-violation", ["b"]),
    ]


@pytest.mark.parametrize(("most", "rules"), [(2, []), (1, ["quota-exceeded"])])
def test_a_tenant_caps_its_namespaces(cluster, most, rules):
    assert cluster(TENANT, f"namespaceOptions: {{quota: {most}}}").rules == rules


def test_a_tenants_namespace_is_counted_at_its_manifest(cluster):
    linted = cluster(TENANT, "namespaceOptions: {quota: 2}")
    assert linted.line(linted.consumers("a")["Namespace b"]) == '"kind": "Namespace"'


def test_any_selector_of_a_global_quota_may_match(cluster):
    selectors = "[{matchLabels: {tier: gold}}, {matchLabels: {capsule.clastix.io/tenant: oil}}]"
    spec = f"{{namespaceSelectors: {selectors}, quota: {{hard: {{pods: 9}}}}}}"
    assert covered(cluster("capsule.clastix.io/GlobalResourceQuota g", spec)) == ["abc"]


def test_capsule_quotas_that_are_not_read_are_reported(cluster):
    assert "ResourcePool p is not checked" in cluster("capsule.clastix.io/ResourcePool p", "quota: {}").notes
    assert "a rule of Tenant oil is not checked" in cluster(TENANT, "rules: [{quota: [{hard: {pods: 1}}]}]").notes
    assert cluster(TENANT, "rules: [{enforce: {}}]").notes == ""


def test_a_quota_that_is_not_read_supplies_no_defaults(team):
    team(team.web(), ("capsule.clastix.io/ResourcePool p", "quota: {}", ""), hard="limits.cpu: 9")
    assert [each["severity"] for each in team.findings if each["rule"] == "undeclared-quota-key"] == ["error"]


def test_an_unknown_kind_is_reported_under_a_spanning_quota(cluster, team):
    farm = team.object("example.com/Farm f", "resources: {requests: {cpu: 1}}", "b")
    assert "unknown kind" in cluster(TENANT, "resourceQuotas: {items: [{hard: {pods: 9}}]}", farm).notes
