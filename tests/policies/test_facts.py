"""What each target sees, how expressions and schemas treat it, and which line is blamed."""

import json

import pytest

from gardens import garden, shoot
from manifests import claim_spec, container, documents, limit_range, manifest, quota, template, workload
from quota_lint.checks.declarative.expressions import Expression

APP = """
    apiVersion: v1
    kind: Namespace
    metadata: {name: shop, labels: {tier: tenant}}
    ---
    apiVersion: v1
    kind: ResourceQuota
    metadata: {name: team, namespace: shop}
    spec:
      hard:
        cpu: "10"
        requests.memory: 16Gi
    ---
    apiVersion: v1
    kind: LimitRange
    metadata: {name: defaults, namespace: shop}
    spec:
      limits:
        - type: Container
          default: {memory: 1Gi}
    ---
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db, namespace: shop, labels: {app: db}}
    spec:
      replicas: 3
      template:
        spec:
          containers:
            - name: helper
              image: helper:latest
              resources:
                requests: {cpu: 100m}
            - name: db
              image: ghcr.io/acme/db:1
              resources:
                requests: {cpu: 200m, memory: 2Gi}
                limits: {memory: 4Gi}
      volumeClaimTemplates:
        - metadata: {name: data}
          spec:
            storageClassName: fast
            resources:
              requests: {storage: 50Gi}
"""
THREE_CLUSTERS = {"base/kustomization.yaml": "resources: [app.yaml]", "base/app.yaml": APP} | {
    f"{name}/kustomization.yaml": "resources: [../base]" for name in "abc"
}
SET = "match: {kinds: [StatefulSet]}\n"


def asserting(target, expression, more=""):
    return f"target: {target}\n{SET if target == 'object' else ''}assert: {json.dumps(expression)}\n{more}"


@pytest.mark.parametrize(
    ("target", "truth"),
    [
        ("pod", "requests.cpu == 0.1 + 0.2"),
        ("pod", "requests.cpu == '300m' and requests.cpu in [1, '0.3']"),
        ("pod", "'2Gi' < requests.memory <= '3072Mi'"),
        ("pod", "'10' > '9' and '1' > '999m' and '1Gi' != '1024Mi' and '1Gi' | quantity == '1024Mi'"),
        ("pod", "limits.memory - requests.memory == '1Gi' * 2 and -requests.cpu < 0"),
        ("pod", "requests['nvidia.com/gpu'] == 0 and requests['nvidia.com/gpu'] is not defined"),
        ("pod", "limits.cpu is undefined and 'cpu' not in limits and limits.cpu | default(7) == 7"),
        ("pod", "footprint['requests.storage'] * counts.ceiling == '150Gi'"),
        ("pod", "hard['requests.cpu'] == 10 and budgets[0].steady.cpu == '900m'"),
        ("pod", "spec.containers | sum(attribute='resources.limits.memory') == '5Gi'"),
        ("pod", "spec.containers | selectattr('resources.requests.cpu', 'gt', '150m') | length == 1"),
        ("pod", "spec.containers | map(attribute='name') | sort | join('+') == 'db+helper'"),
        ("pod", "spec.containers[-1].name ~ '-' ~ requests.memory == 'db-3Gi'"),
        ("pod", "metadata.labels.team is not defined and object.metadata.labels.app == 'db'"),
        ("pod", "0.3 == requests.cpu and requests.cpu * 0 == 0 and not (1 < 2 < 2) and 1 < 2 < 3"),
        ("pod", "not requests['hugepages-2Mi'] and requests.cpu != 'lots' and true != 'true'"),
        ("pod", "'cpu' in hard and 'cpu' is not matching('requests.cpu') and name != '('"),
        ("pod", "spec.containers[2] is undefined and spec.containers[-3] is undefined and limits[0.5] is undefined"),
        ("pod", "object.spec.replicas[0] is undefined and object.spec.volumeClaimTemplates.name is undefined"),
        ("pod", "(budgets | select | first).name == (budgets | list)[0].name and (limits | default(0)).memory > 0"),
        ("pod", "(spec.containers | map(attribute='name') | map('list') | first)[0] == 'h'"),
        ("pod", "budgets | sum(attribute='hard.requests.cpu') == 10 and ('10' > '9') ~ '!' == 'true!'"),
        ("pod", "object.spec.volumeClaimTemplates | selectattr('spec.storageClassName.x', 'defined') | list == []"),
        ("pod", "[spec] | selectattr('containers.name', 'defined') | list == [] and 1 | percent(0) == 'over 100%'"),
        (
            "pod",
            "(limits | map('list') | first)[0] == 'm' and [object.spec] | selectattr('replicas.a', 'defined') == []",
        ),
        ("container", "requests['nvidia.com/gpu'] == 0 and role is matching('containe.')"),
        ("container", "role == 'container' and limits.memory >= '1Gi' and kind == 'StatefulSet'"),
        ("container", "image is matching('.*:.*') and image is not matching('helper')"),
        ("claim", "storage == '50Gi' and storage_class == 'fast' and counts.steady == 3"),
        ("object", "spec.template.spec.containers[0].resources.limits.memory == '1Gi'"),
        ("object", "spec.template.spec.containers[1].resources.requests.cpu is string and spec[()] is undefined"),
        ("object", "workloads[0].footprint['requests.cpu'] == 0.3 and budgets[0].name == 'team'"),
        ("namespace", "quotas == ['team'] and limit_ranges == ['defaults'] and 'StatefulSet' in kinds"),
        ("namespace", "workloads | max(attribute='counts.peak') == 3 and metadata.labels.tier == 'tenant'"),
        ("cap", "ceiling == hard * (0.09 if key == 'cpu' else 9 / 16)"),
        ("storage-class", "name == 'fast'"),
    ],
)
def test_truth_passes_and_its_negation_fails(mine, target, truth):
    assert mine(asserting(target, truth), APP) == []
    failures = mine(asserting(target, f"not ({truth})"), APP)
    assert failures
    assert all("It is wrong" in each["message"] for each in failures)


@pytest.mark.parametrize(
    ("target", "expression", "path", "bound", "lines"),
    [
        ("object", "spec.replicas <= 2", "spec.replicas", 2, [25]),
        ("pod", "requests.cpu <= '250m'", "requests.cpu", "250m", [36]),
        ("pod", "counts.ceiling <= 2", "counts.ceiling", 2, [25]),
        ("container", "limits.memory <= '512Mi'", "resources.limits.memory", "512Mi", [19, 37]),
        ("claim", "storage <= '10Gi'", "spec.resources.requests.storage", "10Gi", [43]),
        ("namespace", "hard['requests.cpu'] <= 5", "hard/requests.cpu", 5, [10]),
        ("cap", "hard <= '1Gi'", "hard", "1Gi", [11]),
    ],
)
def test_assert_and_schema_blame_the_field(mine, target, expression, path, bound, lines):
    schema = {"quantityMaximum": bound}
    for key in reversed(path.split("/" if "/" in path else ".")):
        schema = {"properties": {key: schema}}
    for rule in (asserting(target, expression), f"target: {target}\nschema: {json.dumps(schema)}"):
        assert [each["line"] for each in mine(rule, APP)] == lines


@pytest.mark.parametrize("test", ["assert: requests.cpu > 1", "schema: {required: [requests], maxProperties: 0}"])
def test_at_chooses_the_field(mine, test):
    assert [each["line"] for each in mine(f"target: pod\n{test}\nat: spec.containers[1].image", APP)] == [34]


@pytest.mark.parametrize(
    ("expression", "line"),
    [
        ("footprint['requests.cpu'] < 0.1", 36),
        ("spec.containers[1] is undefined", 33),
        ("spec.containers[2] is defined", 28),
        ("object.spec is undefined", 24),
        ("counts is undefined", 25),
        ("hard.cpu < 1", 10),
        ("budgets[0] is undefined", 6),
        ("object.spec.replicas[0] is defined", 25),
        ("object.spec.replicas.most is defined", 25),
        ("object.spec.volumeClaimTemplates.name is defined", 38),
        ("parameters.most > counts.steady", 25),
    ],
)
def test_a_path_is_blamed_as_far_as_it_leads(mine, expression, line):
    assert [each["line"] for each in mine(asserting("pod", expression, "parameters: {most: 1}"), APP)] == [line]


@pytest.mark.parametrize(
    ("schema", "line", "reason"),
    [
        ("{image: {pattern: '^ghcr'}}", 30, "image is `helper:latest`, which does not match ^ghcr"),
        ("{name: {enum: {$parameter: names}}}", 29, "name is `helper`, but must be one of: db"),
        (
            "{requests: {properties: {cpu: {quantityMinimum: 0.2}}}}",
            32,
            "requests.cpu is 100m, below the minimum of 0.2",
        ),
        ("{image: {maxLength: 15}}", 34, "image breaks `maxLength: 15`"),
        ("{limits: {patternProperties: {'^mem': {const: 1Gi}}}}", 37, "limits.memory is `4Gi`, but must be `1Gi`"),
    ],
)
def test_schema_says_what_is_wrong(mine, schema, line, reason):
    [found] = mine(f"target: container\nparameters: {{names: [db]}}\nschema: {{properties: {schema}}}", APP)
    assert found["line"] == line
    assert reason in found["message"]


@pytest.mark.parametrize(
    ("match", "selected"),
    [
        ("kinds: [StatefulSet.apps]", True),
        ("kinds: [Deployment]", False),
        ("namespaces: ['sh*']", True),
        ("namespaces: [ci, shop]", True),
        ("namespaces: [ci]", False),
        ("labels: app in (db, web)", True),
        ("labels: '!app'", False),
        ("namespace-labels: tier=tenant", True),
        ("namespace-labels: tier=platform", False),
    ],
)
def test_match(mine, match, selected):
    assert bool(mine(f"target: pod\nassert: 'false'\nmatch:\n  {match}", APP)) == selected


def test_config_sets_parameters_and_severity_by_path(mine):
    rule = asserting("pod", "requests.cpu <= parameters.cpu", "parameters: {cpu: 1}\nenabled: false")
    lowered = "parameters: {mine: {cpu: 100m}}\n"
    assert mine(rule, APP, "rules: {mine: on}") == mine(rule, APP, lowered) == []
    [found] = mine(rule, APP, lowered + "overrides: [{paths: [app.yaml], rules: {mine: error}}]")
    assert found["severity"] == "error"


def test_message_shows_quantities_as_people_write_them(mine):
    message = "message: '{{ value }} of {{ hard * 0.9 }} is {{ ceiling | percent(hard) }}{{ \"!\" if false }}'"
    [found] = mine(asserting("cap", "ceiling <= hard / 2", message), APP)
    assert found["message"].startswith("9Gi of 14.4Gi is 57%.")


def test_a_ceiling_with_no_bound_is_over_any_cap(mine):
    pool = """
        apiVersion: actions.github.com/v1alpha1
        kind: AutoscalingRunnerSet
        metadata: {name: builds, namespace: shop}
        spec: {template: {spec: {containers: [{name: runner, resources: {requests: {cpu: 1}}}]}}}
    """
    rule = asserting("cap", "ceiling * 0.5 <= hard", "when: key == 'cpu'\nmessage: it is {{ ceiling }}")
    [found] = mine(rule, {"app.yaml": APP, "pool.yaml": pool})
    assert found["message"].startswith("it is unbounded")
    files = {"app.yaml": APP, "pool.yaml": pool}
    assert mine(asserting("cap", "steady <= hard"), files) == []
    [found] = mine(asserting("pod", "counts.ceiling < 999", "message: '{{ value }}'"), files)
    assert (found["path"], found["message"]) == ("pool.yaml", "unbounded.")
    [found] = mine(asserting("cap", "ceiling - ceiling == 0", "when: key == 'cpu'"), files)
    assert "no answer for an unbounded amount" in found["message"]


def test_clusters_that_share_an_object_are_judged_by_their_own_facts(mine):
    [found] = mine(asserting("object", "spec.replicas < 3 or cluster == 'a'"), THREE_CLUSTERS)
    assert found["clusters"] == ["b", "c"]


def test_what_has_passed_is_not_evaluated_again(mine, monkeypatch):
    seen, evaluate = [], Expression.evaluate
    monkeypatch.setattr(Expression, "evaluate", lambda it, facts: seen.append(it.origin.path) or evaluate(it, facts))
    assert mine(asserting("container", "limits.memory <= '8Gi'"), THREE_CLUSTERS) == []
    assert seen.count("mine.yaml") == 2


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("spec.minReadySeconds < 5", "`minReadySeconds` is not set"),
        ("spec.minReadySeconds != 5", "`minReadySeconds` is not set"),
        ("spec.paused is string", "`paused` is not set"),
        ("spec.volumeClaimTemplates > 1", "finds a list"),
        ("(spec.replicas is defined) > 0", "finds true"),
        ("not spec.paused", "`paused` is not set"),
        ("spec.__class__", "`__class__` is not set"),
        ("name > 3", "`db` is not a quantity"),
        ("name * 1000000000", "`db` is not a quantity"),
        ("spec.template * 2", "finds a map"),
        ("spec.replicas / 0", "divides by zero"),
        ("spec.replicas | length", "wrong type"),
        ("name is matching(name ~ '(')", "not a valid RE2 pattern"),
    ],
)
def test_a_rule_that_cannot_be_evaluated_says_so(mine, expression, said):
    [found] = mine(asserting("object", expression), APP)
    assert (found["severity"], found["path"], found["line"]) == ("warning", "app.yaml", 22)
    assert "cannot be evaluated on StatefulSet db" in found["message"]
    assert said in found["message"]
    assert [(each["path"], each["line"]) for each in found["related"]] == [("mine.yaml", 6)]


@pytest.mark.parametrize(
    "rule",
    [
        asserting("pod", "requests.cpu < 8"),
        asserting("pod", "footprint['requests.cpu'] != 8"),
        asserting("object", "spec.template.spec.containers[0].resources.requests.cpu < 8"),
        "target: container\nschema: {properties: {requests: {properties: {cpu: {quantityMaximum: 8}}}}}",
    ],
)
def test_a_value_kept_outside_git_is_a_note(mine, rule):
    [found] = mine(rule, APP.replace("cpu: 100m", "cpu: '${CPU}'"))
    assert found["severity"] == "note"
    assert "cannot be evaluated" in found["message"]


@pytest.mark.parametrize(
    "rule",
    [
        "assert: 'false'\nmessage: '{{ object }} {{ metadata }} {{ object.data | list }}'",
        "assert: 'false'\nmessage: '{{ object.stringData.key }} {{ [object] | join }} {{ object ~ 1 }}'",
        "assert: 'false'\nmessage: '{{ object.stringData.key | upper }}'",
        "assert: 'false'\nmessage: '{{ [object] | map(attribute=\"data.key\") | join }}'",
        "assert: object.stringData.key > 1",
        "assert: object.stringData.key is matching('h.*')",
        "schema: {properties: {object: {properties: {data: {additionalProperties: {pattern: x}}}}}}",
        "schema: {properties: {object: {const: 1}}}\nmessage: '{{ value }} {{ reason }}'",
    ],
)
def test_no_rule_shows_a_secret(cli, policy, rule):
    secret = """
        apiVersion: v1
        kind: Secret
        metadata:
          name: login
          annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}
        data: {key: hunter2}
        stringData: {key: hunter2}
    """
    ran = cli(files=policy(f"target: object\n{rule}") | {"secret.yaml": secret})
    assert "[mine]" in ran.out
    assert "hunter2" not in (ran.out + ran.err).lower()


def pod(*containers, **spec):
    return workload(pod=template(*containers, **spec))


def claim(**fields):
    return manifest("v1", "PersistentVolumeClaim", "data", spec=claim_spec(**fields))


SECRET = manifest("v1", "Secret", "login", data={"key": "eA=="})
WITH_INIT = pod(container(), initContainers=[container("setup")])
TIGHT, LOOSE = quota({"cpu": 2}, "a"), quota({"requests.cpu": 5, "example.com/gpu": 1}, "b")


@pytest.mark.parametrize(
    ("target", "objects", "expression", "value"),
    [
        ("pod", [WITH_INIT], "(spec.initContainers[0].name, spec.containers | length)", "setup, 1"),
        (
            "pod",
            [workload()],
            "(spec.initContainers, spec.containers[0].resources.limits) | select('defined') | length",
            "0",
        ),
        ("container", [pod(container()), limit_range(defaultRequest={"cpu": 2})], "spec.resources.requests.cpu", "2"),
        ("namespace", [TIGHT, LOOSE], "hard", "requests.cpu=2"),
        ("namespace", [claim()], "workloads | sum('footprint.requests.storage')", "1Gi"),
        ("pod", [workload()], "requests.memory", "0"),
        ("pod", [workload()], "budgets | length", "0"),
        ("namespace", [SECRET], "kinds", "Secret"),
        ("object", [SECRET], "(data | list, metadata.annotations is defined)", "key, false"),
        ("cap", [LOOSE], "key", "requests.cpu"),
        (
            "claim",
            [workload("StatefulSet", volumeClaimTemplates=[claim()])],
            "subject",
            "claim data of StatefulSet web",
        ),
        ("claim", [claim()], "('1Gi' * 0.9, '1Gi' + 1, '1Gi' / 2, '1Gi' * 1.5)", "921.6Mi, 1073741825, 512Mi, 1536Mi"),
        ("cap", [quota({"cpu": 1048576})], "key if hard ~ '' == '1048576'", "cpu"),
        ("claim", [claim()], "('512Mi' * 2, '1Gi' / '4Gi', '1k' * 2, '1Gi' * 0.5)", "1Gi, 250m, 2000, 512Mi"),
    ],
)
def test_the_value_of_a_fact(mine, target, objects, expression, value):
    [found] = mine(f"target: {target}\nassert: 'false'\nmessage: \"<{{{{ {expression} }}}}>\"", documents(*objects))
    assert (found["message"], found["keys"]) == (f"<{value}>.", [value] * (target == "cap"))


@pytest.mark.parametrize(
    ("target", "one", "expression", "severity"),
    [
        ("pod", workload(), "limits.cpu < 1", "warning"),
        ("pod", pod(container(requests={"cpu": "${CPU}"})), "footprint['requests.cpu'] < 1", "note"),
        ("pod", pod(container(), resources={"requests": {"cpu": "${CPU}"}}), "requests.cpu < 1", "note"),
        ("claim", claim(storageClassName="${CLASS}"), "storage_class == 'fast'", "note"),
        ("object", manifest("acme.io/v1", "Widget", "a", spec={"size": "${SIZE}"}), "spec.size < 1", "note"),
        ("object", SECRET, "data.key | upper == 'X'", "note"),
        ("object", SECRET, "data.key.part is defined", "note"),
    ],
)
def test_what_is_absent_or_unknown_is_not_taken_for_a_value(mine, target, one, expression, severity):
    [found] = mine(f"target: {target}\nassert: {expression}", documents(one))
    assert (found["severity"], "cannot be evaluated" in found["message"]) == (severity, True)


@pytest.mark.parametrize(
    ("schema", "value", "fits"),
    [
        ({"properties": {"a": True}, "additionalProperties": False}, {"a": 1}, True),
        ({"properties": {"a": True}, "additionalProperties": False}, {"b": 1}, False),
        ({"patternProperties": {"^a": True}, "additionalProperties": False}, {"ab": 1}, True),
        ({"additionalProperties": False}, {"a": None}, True),
        ({"patternProperties": {"a": {"type": "string"}}}, {"a": None}, True),
        ({"propertyNames": {"const": "b"}}, {"a": None}, True),
        ({"required": ["b"]}, {"a": None, "b": 1}, True),
        ({"required": ["a"]}, 5, True),
        ({"minProperties": 1}, {"a": None}, False),
        ({"properties": {"a": False}, "patternProperties": {"a": False}, "additionalProperties": False}, 5, True),
        ({"pattern": "a", "uniqueItems": True}, 5, True),
        ({"items": {"quantityMinimum": 1, "quantityMaximum": 2}}, [1, None], True),
        ({"items": {"type": "integer"}}, list(range(400)), True),
    ],
)
def test_schema_keywords(mine, schema, value, fits):
    rule = f"target: object\nschema: {json.dumps({'properties': {'spec': {'properties': {'field': schema}}}})}"
    found = mine(rule, documents(manifest("acme.io/v1", "Widget", "a", spec={"field": value})))
    assert ["Widget a: spec.field" in each["message"] for each in found] == [True] * (not fits)


WIDGET = """
    apiVersion: acme.io/v1
    kind: Widget
    metadata: {name: a}
    data: text
    spec:
      data: 1
      sizes:
        - 1
        - large
"""


@pytest.mark.parametrize(
    ("form", "line"),
    [
        ("{required: [absent]}", 5),
        ("{properties: {data: {type: string}}}", 6),
        ("{properties: {sizes: {items: {type: integer}}}}", 9),
    ],
)
def test_of_the_allowed_forms_the_one_that_gets_furthest_is_blamed(mine, form, line):
    [found] = mine(f"target: object\nschema: {{properties: {{spec: {{anyOf: [{{type: string}}, {form}]}}}}}}", WIDGET)
    assert (found["line"], "fits none of the allowed forms" in found["message"]) == (line, line == 5)


def test_an_item_that_is_not_written_is_blamed_on_its_subject(mine):
    assert [each["line"] for each in mine(asserting("namespace", "quotas[0] == 'other'"), APP)] == [2]


def test_a_forbidden_field_is_named(mine):
    [found] = mine("target: object\nschema: {properties: {spec: {properties: {replicas: false}}}}", APP)
    assert (found["line"], found["message"]) == (25, "StatefulSet db: spec.replicas is not allowed.")


@pytest.mark.parametrize(
    ("target", "kind", "lines"),
    [
        ("cap", "ResourceQuota", [10, 11]),
        ("cap", "Tenant", []),
        ("storage-class", "StatefulSet", [41]),
        ("storage-class", "StorageClass", [1]),
    ],
)
def test_kinds_select_caps_and_classes(mine, target, kind, lines):
    defined = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}}"
    found = mine(asserting(target, "false", f"match: {{kinds: [{kind}]}}"), {"app.yaml": APP, "class.yaml": defined})
    assert [each["line"] for each in found] == lines


def test_a_cap_of_an_account_has_no_object_or_namespace(mine):
    files = garden(shoot(), shootLimit=1)
    config = f"osc: {json.dumps(json.loads(files.pop('.quota-lint.yaml'))['osc'])}"
    assert mine(asserting("cap", "kind == '' and not namespace_labels"), files, config) == []
    assert mine(asserting("cap", "false", "match: {kinds: [ResourceQuota]}"), files, config) == []


@pytest.mark.parametrize(
    ("target", "severity", "reported"),
    [("namespace", "warning", "note"), ("namespace", "note", "note"), ("cap", "warning", "warning")],
)
def test_only_what_a_namespace_lacks_may_be_in_an_unread_base(findings, policy, target, severity, reported):
    files = policy(asserting(target, "false")) | documents(quota({"pods": 1}))
    files["mine.yaml"] = files["mine.yaml"].replace("warning", severity)
    files["kustomization.yaml"] = "resources: [repo.yaml, 'https://example.invalid/a/b//c?ref=v1']"
    assert [each["severity"] for each in findings(files) if each["rule"] == "mine"] == [reported]


@pytest.mark.parametrize("target", ["cluster", "namespace"])
def test_what_is_wholly_unread_is_no_subject(mine, target):
    files = documents(quota({"pods": 1})) | {"kustomization.yaml": "resources: [repo.yaml]\nnamespace: ["}
    assert mine(asserting(target, "false"), files) == []


def test_a_cluster_scoped_object_has_no_namespace(mine):
    files = documents(manifest("gateway.networking.k8s.io/v1", "GatewayClass", "envoy"))
    assert mine(asserting("namespace", "false"), files) == []
    assert mine("target: object\nassert: not namespace_labels", files) == []


def test_a_namespace_with_no_definition_is_blamed_at_its_first_workload(mine):
    files = documents(SECRET) | {"web.yaml": documents(workload())["repo.yaml"]}
    assert [each["path"] for each in mine(asserting("namespace", "false"), files)] == ["web.yaml"]


def test_each_shape_of_a_pod_has_its_own_footprint(mine):
    gateway = "actions-gateway.com/v2beta1"
    sizing = {"profile": "Binpack", "maxRequests": {"cpu": 3, "memory": "1Gi"}}
    spec = {"gatewayRef": {"name": "a"}, "templateRef": {"name": "a"}, "maxWorkers": 1, "sizing": sizing}
    files = documents(
        manifest(gateway, "ActionsGateway", "a"),
        manifest(gateway, "RunnerTemplate", "a", spec={"podTemplate": template(container("runner", {"cpu": 1}))}),
        manifest(gateway, "RunnerSet", "a", spec=spec),
    )
    assert mine(asserting("pod", "footprint['requests.cpu'] == requests.cpu"), files) == []


def test_a_malformed_field_that_may_be_a_secret_is_not_shown(cli, policy):
    login = manifest("acme.io/v1", "Password", "login", data="hunter2")
    ran = cli(files=policy("target: object\nassert: data is mapping") | documents(login))
    assert ("[mine]" in ran.out, "hunter2" in ran.out) == (True, False)


def test_a_built_in_rule_does_not_report_a_malformed_object_again(findings):
    found = findings(documents(POOL | {"spec": "text"}))
    assert [each["rule"] for each in found] == ["unreadable-input"]


def test_value_is_that_of_the_field_that_at_chooses(mine):
    [found] = mine(asserting("pod", "requests.cpu > 1", "at: counts.steady\nmessage: '{{ value }}'"), APP)
    assert found["message"] == "3."


def test_a_limit_that_a_patch_removes_is_blamed_on_it(mine):
    patch = "- {op: remove, path: /spec/template/spec/containers/0/resources/limits/cpu}"
    files = documents(pod(container(limits={"cpu": 1, "memory": "1Gi"})))
    files["kustomization.yaml"] = f"{{resources: [repo.yaml], patches: [{{target: {{name: web}}, patch: '{patch}'}}]}}"
    [found] = mine(asserting("container", "limits.cpu is defined"), files)
    assert found["path"] == "kustomization.yaml"


POOL = manifest("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "ci", spec={"template": template()})


@pytest.mark.parametrize(
    ("objects", "expression", "value"),
    [
        ([workload()], "hard, steady['requests.cpu'], peak['requests.cpu']", "pods=9, 1, 2"),
        ([POOL], "hard.pods, steady.pods, ceiling.pods, peak.pods", "9, 0, unbounded, unbounded"),
    ],
)
def test_the_sums_of_a_cluster(mine, objects, expression, value):
    rule = asserting("cluster", "false", f'message: "{{{{ {expression} }}}}"')
    assert [each["message"] for each in mine(rule, documents(quota({"pods": 9}), *objects))] == [f"{value}."]
