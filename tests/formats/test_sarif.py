import json
import shutil
import subprocess
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

import pytest
from jsonschema.validators import validator_for

from formats.reading import linked_ids
from manifests import documents, quota, workload
from quota_lint.cli.main import main
from quota_lint.config.policies import built_in_policies
from quota_lint.model.origin import Place
from quota_lint.report import sarif
from quota_lint.report.alerts import in_file
from quota_lint.source.worktree import WorkTree
from support import ROOT, copy_repo, fixture_repos, needs, write

VALIDATOR = "Sarif.Multitool"
# The validator leaves these three of GitHub's rules off unless it is told otherwise.
GITHUB_RULES = {
    f"{rule}.Options": {"RuleEnabled": "Error"}
    for rule in (
        "GH1001.ProvideRequiredLocationProperties",
        "GH1003.ProvideRequiredRegionProperties",
        "GH1005.LocationsMustBeRelativeUrisOrFilePaths",
    )
}


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """The SARIF file of each fixture repository."""
    found = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QUOTA_LINT_STORE", str(tmp_path_factory.mktemp("store")))
        folder = tmp_path_factory.mktemp("sarif")
        for index, (repo,) in enumerate(each.values for each in fixture_repos()):
            patch.chdir(copy_repo(repo, tmp_path_factory.mktemp("repo")))
            found[repo] = folder / f"{index}-{repo.name}.sarif"
            assert main(["--format", "sarif", "--output", str(found[repo])]) in (0, 1)
    assert found
    return found


@pytest.fixture
def results(cli):
    def run(files, *arguments, stdin=""):
        return cli("--format", "sarif", *arguments, files=files, stdin=stdin).json["runs"][0]["results"]

    return run


def uri(location):
    return location["physicalLocation"]["artifactLocation"]["uri"]


def objections(files, folder, kind):
    """The validator exits with 0 whatever it finds, so its own report is read."""
    (folder / "rules.json").write_text(json.dumps(GITHUB_RULES))
    options = ["--rule-kind", kind, "-c", folder / "rules.json", "-o", folder / "verdict", "--log", "ForceOverwrite"]
    subprocess.run([VALIDATOR, "validate", *files, *options], check=True, capture_output=True)
    return [each["ruleId"] for each in json.loads((folder / "verdict").read_text("utf-8-sig"))["runs"][0]["results"]]


@needs(VALIDATOR)
def test_every_fixture_meets_the_oasis_schema(logs):
    schema = json.loads(Path(shutil.which(VALIDATOR)).resolve().with_name("sarif-2.1.0.json").read_text("utf-8-sig"))
    validator = validator_for(schema)(schema)
    for log in logs.values():
        validator.validate(json.loads(log.read_text()))


@needs(VALIDATOR)
def test_every_fixture_passes_microsofts_validator_with_githubs_rules(logs, tmp_path):
    # The validator takes most of a second for each file, so the runs go in as few files as GitHub would allow.
    whole = [json.loads(log.read_text()) for log in logs.values()]
    runs = [log["runs"][0] for log in whole]
    batches = {f"{at}.sarif": json.dumps(whole[0] | {"runs": runs[at : at + 20]}) for at in range(0, len(runs), 20)}
    files = write(tmp_path, batches).glob("*.sarif")
    # SARIF2005 asks for the tool's web address, and the project has none.
    assert set(objections(files, tmp_path, "Sarif;Gh")) <= {"SARIF2005"}


@needs(VALIDATOR)
def test_the_validator_does_apply_githubs_rules(cli, overfull, tmp_path):
    log = cli("--format", "sarif", files=overfull).json
    del log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]
    write(tmp_path, {"broken.sarif": json.dumps(log)})
    assert "GH1003" in objections([tmp_path / "broken.sarif"], tmp_path, "Gh")


def test_every_fixture_has_what_the_validator_does_not_check(logs):
    for repo, log in logs.items():
        [run] = json.loads(log.read_text())["runs"]
        rules = run["tool"]["driver"]["rules"]
        assert len({each["partialFingerprints"]["quotaLint/v1"] for each in run["results"]}) == len(run["results"])
        for result in run["results"]:
            assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
            assert linked_ids(result["message"]["text"]) == [each["id"] for each in result["relatedLocations"]]
            for location in (*result["locations"], *result["relatedLocations"]):
                region = location["physicalLocation"]["region"]
                lines = (repo / unquote(uri(location))).read_bytes().split(b"\n")
                assert 1 <= region["startLine"] == region["endLine"] <= len(lines)
                assert 1 <= region["startColumn"] < region["endColumn"]


def test_every_rule_has_help_within_githubs_limits(cli):
    rules = cli("--format", "sarif").json["runs"][0]["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules] == list(built_in_policies())
    for rule in rules:
        assert all(0 < len(rule[text]["text"]) <= 1024 for text in ("shortDescription", "fullDescription"))
        assert rule["help"]["text"]


def test_a_users_rule_brings_its_own_help(cli):
    policy = (ROOT / "policies/missing-max-workers.yaml").read_text().replace("id: missing-max-workers", "id: ours")
    policy = policy.replace("help: |\n", f"help: |\n  Ask the platform team. {'At length. ' * 200}\n")
    files = {".quota-lint.yaml": "policies: [rules]\n", "rules/ours.yaml": policy}
    rule = cli("--format", "sarif", files=files).json["runs"][0]["tool"]["driver"]["rules"][-1]
    assert rule["id"] == "ours"
    assert rule["help"]["markdown"].startswith("Ask the platform team.")
    assert len(rule["fullDescription"]["text"]) == 1024


def test_a_fingerprint_survives_moved_lines_and_other_amounts(results, overfull):
    [before] = results(overfull)
    [after] = results(documents(workload(replicas=9), quota({"requests.cpu": "3"})))
    assert before["locations"] != after["locations"]
    assert before["partialFingerprints"] == after["partialFingerprints"]


def test_the_fingerprint_of_a_group_of_gaps_is_made_of_the_words_of_its_cause(results):
    overlay = "namespace: team\nresources: [quota.yaml, 'https://git.example/base']"
    [result] = results({"kustomization.yaml": overlay, "quota.yaml": documents(quota({"pods": "1"}))["repo.yaml"]})
    expected = sha256(b"(('not-analysed', 'remote base'), 1)").hexdigest()[:32]
    assert list(result["partialFingerprints"].values()) == [expected]


def test_paths_start_at_the_repository_root_and_are_encoded(results, overfull, tmp_path, monkeypatch):
    write(tmp_path, {".git/HEAD": "", "my apps/é#1.yaml": overfull["repo.yaml"]})
    monkeypatch.chdir(tmp_path / "my apps")
    [result] = results({})
    assert uri(result["locations"][0]) == "my%20apps/%C3%A9%231.yaml"


def test_standard_input_has_a_plain_name(results, overfull):
    [result] = results({}, "-", stdin=overfull["repo.yaml"])
    assert uri(result["locations"][0]) == "stdin"


def test_a_folder_is_shown_by_the_file_that_stands_for_it(tmp_path):
    names = ("app/a.yaml", "app/b/Chart.yaml", "app/kustomization.yaml", "plain/README.md", "plain/z.yaml")
    tree = WorkTree(write(tmp_path, dict.fromkeys(names, "")))
    assert in_file(Place("app"), tree) == Place("app/kustomization.yaml")
    assert in_file(Place("plain"), tree) == Place("plain/z.yaml")


def test_suppressed_findings_are_left_out(results, overfull):
    assert results(overfull | {".quota-lint.yaml": "ignore: [{rule: quota-exceeded, reason: known}]"}) == []


def test_results_past_githubs_limit_are_dropped_with_a_warning(cli, refused, monkeypatch):
    monkeypatch.setattr(sarif, "_RESULTS", 3)
    [run] = cli("--format", "sarif", files=refused(5)).json["runs"]
    assert len(run["results"]) == 3
    assert "the 2 least severe" in run["invocations"][0]["toolExecutionNotifications"][-1]["message"]["text"]
