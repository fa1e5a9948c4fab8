"""A policy with a mistake does not load, and one that runs away is stopped."""

import json

import pytest

from quota_lint import pipeline

POD = {"pod.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app}]}}"}
TENANT = """examples:
- fails: a tenant
  manifests: '{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {tier: tenant}}}'
"""


def refusal(cli, files):
    ran = cli(files=files)
    assert (ran.code, ran.out) == (2, ""), ran.out
    return ran.err.removeprefix("quota-lint: ")


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("true or reqests.cpu", "unknown fact `reqests`; did you mean `requests`?"),
        ("requests.memroy < 1", "unknown resource `memroy`; did you mean `memory`?"),
        ("'cpus' in requests", "unknown resource `cpus`; did you mean `cpu`?"),
        ("footprint['request.cpu'] < 1", "did you mean `requests.cpu`?"),
        ("counts.cieling | default(0) < 1", "did you mean `ceiling`?"),
        ("spec.contianers | length", "did you mean `containers`?"),
        ("spec.containers[0].resources.limit", "did you mean `limits`?"),
        ("budgets | map(attribute='nmae') | list", "did you mean `name`?"),
        ("budgets | selectattr('system', 'eq', 'kubernets') | list", "did you mean `kubernetes`?"),
        ("(budgets | first).hrad", "did you mean `hard`?"),
        ("budgets.name", "looked up in a list"),
        ("kind.first", "has no fields"),
        ("name.first", "has no fields"),
        ("kind in ['Pod', 'Deploymnet']", "did you mean `Deployment`?"),
        ("'Deploymnet' == kind", "did you mean `Deployment`?"),
        ("(budgets | map(attribute='hard') | first).requests", "is one name"),
        ("(spec.containers | unique | first | upper).name", "has no fields"),
        ("(budgets | select | first).nmae", "did you mean `name`?"),
        ("(budgets | length).name", "has no fields"),
        ("(limits | first).name", "has no fields"),
        ("requests.cpu < none", "is not a quantity"),
        ("name | join(*budgets)", "cannot unpack"),
        ("name | join(**limits)", "cannot unpack"),
        ("name | upper(1)", "too many"),
        ("value", "unknown fact `value`"),
        ("parameters.most", "unknown parameter `most`"),
        ("name | lenght if false else true", "unknown filter `lenght`; did you mean `length`?"),
        ("budgets | map('uper') | list", "did you mean `upper`?"),
        ("budgets | select('defnied') | list", "did you mean `defined`?"),
        ("name is matchng('a')", "unknown test `matchng`; did you mean `matching`?"),
        ("spec.priority is none", "`is undefined`"),
        ("budgets | map(atribute='name')", "`attribute=`"),
        ("name is matching", "missing a required argument"),
        ("name is matching('(?=a)')", "not a valid RE2 pattern"),
        ("requests.memory <= '4GB'", "`4GB` is not a quantity"),
        ("requests.cpu <=", "not valid Jinja"),
        ("requests.cpu = 8", "unexpected `=`"),
        ("{{ requests.cpu }}", "without `{{ }}`"),
        ("requests.memory <= 8Gi", "put a quantity in quotes"),
        ("name && kind", "write `and`, `or` and `not`"),
        ("name == '8Gi && !' kind", "unexpected `kind`"),
        ("hard.requests.cpu | default(0) < 1", 'is one name, as in `["requests.cpu"]`'),
        ("footprint.limits.cpu < 1", 'is one name, as in `["limits.cpu"]`'),
        ("footprint.memory < 1", 'write `["requests.memory"]` or'),
        ("caps", "the caps are in `hard`"),
        ("totals.ceiling", "use the target `cap`"),
        ("pod.name", "leave it out, and start with one of budgets,"),
        ("labels.tier", "it is a field of `metadata`"),
        ("storage_class", "it belongs to the target `claim`"),
        ("9 ** 9 ** 9", "cannot use `**`"),
        ("'a' * 1000000000", "`a` is not a quantity"),
        ("[1] * 1000000000", "a list is not a quantity"),
        ("range(1000000000) | list", "cannot call functions"),
        ("name.ljust(1000000000)", "cannot call functions"),
        ("name | center(1000000000)", "unknown filter `center`"),
        ("'%1000000000d' % 1", "is not a quantity"),
        ("(" * 900 + "1" + ")" * 900, "nested too deeply"),
        ("1" + "+1" * 1500, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_mistake_in_an_expression(cli, policy, expression, said):
    error = refusal(cli, policy(f"target: pod\nassert: {json.dumps(expression)}\nenabled: false"))
    assert error.startswith("mine.yaml:5:")
    assert said in error


@pytest.mark.parametrize(
    ("rule", "line", "said"),
    [
        ("target: pods\nassert: name", 4, "did you mean `pod`?"),
        ("target: claim\nschema: {required: [storageClassName]}", 5, "it is a field of `spec`"),
        ("target: pod\nassert: name\nat: /requests/cpu", 6, "a path starts with a fact"),
        ("target: pod\nassert: name\nmatch: {labels: {a: b}}", 6, "write it like `tier=web"),
        ("target: pod\nassert: name\nexamples: {passing: a}", 6, "the keys are passes, fails, manifests"),
        ("target: cap\nassert: ceiling < cap", 5, "the caps are in `hard`"),
        (f"target: namespace\nassert: name\nmatch: {{labels: teir=tenant}}\n{TENANT}", 6, "did you mean `tier`?"),
        (f"target: pod\nassert: name\nmatch: {{namespace-labels: tier=tenat}}\n{TENANT}", 6, "did you mean `tenant`?"),
        ("assert: name", 1, "needs `target`"),
        ("target: pod", 1, "needs either `assert` or `schema`"),
        ("check: verdicts", 4, "only built-in rules have `check`"),
        ("target: pod\nassert: name\nat: requests.cpus", 6, "did you mean `cpu`?"),
        ("target: pod\nassert: name\nat: limits[name]", 6, "must be the path of a field"),
        ("target: pod\nassert: name\nat: name | upper", 6, "must be the path of a field"),
        ("target: pod\nassert: |\n  unti\n  and name", 5, "did you mean `unit`?"),
        ("target: pod\nassert: |\n  name\n  and unti", 7, "did you mean `unit`?"),
        ("target: pod\nassert: name\nmessage: '{% if false %}{{ nmae }}{% endif %}'", 6, "did you mean `name`?"),
        ("target: pod\nassert: name\nfix: '{% for a in name %}{% endfor %}'", 6, "has no loops"),
        ("target: pod\nassert: name\nfix: '{% include \"pod.yaml\" %}'", 6, "cannot use Jinja's Include"),
        ("target: pod\nassert: name\nmatch: {kinds: [Deploymnet]}", 6, "did you mean `Deployment`?"),
        ("target: pod\nassert: name\nmatch: {kinds: [Deployment.app]}", 6, "did you mean `Deployment.apps`?"),
        ("target: object\nassert: name\nmatch: {kinds: [Zzyzx]}", 6, "show an object of that kind in `examples`"),
        ("target: object\nmatch: {kinds: [Deployment]}\nassert: spec.replcas", 6, "did you mean `replicas`?"),
        ("target: pod\nassert: name\nmatch: {labels: 'a in'}", 6, "not a valid label selector"),
        ("target: pod\nassert: name\nexamples: [{manifests: a}]", 6, "needs either `passes` or `fails`"),
        ("target: pod\nschema: {anyOf: [{requierd: [name]}]}", 5, "did you mean `required`?"),
        ("target: pod\nschema: {required: [reqests]}", 5, "did you mean `requests`?"),
        ("target: pod\nschema: {properties: {name: {type: strnig}}}", 5, "did you mean `string`?"),
        ("target: pod\nschema: {properties: {name: {pattern: '(a'}}}", 5, "not a valid RE2 pattern"),
        ("target: pod\nschema: {properties: {name: {enum: {$parameter: a}}}}", 5, "unknown parameter `a`"),
        ("target: cap\nschema: {properties: {hard: {quantityMaximum: 4GB}}}", 5, "`4GB` is not a quantity"),
        ("target: cap\nschema: {quantityMaximum: 4}", 5, "belongs under a fact's name"),
        ("target: pod\nschema: {$defs: {unused: {pattern: '(a'}}}", 5, "not a valid RE2 pattern"),
        ("target: pod\nschema: {properties: {limits: {patternProperties: {'(a': true}}}}\nenabled: false", 5, "RE2"),
        ("target: pod\nschema: {properties: {limits: {patternProperties: {a: {quantityMaximum: x}}}}}", 5, "`x` is"),
        ("target: pod\nschema: {properties: {limits: {additionalProperties: {quantityMaximum: x}}}}", 5, "`x` is"),
        ("target: pod\nschema: {properties: {budgets: {items: {required: [nmae]}}}}", 5, "did you mean `name`?"),
        ("target: pod\nschema: {properties: {kind: {const: Deploymnet}}}", 5, "did you mean `Deployment`?"),
        ("target: pod\nschema: {properties: {kind: {enum: [Deploymnet]}}}", 5, "did you mean `Deployment`?"),
        ("target: pod\nparameters: {a: b}\nschema: {properties: {name: {enum: {$parameter: a}}}}", 5, "needs a list"),
        ("target: pod\nmatch: {kinds: [Deployment]}\nassert: spec.nodeNmae", 6, "did you mean `nodeName`?"),
        ("target: pod\nschema: {then: {required: [name]}}", 5, "'if'"),
        ("target: pod\nschema: {$ref: 'https://example.invalid/a.json'}", 5, "can only name a definition"),
        ("target: pod\nschema: {$ref: '#/$defs/pol', $defs: {pool: {}}}", 5, "did you mean `pool`?"),
        ("target: pod\nschema: {$ref: '#/$defs/a', $defs: {a: {not: {$ref: '#/$defs/a'}}}}", 5, "without end"),
        (
            "target: pod\nassert: name\n---\nid: mine\nseverity: note\nsummary: a\ntarget: pod\nassert: name",
            7,
            "already",
        ),
    ],
)
def test_mistake_in_a_policy(cli, policy, rule, line, said):
    error = refusal(cli, policy(rule))
    assert error.startswith(f"mine.yaml:{line}:")
    assert said in error


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("parameters: {mien: {cpu: 1}}", "did you mean `mine`?"),
        ("parameters: {mine: {cpus: 1}}", "did you mean `cpu`?"),
        ("parameters: {mine: {cpu: [1]}}", "cpu must be a number, not a list"),
        ("parameters: {mine: {cpu: lots}}", "`lots` is not a quantity"),
        ("parameters: {unguarded-namespace: {exempt: '('}}", "not a valid RE2 pattern"),
        ("parameters: {quota-exceeded: {share: 1}}", "has no parameter `share`"),
    ],
)
def test_mistake_in_a_parameter(cli, policy, config, said):
    error = refusal(cli, policy("target: pod\nparameters: {cpu: 8}\nassert: requests.cpu <= parameters.cpu", config))
    assert error.startswith(".quota-lint.yaml:2:")
    assert said in error


@pytest.mark.parametrize(("name", "said"), [("quota-exceeded", "is a built-in rule"), ("My_Rule", "lower-case")])
def test_an_id_must_be_plain_and_free(cli, policy, name, said):
    files = policy("target: pod\nassert: name")
    files["mine.yaml"] = files["mine.yaml"].replace("mine", name)
    assert said in refusal(cli, files)


def test_an_example_vouches_for_a_custom_kind(mine):
    widget = "{apiVersion: acme.io/v1, kind: Widget, metadata: {name: a}, spec: {replica: 9}}"
    rule = "target: object\nmatch: {kinds: [Widget.acme.io]}\nassert: spec.replica < 5\n"
    assert len(mine(f"{rule}examples: [{{fails: big, manifests: '{widget}'}}]", widget)) == 1


@pytest.mark.parametrize(
    "rule",
    [
        "target: object\nassert: spec.replica is undefined",
        "target: object\nassert: name\nmatch: {kinds: [Elasticsearch]}",
        f"target: namespace\nassert: name\nmatch: {{labels: 'tier in (tenant, tenants)'}}\n{TENANT}",
        f"target: namespace\nassert: name\nmatch: {{labels: owner=tenants}}\n{TENANT}",
    ],
)
def test_what_may_be_right_loads(mine, rule):
    assert mine(rule, POD) == []


def doubling(levels):
    definitions = {f"a{at}": {"allOf": [{"$ref": f"#/$defs/a{at + 1}"}] * 2} for at in range(levels)}
    return json.dumps({"$ref": "#/$defs/a0", "$defs": definitions | {f"a{levels}": {"required": ["name"]}}})


@pytest.mark.parametrize(
    "rule",
    [
        "assert: name" + " | join('0123456789')" * 30,
        "assert: 'false'\nmessage: \"{{ name" + " | join('0123456789')" * 30 + ' }}"',
        "assert: " + " * ".join(["1e15"] * 100),
        f"schema: {doubling(60)}",
        "assert: name\nparameters:\n  a0: &a0 [1, 1, 1, 1]\n"
        + "".join(f"  a{at + 1}: &a{at + 1} [*a{at}, *a{at}, *a{at}]\n" for at in range(7)),
    ],
    ids=["text", "message", "number", "references", "aliases"],
)
def test_a_runaway_names_the_limit(cli, policy, rule):
    error = refusal(cli, policy(f"target: pod\n{rule}") | POD)
    assert error.startswith("mine.yaml:")
    assert "the limit of" in error


@pytest.mark.parametrize(
    ("rule", "value", "is_stopped"),
    [
        ("assert: spec.a" + " | list" * 60, [0] * 2000, True),
        ("assert: spec.a" + " | list" * 40, [0] * 2000, False),
        ("assert: spec.a" + " | lower" * 60, "a" * 20_000, True),
        ("assert: spec.a" + " | lower" * 50, "a" * 19_990, False),
        ("assert: spec.a | list | join(spec.a)", "a" * 2000, True),
        ("assert: 'false'\nmessage: '" + "{{ spec.a }}" * 60 + "'", "a" * 20_000, True),
        ("schema: {properties: {spec: {properties: {a: {uniqueItems: true}}}}}", list(range(400)), True),
        ("assert: 'false'\nmessage: '" + "{{ spec }}" * 60 + "'", "a" * 20_000, True),
        ("schema: {properties: {spec: {anyOf: [" + "{type: string}, " * 60 + "true]}}}", "a" * 200_000, True),
        ("schema: {properties: {spec: {anyOf: [{type: string}, true]}}}", "a" * 200_000, False),
    ],
    ids=[
        "list",
        "short list",
        "text",
        "short text",
        "separator",
        "message",
        "uniqueItems",
        "map",
        "complaints",
        "one complaint",
    ],
)
def test_steps_grow_with_the_size_of_a_value(cli, policy, rule, value, is_stopped):
    widget = {"apiVersion": "acme.io/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": {"a": value}}
    ran = cli(files=policy(f"target: object\n{rule}") | {"widget.json": json.dumps(widget)})
    assert (ran.code, "the limit of 100,000 steps" in ran.err) == (2 * is_stopped, is_stopped)


@pytest.mark.parametrize(("bits", "code"), [(4096, 0), (4097, 2)])
def test_a_number_may_be_as_long_as_the_limit(cli, policy, bits, code):
    product = " * ".join([str(2**32)] * 127 + [str(2 ** (bits - 1 - 32 * 127))])
    assert cli(files=policy(f"target: pod\nassert: {product} > 0") | POD).code == code


def test_no_pattern_backtracks(mine):
    bomb = "{patternProperties: {'^(a+)+$': false}, additionalProperties: {pattern: '^(a+)+$'}}"
    text = "a" * 60 + "b"
    manifest = f"{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, data: {{{text}: {text}}}}}"
    [found] = mine(f"target: object\nschema: {{properties: {{object: {{properties: {{data: {bomb}}}}}}}}}", manifest)
    assert "does not match" in found["message"]


def test_a_mistake_is_told_before_the_repository_is_analysed(cli, policy, monkeypatch):
    monkeypatch.delattr(pipeline, "analyse")
    assert "unknown fact `nmae`" in refusal(cli, policy("target: pod\nassert: nmae"))
