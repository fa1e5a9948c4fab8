"""The policies that ship."""

import json
import re
import subprocess
import sys
from pathlib import Path

import jinja2
import pytest
from jsonschema import Draft202012Validator

from quota_lint.checks.declarative.rules import Rule
from quota_lint.checks.engine import CHECKS
from quota_lint.config.policies import built_in_policies
from quota_lint.config.settings import Config
from quota_lint.config.validation import SCHEMAS, validate
from support import ROOT, write

SOURCE = ROOT / "linter/quota_lint"
GATEWAY = "actions-gateway.github.com/v1alpha1"
CLASSIC = "annotations: {conversion.actions-gateway.com/acquisition-protocol: Classic}"


@pytest.mark.parametrize("policy", built_in_policies().values(), ids=built_in_policies())
def test_policy_is_valid(policy):
    validate(policy.written, "policy")
    assert policy.written.origin().path == f"{policy.id}.yaml"
    assert "help" in policy.written
    assert set(policy.written.texts("silences")) <= built_in_policies().keys()
    if "target" in policy.written:
        Rule(policy, Config()).verify()
    else:
        assert policy.written["check"] in (*CHECKS, "settings", "suppressions")


@pytest.fixture(scope="module")
def stage_sources():
    """By path, the text of each module that can meet a fault before `checks` runs."""
    paths = (path for stage in ("deploy", "workloads", "quotas", "external") for path in (SOURCE / stage).rglob("*.py"))
    return {path.relative_to(SOURCE).as_posix(): path.read_text(encoding="utf-8") for path in paths}


@pytest.mark.parametrize("rule", [rule for rule, policy in built_in_policies().items() if "check" in policy.written])
def test_rule_file_names_the_code_that_raises_it(rule, stage_sources):
    check = built_in_policies()[rule].written["check"]
    modules = sorted(path for path, text in stage_sources.items() if f'"{rule}"' in text)
    if check != "verdicts":
        modules.insert(0, f"checks/{CHECKS[check].__module__.rpartition('.')[2] if check in CHECKS else check}.py")
    text = (ROOT / "policies" / f"{rule}.yaml").read_text(encoding="utf-8")
    assert modules
    assert re.findall(r"^# Raised in linter/quota_lint/(.+)", text, re.MULTILINE) == modules
    assert all((SOURCE / module).is_file() for module in modules)


@pytest.mark.parametrize("arguments", [(), (ROOT / "policies",)], ids=["by default", "by path"])
def test_examples_do_as_they_say(cli, arguments):
    ran = cli("test", *arguments)
    assert ran.code == 0, ran.out + ran.err
    assert f"Tested {len(built_in_policies())} built-in policies" in ran.out


def test_rules_page_is_up_to_date(expect):
    source = (Path(__file__).parent / "rules.md.j2").read_text()
    template = jinja2.Template(source, trim_blocks=True, undefined=jinja2.StrictUndefined)
    policies = sorted(built_in_policies().values(), key=lambda each: (not each.enabled, -each.severity, each.id))
    expect(template.render(policies=policies), ROOT / "docs/rules.md")


@pytest.mark.parametrize("name", ["config", "policy"])
def test_shipped_schema_is_a_json_schema(name):
    Draft202012Validator.check_schema(json.loads(Path(SCHEMAS, f"{name}.schema.json").read_text()))


def test_rules_with_nothing_to_look_at_import_nothing(tmp_path):
    write(tmp_path, {"a.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a}]}}"})
    script = (
        "import sys; from quota_lint.cli.main import main; main([]); print({'jinja2', 'jsonschema'} & {*sys.modules})"
    )
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ran.stdout.endswith("set()\n")


@pytest.mark.parametrize(
    ("api", "kind", "metadata", "spec", "said"),
    [
        ("actions-gateway.com/v2beta1", "RunnerSet", "", "{}", "the 10 jobs"),
        ("actions-gateway.com/v2beta1", "RunnerSet", "", "{maxWorkers: null, priorityTiers: []}", "the 10 jobs"),
        ("actions-gateway.com/v2beta1", "RunnerSet", CLASSIC, "{}", "maxListeners (10)"),
        ("actions-gateway.com/v2alpha1", "RunnerSet", "", "{acquisitionProtocol: Classic, maxListeners: 3}", "(3)"),
        ("actions-gateway.com/v2beta1", "RunnerSet", "", "{maxWorkers: 3}", None),
        ("actions-gateway.com/v2beta1", "RunnerSet", "", "{priorityTiers: [{threshold: 5}]}", None),
        ("actions-gateway.com/v2beta1", "ActionsGateway", "", "{runnerGroups: [{}]}", None),
        ("actions.summerwind.dev/v1alpha1", "RunnerSet", "", "{}", None),
        (GATEWAY, "RunnerGroup", "", "null", "maxListeners (1)"),
        (GATEWAY, "ActionsGateway", "", "{runnerGroups: [{maxWorkers: 1}, {runnerLabels: [gpu]}]}", "group gpu of"),
        (GATEWAY, "ActionsGateway", "", "{}", None),
        ("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "", "{minRunners: 1}", "without bound"),
        ("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "", "{maxRunners: 0}", None),
    ],
)
def test_missing_max_workers(findings, api, kind, metadata, spec, said):
    pool = f"apiVersion: {api}\nkind: {kind}\nmetadata: {{name: a, {metadata}}}\nspec: {spec}\n"
    messages = [each["message"] for each in findings({"a.yaml": pool}) if each["rule"] == "missing-max-workers"]
    assert [said in message for message in messages] == ([True] if said else [])


def test_missing_max_workers_blames_the_patch_that_removes_the_ceiling(findings):
    files = {
        "base/kustomization.yaml": "resources: [set.yaml]",
        "base/set.yaml": "apiVersion: actions-gateway.com/v2beta1\nkind: RunnerSet\nmetadata: {name: a}\n"
        "spec: {maxWorkers: 3, runnerLabels: [a]}",
        "prod/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]",
        "prod/patch.yaml": "apiVersion: actions-gateway.com/v2beta1\nkind: RunnerSet\nmetadata: {name: a}\n"
        "spec:\n  maxWorkers: null",
    }
    found = [(each["path"], each["line"]) for each in findings(files) if each["rule"] == "missing-max-workers"]
    assert found == [("prod/patch.yaml", 5)]


@pytest.mark.parametrize(
    ("name", "config", "is_wrong"),
    [
        ("fast.ssd-1", "", False),
        ("Fast_SSD", "", True),
        ("fast", "storage-classes: {pattern: 'acme-.+'}", True),
        ("my-acme-fast", "storage-classes: {pattern: 'acme-.+'}", True),
        ("acme-fast", "storage-classes: {pattern: 'acme-.+'}", False),
    ],
)
def test_storage_class_name_covers_classes_claims_and_keys(findings, name, config, is_wrong):
    manifests = f"""
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata:
          name: {name}
        ---
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {{name: data}}
        spec: {{storageClassName: {name}, resources: {{requests: {{storage: 1Gi}}}}}}
        ---
        apiVersion: v1
        kind: ResourceQuota
        metadata: {{name: team}}
        spec:
          hard: {{{name}.storageclass.storage.k8s.io/requests.storage: 5Gi}}
    """
    found = findings({"a.yaml": manifests, ".quota-lint.yaml": config})
    assert [each["line"] for each in found if each["rule"] == "storage-class-name"] == ([4, 9, 15] if is_wrong else [])
