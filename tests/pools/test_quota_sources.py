import json
import re

import pytest

from quota_lint.checks.suppressions import ANNOTATION
from quota_lint.config.definitions import Definitions
from quota_lint.deploy.quota_sources.sources import may_generate
from quota_lint.model.objects import Object
from quota_lint.model.origin import Origin, Place
from quota_lint.model.values import Map
from support import ROOT

NAMESPACES = "match: {any: [{resources: {kinds: [Namespace]}}]}"
QUOTA = "kind: ResourceQuota, name: q, namespace: '{{request.object.metadata.name}}'"
THREE_PODS = f"{QUOTA}, data: {{spec: {{hard: {{pods: 3}}}}}}"
TIER = '{{ request.object.metadata.labels."tier" || "none" }}'
NOT_COUNTED = "generates is not counted"
ANNOTATED = "schema: {properties: {metadata: {required: [annotations]}}}"


def kyverno(generate=THREE_PODS, rule=NAMESPACES):
    return ("kyverno.io/ClusterPolicy p", f"rules: [{{name: r, {rule}, generate: {{{generate}}}}}]", "")


def caps(team):
    """By namespace, the caps of its quota."""
    quotas = [each for each in team.budgets if each["name"]]
    return {each["namespace"]: {key: at["hard"] for key, at in each["keys"].items() if at["hard"]} for each in quotas}


def states(team):
    return {each["namespace"]: each["state"] for each in team.run("--format", "json").json["coverage"]}


def gold_and_plain(team):
    return team.namespace("gold", labels={"tier": "gold", "pods": "7"}), team.namespace("plain")


@pytest.mark.parametrize(
    ("rule", "reached"),
    [
        (NAMESPACES, ["gold", "plain"]),
        (f"{NAMESPACES}, preconditions: [{{key: '{TIER}', operator: Equals, value: gold}}]", ["gold"]),
        ("match: {resources: {kinds: [Namespace], selector: {matchLabels: {tier: '?*'}}}}", ["gold"]),
        ("match: {resources: {kinds: [Namespace], namespaces: ['p*']}}", ["plain"]),
        ("match: {resources: {kinds: [Namespace], names: [gold, absent]}}", ["gold"]),
        (f"{NAMESPACES}, exclude: {{resources: {{names: [gold]}}}}", ["plain"]),
        ("match: {resources: {kinds: [Namespace], namespaceSelector: {matchLabels: {tier: gold}}}}", []),
    ],
)
def test_the_namespaces_that_kyverno_reaches(team, rule, reached):
    team(kyverno(rule=rule), *gold_and_plain(team), team.namespace("kube-system"), hard="")
    assert caps(team) == {name: {"pods": "3"} for name in reached}
    assert ("selects no namespace" in team.notes) is (not reached)


def test_a_cap_may_come_from_a_label(team):
    policy = kyverno(
        f"{QUOTA}, data: {{spec: {{hard: {{pods: \"{{{{ request.object.metadata.labels.pods || '2' }}}}\"}}}}}}"
    )
    assert caps(team(policy, *gold_and_plain(team), hard="")) == {"gold": {"pods": "7"}, "plain": {"pods": "2"}}


def test_any_object_may_trigger_a_rule(team):
    policy = kyverno(
        THREE_PODS.replace("metadata.name", "metadata.namespace"), "match: {resources: {kinds: [Deployment]}}"
    )
    assert caps(team(policy, team.web(), *gold_and_plain(team), hard="")) == {"team": {"pods": "3"}}


@pytest.mark.parametrize(
    "generate",
    [
        f"{QUOTA}, clone: {{namespace: team, name: team}}",
        "namespace: '{{request.object.metadata.name}}', cloneList: {namespace: team, kinds: [v1/ResourceQuota]}",
    ],
)
def test_a_quota_is_cloned(team, generate):
    assert caps(team(kyverno(generate), team.namespace("gold"), hard="pods: 5"))["gold"] == {"pods": "5"}


@pytest.mark.parametrize(
    "clone",
    [
        "kind: ResourceQuota, name: q, clone: {namespace: models, name: large}",
        "cloneList: {namespace: models, kinds: [v1/ResourceQuota], selector: {matchLabels: {copy: 'yes'}}}",
    ],
)
def test_only_the_quota_that_a_rule_names_is_cloned(team, clone):
    models = [
        team.object(f"/ResourceQuota {name}", f"hard: {{pods: {pods}}}", namespace, labels={"copy": copy})
        for name, namespace, pods, copy in (
            ("other", "far", 1, "yes"),
            ("small", "models", 2, "no"),
            ("large", "models", 3, "yes"),
        )
    ]
    team(kyverno(f"namespace: gold, {clone}"), *models, team.namespace("gold"), hard="")
    assert [each["keys"]["pods"]["hard"] for each in team.budgets if each["namespace"] == "gold"] == ["3"]


def test_a_rule_generates_a_quota_for_each_item_of_a_list(team):
    each = THREE_PODS.replace("request.object.metadata.name", "element")
    namespace = team.namespace() | {"spec": {"finalizers": ["a", "b"]}}
    team(kyverno(f"foreach: [{{list: request.object.spec.finalizers, {each}}}]"), namespace, hard="")
    assert caps(team) == {"a": {"pods": "3"}, "b": {"pods": "3"}}


@pytest.mark.parametrize(("kind", "reached"), [("Deployment", ["team"]), ("Namespace", [])])
def test_a_namespaced_policy_sees_only_the_objects_of_its_namespace(team, kind, reached):
    _, spec, _ = kyverno(
        THREE_PODS.replace("metadata.name", "metadata.namespace"), NAMESPACES.replace("Namespace", kind)
    )
    team(("kyverno.io/Policy p", spec), team.namespace(), team.web(), team.web("other"), hard="")
    assert (list(caps(team)), "selects no namespace" in team.notes) == (reached, not reached)


def test_defaults_that_select_no_namespace_need_no_note(team):
    policy = kyverno("kind: LimitRange, name: l", "match: {resources: {kinds: [Namespace], names: [absent]}}")
    assert team(policy, team.web()).findings == []


def test_a_rule_that_generates_another_kind_is_not_evaluated(team):
    policy = kyverno("kind: NetworkPolicy", "match: {resources: {kinds: [Namespace], selector: {matchLabels: {a: b}}}}")
    assert (team(policy, team.web()).findings, states(team)) == ([], {"team": "full"})


def test_a_rule_that_cannot_be_evaluated_in_one_namespace_leaves_the_others_full(team):
    policy = kyverno(rule="match: {resources: {kinds: [Namespace], selector: {matchLabels: {tier: gold}}}}")
    team(policy, team.web(), team.web("gold"), *gold_and_plain(team), hard="")
    assert states(team) == {"gold": "full", "team": "partial"}


def test_a_written_quota_wins_over_a_generated_one_of_its_name(team):
    assert caps(team(kyverno(), ("/ResourceQuota q", "hard: {pods: 9}"), hard="")) == {"team": {"pods": "9"}}


@pytest.mark.parametrize(
    "policy",
    [
        kyverno(f"{QUOTA}, clone: {{namespace: default, name: model}}"),
        kyverno("namespace: team, cloneList: {namespace: default, kinds: [v1/ResourceQuota]}"),
        kyverno(f"{QUOTA}, data: {{spec: {{hard: {{pods: '{{{{ sizes.data.pods }}}}'}}}}}}"),
        kyverno(rule="match: {resources: {kinds: [Namespace]}, clusterRoles: [tenant]}"),
        kyverno(rule="match: {resources: {kinds: [Namespace], selector: {matchLabels: {tier: gold}}}}"),
    ],
)
def test_a_rule_that_cannot_be_evaluated_is_told(team, policy):
    team(policy, team.web(), hard="")
    assert (NOT_COUNTED in team.notes, team.rules, caps(team)) == (True, [], {})
    assert "selects no namespace" not in team.notes


def test_a_secret_that_triggers_a_rule_is_not_read(team):
    policy = kyverno(THREE_PODS.replace("metadata.name", "data.key"), "match: {resources: {kinds: [Secret]}}")
    team(policy, team.object("/Secret s") | {"data": {"key": "hunter2"}}, hard="")
    assert ("it reads a Secret" in team.notes, caps(team)) == (True, {})


def test_an_annotation_on_a_policy_suppresses_what_its_quota_causes(team):
    policy = team.object(*kyverno(THREE_PODS.replace("3", "0")), annotations={f"{ANNOTATION}quota-exceeded": "known"})
    assert team(policy, team.web(), hard="").findings == []


def test_a_source_that_may_reach_any_namespace_makes_each_partial(team):
    policy = ("policies.kyverno.io/GeneratingPolicy p", "generate: [{expression: ResourceQuota}]", "")
    rows = team(policy, team.web(), hard="").run("--format", "json").json["coverage"]
    assert [(each["namespace"], each["state"]) for each in rows] == [("team", "partial")]


def test_a_generated_cap_is_blamed_in_its_policy(team):
    [finding] = team(kyverno(THREE_PODS.replace("3", "0")), team.web(), hard="").findings
    assert (finding["rule"], team.line(finding)) == ("quota-exceeded", '"pods": 0')


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        (kyverno(), True),
        (kyverno(f"foreach: [{{list: x, {THREE_PODS}}}]"), True),
        (kyverno("kind: NetworkPolicy, name: deny"), False),
        (("kubeflow.org/Profile a", "resourceQuotaSpec: {hard: {pods: 1}}"), True),
        (("kubeflow.org/Profile a", "{}"), False),
        (("management.cattle.io/Project a", "{}"), False),
        (("management.cattle.io/Project a", "resourceQuota: {limit: {pods: 1}}"), True),
        (("kyverno.io/ClusterPolicy p", f"rules: [{{name: a}}, {{generate: {{{THREE_PODS}}}}}]"), True),
        (("hnc.x-k8s.io/HierarchicalResourceQuota q", "{}"), True),
        (("hnc.x-k8s.io/HNCConfiguration config", "resources: [{resource: limitranges}]"), True),
        (("hnc.x-k8s.io/HNCConfiguration config", "resources: [{resource: limitranges, mode: Remove}]"), False),
        (("hnc.x-k8s.io/HNCConfiguration config", "resources: [{resource: secrets}]"), False),
        (("apps/Deployment a", "{}"), False),
    ],
)
def test_what_may_generate(team, policy, expected):
    source = Object.of(Map.of(Origin.at(Place("a.yaml")), team.object(*policy)))
    assert may_generate(source, Definitions()) is expected


def project(limit="limitsCpu: 6", default="limitsCpu: 3, extended: {count/jobs.batch: 4}", more=""):
    spec = f"{{{more} resourceQuota: {{limit: {{{limit}}}}}, namespaceDefaultResourceQuota: {{limit: {{{default}}}}}}}"
    return ("management.cattle.io/Project p", spec, "local")


def member(team, name="team", **annotations):
    encoded = {f"field.cattle.io/{key}": json.dumps(value) for key, value in annotations.items()}
    return team.namespace(name, annotations={"field.cattle.io/projectId": "local:p", **encoded})


def test_a_rancher_annotation_changes_only_the_keys_of_its_project(team):
    team(project(), member(team, resourceQuota={"limit": {"limitsCpu": "2", "pods": "5"}}), hard="")
    assert (caps(team), team.findings) == ({"team": {"limits.cpu": "2", "count/jobs.batch": "4"}}, [])


def test_a_rancher_annotation_is_used_without_its_project(team):
    team(member(team, resourceQuota={"limit": {"pods": "5"}}), hard="")
    assert (caps(team), "may give it more caps" in team.notes) == ({"team": {"pods": "5"}}, True)
    assert "Not read" not in team.run("size").out


def test_ranchers_container_defaults_merge_by_key(team):
    defaults = project(more="containerDefaultResourceLimit: {limitsCpu: 2, limitsMemory: 1Gi},")
    each = team(defaults, member(team, containerDefaultResourceLimit={"limitsCpu": "1500m"}), team.web(), hard="")
    assert [each.each("Deployment web")[key] for key in ("limits.cpu", "limits.memory")] == ["1500m", "1Gi"]


@pytest.mark.parametrize(("names", "rules"), [("ab", []), ("abc", ["quota-exceeded"])])
def test_a_project_caps_the_sum_of_its_namespaces_quotas(team, names, rules):
    assert team(project(), *(member(team, name) for name in names), hard="").rules == rules


def test_a_project_is_told_the_sum_of_the_quotas_that_rancher_makes(team):
    own = ("/ResourceQuota own", "hard: {limits.cpu: 1}", "a")
    [finding] = team(project("limitsCpu: 5, pods: 1"), member(team, "a"), member(team, "b"), own, hard="").findings
    assert "they need limits.cpu 6 of 5" in finding["message"]


def test_a_project_limit_that_is_not_known_raises_no_alarm(team):
    assert team(project("limitsCpu: '${CPU}'"), member(team), hard="").rules == []


@pytest.mark.parametrize(
    "spec", ["namespaceDefaultResourceQuota: {limit: {pods: 1}}", "resourceQuota: {limit: {pods: 1}}"]
)
def test_a_project_makes_a_quota_only_with_both_a_limit_and_a_default(team, spec):
    assert caps(team(("management.cattle.io/Project p", spec, "local"), member(team), hard="")) == {}


def test_a_rancher_quota_needs_a_project_id(team):
    team(team.namespace(annotations={"field.cattle.io/resourceQuota": '{"limit": {"pods": "5"}}'}))
    assert (caps(team), team.findings) == ({"team": {"pods": "1000"}}, [])


def test_a_broken_rancher_annotation_is_reported(team):
    annotations = {"field.cattle.io/projectId": "local:p", "field.cattle.io/resourceQuota": '{"limit": '}
    assert team(project(), team.namespace(annotations=annotations), hard="").rules == ["unreadable-input"]


def child(name, parent):
    return ("hnc.x-k8s.io/HierarchyConfiguration hierarchy", f"parent: {parent}", name)


def test_a_hierarchical_quota_sums_all_descendants(team):
    quota = ("hnc.x-k8s.io/HierarchicalResourceQuota q", "hard: {requests.cpu: 9}", "top")
    pods = [team.web(name) for name in ("top", "middle", "leaf", "other")]
    team(quota, child("middle", "top"), ("hnc.x-k8s.io/SubnamespaceAnchor leaf", "{}", "middle"), *pods, hard="")
    [budget] = [each for each in team.budgets if each["name"]]
    assert (budget["keys"]["requests.cpu"]["steady"], team.findings) == ("3", [])


def test_a_hierarchical_quota_is_in_no_doubt_about_namespaces_without_manifests(team):
    team(("hnc.x-k8s.io/HierarchicalResourceQuota q", "hard: {pods: 9}"), team.web(), team.web("other"), hard="")
    assert [row["state"] for row in team.run("--format", "json").json["coverage"]] == ["full"]


@pytest.mark.parametrize(("ancestors", "rules"), [(32, []), (33, ["unreadable-input"])])
def test_the_number_of_ancestors_is_limited(team, ancestors, rules):
    names = ["team", *(f"n{number}" for number in range(ancestors))]
    assert team(*map(child, names, names[1:])).rules == rules


def test_a_namespace_keeps_its_own_labels_in_a_hierarchy(team):
    policy = kyverno(rule="match: {resources: {kinds: [Namespace], selector: {matchLabels: {tier: gold}}}}")
    assert list(caps(team(policy, *gold_and_plain(team), child("gold", "plain"), hard=""))) == ["gold"]


def test_a_circle_of_parents_ends(team):
    assert team(child("a", "b"), child("b", "a")).rules == []


@pytest.mark.parametrize(
    ("mode", "annotations", "is_copied"),
    [
        ("Propagate", {}, True),
        ("Ignore", {}, False),
        ("Propagate", {"none": "true"}, False),
        ("Propagate", {"treeSelect": "!leaf"}, False),
        ("AllowPropagate", {}, False),
        ("AllowPropagate", {"all": "true"}, True),
        ("''", {}, True),
        ("AllowPropagate", {"treeSelect": "leaf"}, True),
    ],
)
def test_when_hnc_copies_a_quota(team, mode, annotations, is_copied):
    config = ("hnc.x-k8s.io/HNCConfiguration config", f"resources: [{{resource: resourcequotas, mode: {mode}}}]", "")
    marks = {f"propagate.hnc.x-k8s.io/{key}": value for key, value in annotations.items()}
    quota = team.object("/ResourceQuota q", "hard: {pods: 3}", "top", annotations=marks)
    assert ("leaf" in caps(team(config, quota, child("leaf", "top"), hard=""))) is is_copied


def acm(outer="remediationAction: enforce,", inner="", compliance="musthave", selector="{include: ['*']}", metadata=""):
    quota = f"{{apiVersion: v1, kind: ResourceQuota, metadata: {{{metadata} name: q}}, spec: {{hard: {{pods: 3}}}}}}"
    templates = f"object-templates: [{{complianceType: {compliance}, objectDefinition: {quota}}}]"
    policy = f"{{kind: ConfigurationPolicy, spec: {{{inner} namespaceSelector: {selector}, {templates}}}}}"
    return (
        "policy.open-cluster-management.io/Policy p",
        f"{{{outer} policy-templates: [{{objectDefinition: {policy}}}]}}",
        "gold",
    )


@pytest.mark.parametrize(
    ("policy", "reached"),
    [
        (acm(), ["gold", "plain"]),
        (acm("", "remediationAction: Enforce,"), ["gold", "plain"]),
        (acm(""), []),
        (acm("remediationAction: inform,", "remediationAction: enforce,"), []),
        (acm("remediationAction: enforce, disabled: true,"), []),
        (acm(compliance="mustnothave"), []),
        (acm(selector="{matchLabels: {tier: gold}}"), ["gold"]),
        (acm(selector="{include: ['*'], exclude: ['g*']}"), ["plain"]),
        (acm(selector="{matchExpressions: [{key: tier, operator: Exists}]}"), ["gold"]),
        (acm(selector="{}"), []),
        (acm(metadata="namespace: plain,"), ["plain"]),
    ],
)
def test_what_an_acm_policy_enforces(team, policy, reached):
    assert sorted(caps(team(policy, *gold_and_plain(team), hard=""))) == reached


def test_the_manuals_source(team):
    [definition] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/quota-sources.md").read_text(), re.DOTALL)
    team.files = {".quota-lint.yaml": "workloads: [team.yaml]", "team.yaml": definition}
    source = ("example.com/Team a", "environments: [{namespace: a-dev, quota: {hard: {pods: 3}}}]", "")
    assert caps(team(source, hard="")) == {"a-dev": {"pods": "3"}}


def test_a_quota_that_names_no_namespace_is_made_beside_its_source(team):
    entry = "{kind: ResourceQuota, name: $.metadata.name, spec: spec}"
    team.files = {
        ".quota-lint.yaml": "workloads: [team.yaml]",
        "team.yaml": f"{{group: example.com, kind: Budget, generates: [{entry}]}}",
    }
    assert caps(team(("example.com/Budget a", "hard: {pods: 3}"), hard="")) == {"team": {"pods": "3"}}


def test_an_acm_selector_by_label_leaves_only_a_namespace_with_no_manifest_partial(team):
    team(acm(selector="{matchLabels: {tier: gold}}"), team.web(), team.web("gold"), *gold_and_plain(team), hard="")
    assert states(team) == {"gold": "full", "team": "partial"}


def test_a_namespace_whose_name_is_not_known_gets_no_quota(team):
    team(("kubeflow.org/Profile ${TEAM}", "resourceQuotaSpec: {hard: {pods: 1}}", ""), team.web(), hard="")
    assert (caps(team), NOT_COUNTED in team.notes, states(team)) == ({}, True, {"team": "partial"})


@pytest.mark.parametrize(("is_pod", "expected"), [(True, {"": {"pods": "3"}}), (False, {})])
def test_the_unnamed_namespace_gets_a_quota_only_if_pods_run_there(team, is_pod, expected):
    pods = [team.web("")] * is_pod
    assert caps(team(kyverno(), team.config_map("a", ""), *pods, hard="")) == expected


def test_a_namespace_that_only_an_unread_file_names_gets_a_quota(team):
    team.files = {"web.yaml.tpl": "apiVersion: v1\nkind: Pod\nmetadata:\n  namespace: shop"}
    assert states(team(kyverno(), hard="")) == {"shop": "partial"}


def test_a_hierarchy_with_no_parent_does_not_undo_an_anchor(team):
    quota = ("hnc.x-k8s.io/HierarchicalResourceQuota q", "hard: {pods: 0}", "top")
    anchor = ("hnc.x-k8s.io/SubnamespaceAnchor team", "{}", "top")
    assert team(quota, anchor, child("team", "''"), team.web(), hard="").rules == ["quota-exceeded"]


def blamed(team, target, condition):
    """The lines that a policy of the user's objects to."""
    policy = f"id: mine\nseverity: error\nsummary: Wrong.\n{target}\n{condition}"
    team.files |= {".quota-lint.yaml": "policies: [mine.yaml]", "mine.yaml": policy}
    return [team.line(each) for each in team.findings if each["rule"] == "mine"]


def test_a_generated_quota_does_not_have_the_annotations_of_its_source(team):
    team(team.object(*kyverno(), annotations={"owner": "ann"}), team.web(), hard="")
    assert len(blamed(team, "target: object\nmatch: {kinds: [ResourceQuota]}", ANNOTATED)) == 1


@pytest.mark.parametrize(
    ("inherited", "own", "lines"),
    [
        ("", {}, []),
        ("limitsCpu: 1", {}, ['"containerDefaultResourceLimit": {']),
        ("limitsCpu: 1", {"limitsCpu": 2}, [r'"field.cattle.io/containerDefaultResourceLimit": "{\"limitsCpu\": 2}"']),
    ],
)
def test_ranchers_limit_range_is_where_its_defaults_are_written(team, inherited, own, lines):
    defaults = project(more=f"containerDefaultResourceLimit: {{{inherited}}},")
    team(defaults, member(team, containerDefaultResourceLimit=own), hard="")
    assert blamed(team, "target: object\nmatch: {kinds: [LimitRange]}", ANNOTATED) == lines


def test_a_namespace_in_a_hierarchy_is_still_blamed_on_its_manifest(team):
    team(team.namespace(), child("team", "top"), team.web())
    assert blamed(team, "target: namespace", "assert: name != 'team'") == ['"kind": "Namespace"']
