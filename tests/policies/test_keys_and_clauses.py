"""The spellings of a quota key, dotted keys in filters, and which clause is blamed."""

import json

import pytest

APP = """\
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec:
  hard:
    cpu: 32
    requests.memory: 64Gi
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: app
          env: [{name: A, value: b}]
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits:
              cpu: 1
              memory: 8Gi
              example.com/gpu: 2
"""


@pytest.mark.parametrize(
    "condition",
    [
        "key == 'requests.cpu'",
        "key == 'cpu'",
        "key in ['requests.cpu']",
        "key in parameters.most and parameters.most[key] == 4",
        "key in parameters.short and 'cpu' not in parameters.most",
        "key is matching('requests[.]c.*')",
        "'s.cpu' in key",
        "not (key != 'requests.cpu')",
    ],
)
def test_short_key_is_also_the_long_one(mine, condition):
    parameters = "{most: {requests.cpu: 4}, short: {cpu: 4}}"
    rule = f'target: cap\nparameters: {parameters}\nwhen: "{condition}"\nassert: hard <= 4'
    assert [(each["line"], each["keys"]) for each in mine(rule, APP)] == [(6, ["cpu"])]


@pytest.mark.parametrize("schema", ["{enum: [requests.cpu]}", "{pattern: '^requests.cpu$'}"])
def test_schema_knows_both_spellings(mine, schema):
    [found] = mine(f"target: cap\nschema: {{properties: {{key: {schema}}}}}", APP)
    assert found["keys"] == ["requests.memory"]


@pytest.mark.parametrize("key", ["cpu", "requests.cpu"])
@pytest.mark.parametrize(("most", "lines"), [(31, [6]), (32, [])])
def test_schema_finds_a_cap_by_either_spelling(mine, key, most, lines):
    named = {key: {"quantityMaximum": most}, "requests.memory": True}
    caps = {"properties": {"hard": {"required": [key], "properties": named, "additionalProperties": False}}}
    for schema in (caps, {"properties": {"budgets": {"items": caps}}}):
        assert [each["line"] for each in mine(f"target: namespace\nschema: {json.dumps(schema)}", APP)] == lines


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("hard.cpu", "32"),
        ("budgets[0].hard['requests.cpu']", "32"),
        ("budgets | sum(attribute='hard.requests.memory')", "64Gi"),
        ("workloads | map(attribute='footprint') | map(attribute='requests.cpu') | sum", "250m"),
        ("workloads | sum('footprint.requests.example.com/gpu')", "2"),
        ("workloads | max(attribute='footprint.requests.storage')", "0"),
        ("workloads | selectattr('footprint.limits.cpu', 'ge', 1) | sort(attribute='counts.steady') | length", "1"),
    ],
)
def test_dotted_keys(mine, expression, value):
    [found] = mine(f"target: namespace\nassert: 'false'\nmessage: \"{{{{ {expression} }}}}\"", APP)
    assert found["message"] == f"{value}."


def test_attribute_may_still_index_a_list(mine):
    [found] = mine(
        "target: pod\nassert: 'false'\nmessage: \"{{ spec.containers | map(attribute='env.0.name') }}\"", APP
    )
    assert found["message"] == "A."


def test_attribute_finds_a_label_with_dots(mine):
    message = "{{ [metadata] | map(attribute='labels.example.com/team') }}"
    labelled = APP.replace("{name: web}", "{name: web, labels: {example.com/team: shop}}")
    [found] = mine(f"target: object\nassert: name != 'web'\nmessage: \"{message}\"", labelled)
    assert found["message"] == "shop."


def test_typo_in_a_dotted_attribute_does_not_load(cli, policy):
    ran = cli(files=policy("target: namespace\nassert: workloads | sum('footprint.request.cpu') < 1"))
    assert "unknown quota key `request.cpu`; did you mean `requests.cpu`?" in ran.err


@pytest.mark.parametrize(
    ("condition", "line"),
    [
        ("limits.cpu <= 1 and limits.memory <= 1", 22),
        ("limits.cpu < 1 and limits.memory <= 1", 21),
        ("limits.cpu <= 1 and limits.memory <= '8Gi' and limits['example.com/gpu'] < 2", 23),
        ("not (limits.cpu > 1 or limits.memory > 1)", 22),
        ("name != 'app' or (limits.cpu <= 1 and limits.memory <= 1)", 22),
        ("limits.cpu < 1 if role == 'sidecar' else limits.memory <= 1", 22),
        ("limits.memory <= 1 if role == 'container' else limits.cpu < 1", 22),
        ("limits.cpu < 1 or limits.memory <= 1", 21),
        ("limits.cpu <= 1 and false", 21),
    ],
)
def test_failing_clause_is_blamed(mine, condition, line):
    assert [each["line"] for each in mine(f'target: container\nassert: "{condition}"', APP)] == [line]


def test_every_quota_system_can_be_named(mine):
    assert mine("target: cap\nassert: system not in ['capsule', 'kairon', 'osc']", APP) == []
