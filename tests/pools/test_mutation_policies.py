import pytest

DEFAULTS = ("/LimitRange l", "limits: [{type: Container, default: {memory: 1Gi}, defaultRequest: {memory: 1Gi}}]")
PODS = "match: {any: [{resources: {kinds: [Pod]}}]}"
ADD_MEMORY = "{(name): '*', resources: {limits: {+(memory): 2Gi}}}"
UNEVALUATED = "may change what pods ask for, and is not evaluated"
UNEVALUATED_CONDITIONS = (
    "X(image): a",
    "<(image): a",
    "(image): 'a | >1'",
    "(image): a & b",
    "(args): [a]",
    "env: [{(name): a}]",
)


def patch(container=ADD_MEMORY, field="containers"):
    return f"patchStrategicMerge: {{spec: {{{field}: [{container}]}}}}"


def kyverno(mutate=None, rule=PODS, kind="ClusterPolicy", namespace=""):
    return (f"kyverno.io/{kind} p", f"rules: [{{name: r, {rule}, mutate: {{{mutate or patch()}}}}}]", namespace)


def assign(location, value, parameters="", fields="", group="''", kind="Pod", assign="value"):
    spec = f"""{{{fields} applyTo: [{{groups: [{group}], versions: [v1], kinds: [{kind}]}}], location: '{location}',
        parameters: {{{parameters} assign: {{{assign}: {value}}}}}}}"""
    return ("mutations.gatekeeper.sh/Assign a", spec, "")


def charge(team, *objects, **web):
    team(team.namespace(labels={"tier": "gold"}), team.web(labels={"app": "web"}, **web), *objects)
    assert team.findings == []
    return team.each("Deployment web")


@pytest.mark.parametrize(
    ("container", "expected"),
    [
        (ADD_MEMORY, {"requests.cpu": "1", "requests.memory": "2Gi", "limits.memory": "2Gi"}),
        ("{(name): '*', resources: {requests: {+(cpu): 2}}}", {"requests.cpu": "1"}),
        ("{(name): '*', resources: {+(requests): {memory: 2Gi}}}", {"requests.cpu": "1"}),
        ("{(name): 'a?p', resources: {requests: {cpu: 2}}}", {"requests.cpu": "2"}),
        ("{(name): '!app', resources: {requests: {cpu: 2}}}", {"requests.cpu": "1"}),
        ("{(name): 'db | app', resources: {requests: {cpu: 2}}}", {"requests.cpu": "2"}),
        ("{(image): '*', resources: {requests: {cpu: 2}}}", {"requests.cpu": "1"}),
        ("{(resources): {requests: {cpu: 1}}, resources: {requests: {cpu: 2}}}", {"requests.cpu": "2"}),
        ("{(resources): {requests: {cpu: 1, memory: '*'}}, resources: {requests: {cpu: 2}}}", {"requests.cpu": "1"}),
        ("{(resources): {limits: {cpu: 1}}, resources: {requests: {cpu: 2}}}", {"requests.cpu": "1"}),
        ("{name: app, args: [a], resources: {requests: {cpu: 2}}}", {"requests.cpu": "2"}),
        ("{name: app, resources: {requests: {cpu: null, memory: 1Gi}}}", {"requests.memory": "1Gi"}),
        ("{name: agent, image: agent, resources: {requests: {cpu: 2}}}", {"requests.cpu": "3"}),
        (
            "{name: a, resources: {requests: {cpu: 2}}}, {name: b, resources: {requests: {cpu: 2}}}",
            {"requests.cpu": "5"},
        ),
        ("{(name): '*', resources: {+(limits): {cpu: 2}}}", {"requests.cpu": "1", "limits.cpu": "2"}),
    ],
)
def test_kyverno_anchors(team, container, expected):
    assert charge(team, kyverno(patch(container))) == expected


@pytest.mark.parametrize(
    "items",
    ["request.object.spec.containers", "request.object.spec.[ephemeralContainers, initContainers, containers][]"],
)
def test_kyverno_foreach(team, items):
    each = patch("{(name): '{{element.name}}', resources: {limits: {cpu: '{{element.resources.requests.cpu}}'}}}")
    loop = f"foreach: [{{list: '{items}', {each}}}]"
    assert charge(team, kyverno(loop)) == {"requests.cpu": "1", "limits.cpu": "1"}


def precondition(operator, value):
    key = "\"{{ request.object.metadata.labels.app || '' }}\""
    return f"{PODS}, preconditions: {{all: [{{key: {key}, operator: {operator}, value: {value}}}]}}"


@pytest.mark.parametrize(
    ("rule", "applies"),
    [
        ("match: {resources: {kinds: [v1/Pod], namespaces: ['te*']}}", True),
        ("match: {resources: {kinds: [Pod], names: ['web-*']}}", True),
        ("match: {resources: {kinds: [Pod], namespaces: [other, team]}}", True),
        ("match: {any: [{resources: {namespaces: [other]}}, {resources: {kinds: [Pod]}}]}", True),
        ("match: {resources: {kinds: [Pod], selector: {matchLabels: {app: 'w*'}}}}", True),
        ("match: {resources: {kinds: [Pod], namespaceSelector: {matchLabels: {tier: gold}}}}", True),
        ("match: {resources: {kinds: [Pod], namespaceSelector: {matchLabels: {tier: tin}}}}", False),
        ("match: {all: [{resources: {kinds: [Pod]}}, {resources: {namespaces: [other]}}]}", False),
        ("match: {resources: {kinds: [Pod], operations: [UPDATE]}}", False),
        ("match: {resources: {kinds: [Service]}, roles: [admin]}", False),
        (f"{PODS}, exclude: {{any: [{{resources: {{namespaces: [team]}}}}]}}", False),
        (precondition("Equals", "web"), True),
        (precondition("NotEquals", "''"), True),
        (precondition("AnyNotIn", "[web, api]"), False),
    ],
)
def test_what_a_kyverno_rule_matches(team, rule, applies):
    assert ("limits.memory" in charge(team, kyverno(rule=rule))) is applies


@pytest.mark.parametrize(("namespace", "applies"), [("team", True), ("other", False)])
def test_a_policy_reaches_only_its_own_namespace(team, namespace, applies):
    assert ("limits.memory" in charge(team, kyverno(kind="Policy", namespace=namespace))) is applies


def test_a_rule_beats_a_limit_range_only_if_it_reaches_the_template(team):
    by_label = "match: {resources: {kinds: [Pod], selector: {matchLabels: {app: web}}}}"
    on_template = f"patchStrategicMerge: {{spec: {{template: {{spec: {{containers: [{ADD_MEMORY}]}}}}}}}}"
    policies = kyverno(), kyverno(on_template, "match: {resources: {kinds: [Deployment]}}"), kyverno(rule=by_label)
    assert [charge(team, each, DEFAULTS)["limits.memory"] for each in policies] == ["2Gi", "2Gi", "1Gi"]


@pytest.mark.parametrize(
    "second",
    [
        "match: {resources: {kinds: [Pod, Service]}}",
        "match: {resources: {kinds: [Namespace]}}, generate: {kind: Secret}",
        f"{PODS}, mutate: {{patchesJson6902: '[{{op: remove, path: /spec/hostname}}]'}}",
        f"{PODS}, mutate: {{foreach: [{{list: a, patchesJson6902: '[{{op: remove, path: /spec/hostname}}]'}}]}}",
    ],
)
def test_one_rule_that_kyverno_cannot_copy_to_controllers_stops_all(team, second):
    title, rules, namespace = kyverno()
    policy = (title, rules.replace("[", f"[{{name: second, {second}}}, ", 1), namespace)
    assert charge(team, policy, DEFAULTS)["limits.memory"] == "1Gi"


@pytest.mark.parametrize(("controllers", "memory"), [("none", "1Gi"), ("Job", "1Gi"), ("Job,Deployment", "2Gi")])
def test_a_policy_may_name_the_controllers_that_it_is_copied_to(team, controllers, memory):
    policy = team.object(*kyverno(), annotations={"pod-policies.kyverno.io/autogen-controllers": controllers})
    assert charge(team, policy, DEFAULTS)["limits.memory"] == memory


@pytest.mark.parametrize("policy", [kyverno(), assign("spec.containers[name: *].resources.limits.memory", "2Gi")])
def test_a_bare_pod_meets_a_policy_once_after_the_limit_ranges(team, policy):
    team(("/Pod p", "containers: [{name: app, resources: {requests: {memory: 1Gi}}}]"), policy)
    assert (team.each("Pod p")["limits.memory"], team.findings) == ("2Gi", [])


def test_a_value_that_kyverno_removes_is_no_longer_declared(team):
    policy = kyverno(patch("{name: app, resources: {requests: {cpu: null}}}"))
    assert team(team.web(), policy, hard="requests.cpu: 9").rules == ["undeclared-quota-key"]


def test_a_container_with_no_resources_that_kyverno_adds_is_held_to_the_quota(team):
    policy = kyverno(patch("{name: agent, image: agent}"))
    assert team(team.web(), policy, hard="requests.cpu: 9").rules == ["undeclared-quota-key"]


def test_a_policy_cannot_change_its_own_namespace(team):
    annotate = "patchStrategicMerge: {metadata: {annotations: {linkerd.io/inject: enabled}}}"
    policy = kyverno(annotate, "match: {resources: {kinds: [Namespace]}}", "Policy", "team")
    assert team(team.web(), policy, hard="requests.cpu: 9").findings == []


@pytest.mark.parametrize(("target", "is_told"), [("Deployment", True), ("Secret", False)])
def test_a_rule_changes_its_targets_anywhere_and_not_what_it_matches(team, target, is_told):
    for match in ("kinds: [Pod]", "kinds: [Pod], namespaces: [other]"):
        team(team.web(), kyverno(f"targets: [{{kind: {target}}}], {patch()}", f"match: {{resources: {{{match}}}}}"))
        assert (team.each("Deployment web"), UNEVALUATED in team.notes) == ({"requests.cpu": "1"}, is_told)


@pytest.mark.parametrize(("mode", "is_told"), [("'Off'", False), ("Initial", True)])
def test_a_generated_autoscaler_matters_unless_it_is_off(team, mode, is_told):
    generate = f"generate: {{kind: VerticalPodAutoscaler, data: {{spec: {{updatePolicy: {{updateMode: {mode}}}}}}}}}"
    policy = (
        "kyverno.io/ClusterPolicy p",
        f"rules: [{{name: r, match: {{resources: {{kinds: [Deployment]}}}}, {generate}}}]",
        "",
    )
    assert (UNEVALUATED in team(team.web(), policy).notes) is is_told


def test_kyverno_is_called_again_for_a_later_sidecar_and_gatekeeper_is_not(team):
    web = team.web(annotations={"linkerd.io/inject": "enabled"})
    gatekeeper = assign("spec.containers[name: *].resources.limits.memory", "2Gi")
    native = kyverno(f"patchStrategicMerge: {{spec: {{containers: [{ADD_MEMORY}], initContainers: [{ADD_MEMORY}]}}}}")
    assert team(web, native, hard="limits.memory: 99Gi").rules == []
    assert team(web, gatekeeper, hard="limits.memory: 99Gi").rules == ["undeclared-quota-key"]


@pytest.mark.parametrize("kind", ["Pod", "Namespace"])
def test_an_annotation_from_a_policy_brings_its_sidecar(team, kind):
    annotate = "patchStrategicMerge: {metadata: {annotations: {+(linkerd.io/inject): enabled}}}"
    assignment = f"""{{match: {{kinds: [{{kinds: [{kind}]}}]}}, location: 'metadata.annotations."linkerd.io/inject"',
        parameters: {{assign: {{value: enabled}}}}}}"""
    rule = kyverno(annotate, f"match: {{resources: {{kinds: [{kind}]}}}}")
    for policy in (rule, ("mutations.gatekeeper.sh/AssignMetadata a", assignment, "")):
        assert team(team.web(), policy, hard="requests.cpu: 9").rules == ["undeclared-quota-key"]


@pytest.mark.parametrize(
    "policy",
    [
        kyverno("patchesJson6902: '[{op: add, path: /spec/containers/0/resources, value: {}}]'"),
        kyverno(patch("{(name): '*', resources: {limits: {memory: '{{ settings.data.memory }}'}}}")),
        kyverno("foreach: [{list: request.object.spec.containers, " * 3 + patch() + "}]" * 3),
        kyverno(patch("{resources: {limits: {memory: 1Gi}}}")),
        *(
            kyverno(patch(f"{{(name): '*', {condition}, resources: {{limits: {{memory: 1Gi}}}}}}"))
            for condition in UNEVALUATED_CONDITIONS
        ),
        assign("spec.containers[name: *].resources.limits.memory", "1Gi", assign="fromMetadata"),
        kyverno(rule="match: {resources: {kinds: [Pod]}, roles: [admin]}"),
        kyverno(rule="match: {resources: {kinds: [Pod], namespaceSelector: {matchLabels: {tier: gold}}}}"),
        kyverno("patchStrategicMerge: {spec: {replicas: 3}}", "match: {resources: {kinds: [Deployment]}}"),
        kyverno("patchStrategicMerge: {spec: {runtimeClassName: kata}}"),
        kyverno("patchStrategicMerge: {spec: {resources: {limits: {memory: 1Gi}}}}"),
        kyverno(f"targets: [{{kind: Deployment}}], {patch()}", "match: {resources: {kinds: [ConfigMap]}}"),
        kyverno("", "match: {resources: {kinds: [Deployment]}}, generate: {kind: VerticalPodAutoscaler}"),
    ],
)
def test_what_cannot_be_evaluated_is_told_and_softens_an_error(team, policy):
    team(team.web(), policy, hard="limits.memory: 9Gi")
    assert UNEVALUATED in team.notes
    assert [each["severity"] for each in team.findings if each["rule"] == "undeclared-quota-key"] == ["warning"]


@pytest.mark.parametrize(("fields", "cpu"), [("", "2"), ("restartPolicy: Always,", "3")])
def test_a_policy_may_add_an_init_container_or_a_sidecar(team, fields, cpu):
    added = patch(f"{{name: agent, {fields} resources: {{requests: {{cpu: 2}}}}}}", "initContainers")
    assert charge(team, kyverno(added)) == {"requests.cpu": cpu}


@pytest.mark.parametrize(
    ("change", "classes", "pods"),
    [
        ("priorityClassName: high", "", "1"),
        ("+(priorityClassName): high", "", "1"),
        ("+(priorityClassName): high", "low", "0"),
    ],
)
def test_a_policy_may_move_a_pod_into_a_quotas_scope(team, change, classes, pods):
    term = "{scopeName: PriorityClass, operator: In, values: [high]}"
    quota = ("/ResourceQuota high", f"{{hard: {{pods: 9}}, scopeSelector: {{matchExpressions: [{term}]}}}}")
    default = [
        team.object(f"scheduling.k8s.io/PriorityClass {name}", namespace="") | {"globalDefault": True}
        for name in classes.split()
    ]
    rule = "match: {resources: {kinds: [Pod], names: ['*']}}"
    [budget] = team(
        team.web(), quota, *default, kyverno(f"patchStrategicMerge: {{spec: {{{change}}}}}", rule), hard=""
    ).budgets
    assert budget["keys"]["pods"]["steady"] == pods


def test_a_policy_reaches_the_template_of_a_cron_job(team):
    job = ("batch/CronJob nightly", "jobTemplate: {spec: {template: {spec: {containers: [{name: app}]}}}}")
    location = "spec.jobTemplate.spec.template.spec.containers[name: *].resources.limits.memory"
    for policy in (kyverno(), assign(location, "2Gi", group="batch", kind="CronJob")):
        assert team(job, policy, DEFAULTS).each("CronJob nightly")["limits.memory"] == "2Gi"


def test_a_policy_on_a_template_sees_what_an_earlier_one_set(team):
    first = assign(
        "spec.template.spec.containers[name: *].resources.limits.memory", "3Gi", group="apps", kind="Deployment"
    )
    change = f"patchStrategicMerge: {{spec: {{template: {{spec: {{containers: [{ADD_MEMORY}]}}}}}}}}"
    assert charge(team, first, kyverno(change, "match: {resources: {kinds: [Deployment]}}"))["limits.memory"] == "3Gi"


def test_a_list_that_a_pod_lacks_may_be_added_whole(team):
    added = patch("{name: setup, resources: {requests: {cpu: 2}}}", "+(initContainers)")
    assert charge(team, kyverno(added)) == {"requests.cpu": "2"}


def test_a_bare_pod_is_matched_by_its_own_name(team):
    team(("/Pod p", "containers: [{name: app}]"), kyverno(rule="match: {resources: {kinds: [Pod], names: [p]}}"))
    assert team.each("Pod p")["limits.memory"] == "2Gi"


@pytest.mark.parametrize(("condition", "is_told"), [("", True), ("(paused): true,", False)])
def test_a_change_to_a_custom_resource_is_not_evaluated(team, condition, is_told):
    rollout = team.web() | {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}
    change = f"patchStrategicMerge: {{spec: {{{condition} template: {{spec: {{containers: [{ADD_MEMORY}]}}}}}}}}"
    team(rollout, kyverno(change, "match: {resources: {kinds: [Rollout]}}"))
    assert (UNEVALUATED in team.notes, team.each("Rollout web")) == (is_told, {"requests.cpu": "1"})


@pytest.mark.parametrize(
    ("path", "group", "kind", "memory"),
    [("spec", "''", "Pod", "2Gi"), ("spec.template.spec", "apps", "Deployment", "1Gi")],
)
def test_between_webhooks_a_limit_stands_in_for_a_request_only_in_a_pod(team, path, group, kind, memory):
    limit = assign(f"{path}.containers[name: *].resources.limits.memory", "2Gi", group=group, kind=kind)
    request = patch("{(name): '*', resources: {requests: {+(memory): 1Gi}}}")
    rule = PODS if kind == "Deployment" else "match: {resources: {kinds: [Pod], names: ['*']}}"
    assert charge(team, limit, kyverno(request, rule))["requests.memory"] == memory


@pytest.mark.parametrize(
    "change",
    [
        patch("{name: '{{element.name}}', image: '{{ regex_replace_all(element.image) }}'}"),
        patch("{name: app, imagePullPolicy: Always}, 1"),
        patch("{name: data, image: {reference: a}}", "volumes"),
        "patchStrategicMerge: {spec: {containers: null}}",
    ],
)
def test_a_rule_that_touches_no_resources_is_never_evaluated(team, change):
    assert charge(team, kyverno(f"foreach: [{{list: 'items(x)', {change}}}]")) == {"requests.cpu": "1"}
    assert charge(team, kyverno(change, "match: {resources: {kinds: [Pod]}, roles: [admin]}")) == {"requests.cpu": "1"}


@pytest.mark.parametrize(("setting", "is_told"), [("admission: false", False), ("applyRules: One", True)])
def test_a_policys_settings_may_hold_a_rule_back(team, setting, is_told):
    title, rules, namespace = kyverno()
    team(team.web(), (title, f"{setting}\n{rules.replace('[', '[{name: first}, ', 1)}", namespace))
    assert (team.each("Deployment web"), UNEVALUATED in team.notes) == ({"requests.cpu": "1"}, is_told)


def test_a_policy_exception_leaves_a_rule_undecided(team):
    exception = ("kyverno.io/PolicyException e", f"{{exceptions: [{{policyName: p, ruleNames: [r]}}], {PODS}}}")
    assert "PolicyException e applies only if" in team(team.web(), kyverno(), exception).notes


def test_a_broken_rule_is_reported_on_its_line(team):
    [finding] = team(team.web(), kyverno(rule="match: {resources: {kinds: Pod}}")).findings
    assert (finding["rule"], team.line(finding)) == ("unreadable-input", '"kinds": "Pod"')


@pytest.mark.parametrize(
    "policy",
    [
        ("kyverno.io/ClusterPolicy p", "rules: [{name: r, mutate: [a]}]", ""),
        assign("spec.containers[app].resources", "{}"),
        ("mutations.gatekeeper.sh/Assign a", "{applyTo: [{groups: [''], kinds: [Pod]}], location: [a]}", ""),
    ],
)
def test_a_policy_that_cannot_be_read_is_reported(team, policy):
    assert team(team.web(), policy).rules == ["unreadable-input"]


CPU = "spec.containers[name: *].resources.requests.cpu"
IF_ABSENT = f"pathTests: [{{subPath: '{CPU}', condition: MustNotExist}}],"
AGENT = "spec.containers[name: agent]"


@pytest.mark.parametrize(
    ("mutator", "cpu"),
    [
        (assign(CPU, "2"), "2"),
        (assign(CPU, "2", IF_ABSENT), "1"),
        (assign("spec.containers[name:app].resources", "{requests: {cpu: 3}}"), "3"),
        (assign(AGENT, "{name: agent, resources: {requests: {cpu: 3}}}"), "4"),
        (
            assign(
                f"{AGENT}.resources.requests.cpu", "3", f"pathTests: [{{subPath: '{AGENT}', condition: MustExist}}],"
            ),
            "1",
        ),
        (assign(CPU.replace("spec", "spec.template.spec"), "2", group="apps", kind="Deployment"), "2"),
        (assign(CPU, "2", kind="Service"), "1"),
        (assign(CPU, "2", group="example.com"), "1"),
        (assign(CPU, "2", group="apps], kinds: [Deployment]}, {groups: [''"), "2"),
        (assign("spec.initContainers[name: a].resources.requests.cpu", "3"), "3"),
        (assign("spec.initContainers[name: *].resources.requests.cpu", "3"), "1"),
        (assign("spec.containers.resources", "{requests: {cpu: 3}}"), "1"),
        (assign(CPU, "2", fields="match: {kinds: [{kinds: [Service]}, {apiGroups: ['*'], kinds: [Pod]}]},"), "2"),
        (assign(CPU, "2", fields="match: {kinds: [{kinds: [Service]}]},"), "1"),
        (assign(CPU, "2", fields="match: {kinds: [{apiGroups: [apps]}]},"), "1"),
        (assign(CPU, "2", fields="match: {scope: Namespaced},"), "2"),
        (assign(CPU, "2", fields="match: {scope: Cluster},"), "1"),
        (assign(CPU, "2", fields="match: {source: Generated},"), "1"),
        (assign(CPU, "2", fields="match: {name: 'api-*'},"), "1"),
        (assign(CPU, "2", fields="match: {namespaces: ['other-*']},"), "1"),
        (assign(CPU, "2", fields="match: {namespaceSelector: {matchLabels: {tier: tin}}},"), "1"),
        (assign(CPU, "2", fields="match: {namespaces: [other, team]},"), "2"),
        (assign(CPU, "2", fields="match: {namespaces: [other, 'te*']},"), "2"),
        (assign(CPU, "2", fields="match: {namespaces: [other]},"), "1"),
        (assign(CPU, "2", fields="match: {excludedNamespaces: ['te*']},"), "1"),
        (assign(CPU, "2", fields="match: {namespaceSelector: {matchLabels: {tier: gold}}},"), "2"),
        (assign(CPU, "2", fields="match: {labelSelector: {matchLabels: {app: api}}},"), "1"),
    ],
)
def test_gatekeeper_assign(team, mutator, cpu):
    assert charge(team, mutator) == {"requests.cpu": cpu}


def test_gatekeeper_leaves_a_namespace_that_is_exempt(team):
    team(team.namespace(labels={"admission.gatekeeper.sh/ignore": "yes"}), team.web(), assign(CPU, "2"))
    assert team.each("Deployment web") == {"requests.cpu": "1"}


@pytest.mark.parametrize(
    ("match", "own", "rules"),
    [
        ("", {}, ["undeclared-quota-key"]),
        ("", {"linkerd.io/inject": "disabled"}, []),
        ("scope: Cluster", {}, ["undeclared-quota-key"]),
        ("kinds: [{kinds: [Namespace]}], scope: Namespaced", {}, []),
        ("kinds: [{kinds: [Deployment]}]", {}, []),
    ],
)
def test_where_gatekeeper_adds_an_annotation(team, match, own, rules):
    spec = f"""{{match: {{{match}}}, location: 'metadata.annotations."linkerd.io/inject"',
        parameters: {{assign: {{value: enabled}}}}}}"""
    team(team.web(annotations=own), ("mutations.gatekeeper.sh/AssignMetadata a", spec, ""), hard="requests.cpu: 9")
    assert (team.rules, UNEVALUATED in team.notes) == (rules, False)


def test_an_annotation_on_a_custom_resource_is_nothing_to_its_pods(team):
    spec = """{match: {kinds: [{kinds: [Rollout]}]}, location: 'metadata.annotations."linkerd.io/inject"',
        parameters: {assign: {value: enabled}}}"""
    rollout = team.web() | {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}
    assert team(rollout, ("mutations.gatekeeper.sh/AssignMetadata a", spec, "")).findings == []


def test_a_value_that_a_policy_sets_names_the_policy(team):
    [finding] = team(team.web(), assign("spec.containers[name: *].resources.limits.cpu", "500m")).findings
    assert "above its limit of 500m (from Assign a)" in finding["message"]


@pytest.mark.parametrize(
    "policy",
    [
        kyverno("patchStrategicMerge: {spec: {runtimeClassName: kata}}"),
        assign("spec.containers[app].resources", "{}"),
        ("kyverno.io/ClusterPolicy p", "rules: [{name: r, mutate: [a]}]", ""),
    ],
)
def test_a_policy_that_is_not_evaluated_hides_no_object(team, policy):
    assert "Not read" not in team(policy, team.web()).run("size").out


def test_a_path_test_that_fails_leaves_the_value_undeclared(team):
    limit = "spec.containers[name: *].resources.limits.cpu"
    mutator = assign(limit, "2", f"pathTests: [{{subPath: '{limit}', condition: MustExist}}],")
    assert team(team.web(), mutator, hard="limits.cpu: 9").rules == ["undeclared-quota-key"]


@pytest.mark.parametrize("location", ["initContainers[name: *].resources", "names[name: *].resources"])
def test_a_location_that_picks_no_item_changes_nothing_in_a_custom_resource(team, location):
    rollout = team.web(pod="names: [a],") | {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}
    mutator = assign(f"spec.template.spec.{location}", "{}", group="argoproj.io", kind="Rollout")
    assert team(rollout, mutator).findings == []
