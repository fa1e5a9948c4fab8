import json
import re

import pytest

from manifests import container, documents, quota, rules, template, workload

REPO = """\
{above_document}
apiVersion: v1
kind: ResourceQuota
metadata:
  name: quota
  namespace: team
  annotations: {{{annotation}}}
spec:
  {above_parent}
  hard:
    {above}
    nvidia.com/gpu: "1" {beside}
    pods: "1" {elsewhere}
"""
COMMENT = "# quota-lint: ignore[ineffective-quota-key] read by our own webhook"
SLOTS = dict.fromkeys(["above_document", "annotation", "above_parent", "above", "beside", "elsewhere"], "")


@pytest.fixture
def outcome(cli):
    def run(config="{}", **slots):
        report = cli(
            "--format", "json", files={"quota.yaml": REPO.format(**SLOTS | slots), ".quota-lint.yaml": config}
        ).json
        return [(each["rule"], each["message"]) for each in report["findings"]], report["suppressed"]

    return run


@pytest.mark.parametrize("slot", ["above_document", "above_parent", "above", "beside"])
def test_comment_covers_its_entry_and_what_is_nested_in_it(outcome, slot):
    assert outcome(**{slot: COMMENT}) == ([], 1)


def test_annotation(outcome):
    assert outcome(annotation="ignore.quota-lint/ineffective-quota-key: read by our own webhook") == ([], 1)


@pytest.mark.parametrize("narrowing", ["", "paths: [quota.yaml]", "namespace: team"])
def test_config_entry(outcome, narrowing):
    assert outcome(f"ignore:\n- rule: ineffective-quota-key\n  reason: ours\n  {narrowing}") == ([], 1)


@pytest.mark.parametrize(
    ("slots", "problem"),
    [
        ({"elsewhere": COMMENT}, "matches no ineffective-quota-key finding"),
        ({"beside": "# quota-lint: ignore[ineffective-quota-key]"}, "gives no reason"),
        ({"beside": "# quota-lint: ignore because"}, "names no rule"),
        ({"beside": "# quota-lint: ignore[ineffective-key] ours"}, "did you mean `ineffective-quota-key`"),
        ({"annotation": "ignore.quota-lint/quota-exceeded: ours"}, "matches no quota-exceeded finding"),
        ({"config": "ignore: [{rule: ineffective-quota-key, reason: ours, namespace: other}]"}, "matches no"),
    ],
)
def test_suppression_that_does_nothing_is_reported(outcome, slots, problem):
    (kept, (rule, message)), suppressed = outcome(**slots)
    assert (kept[0], rule, suppressed) == ("ineffective-quota-key", "unused-suppression", 0)
    assert problem in message


@pytest.mark.parametrize(
    ("slot", "text"), [("elsewhere", COMMENT), ("annotation", "ignore.quota-lint/quota-exceeded: ours")]
)
def test_an_unused_suppression_is_blamed_where_it_starts(findings, slot, text):
    written = REPO.format(**SLOTS | {slot: text})
    _, unused = findings({"quota.yaml": written})
    assert written.lstrip().splitlines()[unused["line"] - 1][unused["column"] - 1 :].startswith(text)


def test_summary_counts_suppressions(cli):
    ran = cli(files={"quota.yaml": REPO.format(**SLOTS | {"beside": COMMENT})})
    assert (ran.code, "No findings; 1 suppressed." in ran.out) == (0, True)


PODS = """\
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota}
spec: {hard: {cpu: 9}}
%(0)s
---
# The first pod.
%(1)s
apiVersion: v1 %(2)s
kind: Pod
metadata: {name: a}
spec:
  containers: %(3)s
  - name: one %(4)s

# no entry ends at a comment
    resources: {}
  -
    name: two
    resources: {}
  %(5)s
  initContainers:
    - name: three
      resources: {}
---
apiVersion: v1
kind: Pod
metadata: {name: b}
spec: {containers: [{name: four}]}
"""


@pytest.mark.parametrize(
    ("slot", "left"),
    [
        ("0", {"four"}),
        ("1", {"four"}),
        ("2", {"one", "two", "three", "four"}),
        ("3", {"three", "four"}),
        ("4", {"two", "three", "four"}),
        ("5", {"one", "two", "four"}),
    ],
)
def test_comment_covers_nothing_after_its_entry(findings, slot, left):
    slots = dict.fromkeys("012345", "") | {slot: "# quota-lint: ignore[undeclared-quota-key] a webhook sets it"}
    found = [each for each in findings({"pods.yaml": PODS % slots}) if each["rule"] == "undeclared-quota-key"]
    assert {re.search(r"container (\w+)", each["message"])[1] for each in found} == left


def test_comment_above_an_entry_does_not_cover_the_next(findings):
    text = REPO.format(**SLOTS | {"above": COMMENT}).replace("pods", "amd.com/gpu")
    assert [each["keys"] for each in findings({"quota.yaml": text})] == [["amd.com/gpu"]]


def test_an_unused_suppression_can_be_suppressed(outcome):
    config = "ignore: [{rule: unused-suppression, reason: kept for another branch}]"
    found, _ = outcome(config, elsewhere=COMMENT)
    assert [rule for rule, _ in found] == ["ineffective-quota-key"]


def test_annotation_of_a_pod_template_covers_nothing_even_on_its_line(findings):
    pod = template(container()) | {"metadata": {"annotations": {"ignore.quota-lint/undeclared-quota-key": "ours"}}}
    found = findings(documents(quota({"cpu": 9})) | {"web.json": json.dumps(workload(pod=pod))})
    assert "undeclared-quota-key" in rules(found)
