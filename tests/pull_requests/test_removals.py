"""A finding that goes away counts as fixed only if what it was about now fits."""

import json

import pytest

from gardens import garden, shoot, stream
from manifests import rules
from pull_requests.scratch import deployment, overlay, quota
from support import needs

pytestmark = needs("git")

CONFIG = ".quota-lint.yaml"
OVER = {"k8s/quota.yaml": quota(4), "k8s/web.yaml": deployment(replicas=6), "k8s/api.yaml": deployment("api", 1)}
BARE = OVER | {"k8s/web.yaml": deployment(cpu=None)}
PODS_ONLY = quota(99).replace("requests.cpu", "pods")
RULE = """
    id: few
    severity: error
    summary: Too many.
    target: pod
    parameters: {most: 2}
    assert: counts.steady <= parameters.most
"""


SCOPED = "  scopes: [NotTerminating]\n"
INVALID = deployment(cpu=2) + "            limits: {cpu: 1}\n"


def limit_range(limits, name="limits"):
    metadata = f"{{name: {name}, namespace: ci}}"
    return f"apiVersion: v1\nkind: LimitRange\nmetadata: {metadata}\nspec:\n  limits: [{{type: Container, {limits}}}]\n"


@pytest.fixture
def change(repo, since):
    """How many findings are fixed, and what is loosened. A file that is None is deleted."""

    def run(before, after):
        repo.commit(before)
        for path in [path for path, text in after.items() if text is None]:
            repo.git("rm", path)
        report = since(files={path: text for path, text in after.items() if text is not None})["since"]
        return report["fixed"], {each["what"]: each["findings"] for each in report.get("removed", ())}

    return run


@pytest.mark.parametrize("before", [OVER, BARE], ids=["shortage", "missing value"])
@pytest.mark.parametrize(
    ("after", "said"),
    [
        ({"k8s/quota.yaml": None}, "ResourceQuota quota in ci is removed"),
        ({"k8s/quota.yaml": PODS_ONLY}, "ResourceQuota quota in ci no longer caps requests.cpu"),
        ({CONFIG: "exclude: [web.yaml]"}, "k8s/web.yaml is no longer checked"),
        ({CONFIG: "exclude: [quota.yaml]"}, "k8s/quota.yaml is no longer checked"),
    ],
)
def test_removing_or_hiding_fixes_nothing(change, before, after, said):
    assert change(before, after) == (0, {said: 1})


@pytest.mark.parametrize(("before", "rule"), [(OVER, "quota-exceeded"), (BARE, "undeclared-quota-key")])
@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("rules: {RULE: off, quota-pressure: error}", "RULE is turned off"),
        ("ignore: [{rule: RULE, reason: later}]", "RULE is newly suppressed or overridden"),
        ("overrides: [{paths: [k8s/], rules: {RULE: off}}]", "RULE is newly suppressed or overridden"),
    ],
)
def test_silencing_fixes_nothing(change, before, rule, config, said):
    fixed, loosened = change(before, {CONFIG: config.replace("RULE", rule)})
    assert (fixed, list(loosened)) == (0, [said.replace("RULE", rule)])


@pytest.mark.parametrize(
    ("after", "said"),
    [
        (
            {"k8s/quota.yaml": quota("4 # quota-lint: ignore[quota-exceeded] later")},
            "quota-exceeded is newly suppressed or overridden",
        ),
        (
            {"k8s/quota.yaml": quota(4) + "  scopes: [Terminating]\n"},
            "ResourceQuota quota in ci no longer covers Deployment api",
        ),
        ({"k8s/web.yaml": None, "examples/web.yaml": OVER["k8s/web.yaml"]}, "examples/web.yaml is no longer checked"),
        ({"k8s/web.yaml": deployment(replicas="${COUNT}")}, "ci is now checked partly (value kept outside git)"),
    ],
)
def test_other_ways_to_lose_sight_of_a_shortage(change, after, said):
    assert change(OVER, after) == (0, {said: 1})


def test_excluded_overlay(change):
    files = {"base/kustomization.yaml": overlay("web.yaml"), "base/web.yaml": deployment(replicas=6)}
    for name, cpu in (("dev", 9), ("prod", 4)):
        files |= {f"{name}/kustomization.yaml": overlay("../base", "quota.yaml"), f"{name}/quota.yaml": quota(cpu)}
    assert change(files, {CONFIG: "exclude: [prod/]"}) == (0, {"prod is no longer checked": 1})


def test_removed_reservation(change):
    before = OVER | {"k8s/web.yaml": deployment(), CONFIG: "reserved: [{amounts: {cpu: 3}}]"}
    assert change(before, {CONFIG: None}) == (0, {"the room reserved in ResourceQuota quota in ci is removed": 1})


@pytest.mark.parametrize(
    ("config", "said"),
    [("{}", "few is deleted"), ("{policies: [few.yaml], parameters: {few: {most: 9}}}", "few is changed")],
)
def test_own_rule(change, config, said):
    before = OVER | {"k8s/quota.yaml": quota(9), "few.yaml": RULE, CONFIG: "policies: [few.yaml]"}
    assert change(before, {CONFIG: config}) == (0, {said: 1})


@pytest.mark.parametrize(
    ("after", "said"), [({CONFIG: "{}"}, "few is deleted"), ({"few.yaml": RULE.replace("<=", "!=")}, "few is changed")]
)
def test_own_rule_that_is_on_only_in_one_namespace(change, after, said):
    config = "{policies: [few.yaml], rules: {few: off}, overrides: [{namespace: ci, rules: {few: on}}]}"
    before = {"quota.yaml": quota(9), "web.yaml": deployment(replicas=6), "few.yaml": RULE, CONFIG: config}
    assert change(before, after) == (0, {said: 1})


def test_removed_limit_range_fixes_no_violation(change):
    before = OVER | {"k8s/web.yaml": deployment(replicas=1, cpu=2), "k8s/limits.yaml": limit_range("max: {cpu: 1}")}
    assert change(before, {"k8s/limits.yaml": None}) == (0, {"LimitRange limits in ci is removed": 1})


def test_loosening_is_said_even_if_it_hides_nothing(change):
    after = {CONFIG: "{fail-on: error, rules: {quota-exceeded: warning}}"}
    assert change(OVER | {CONFIG: ""}, after) == (
        0,
        {"quota-exceeded is lowered to warning": 0, "fail-on is raised to error": 0},
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (OVER, {"k8s/quota.yaml": quota(9)}),
        (OVER, {"k8s/quota.yaml": quota(9).replace("name: quota", "name: renamed").replace("requests.cpu", "cpu")}),
        (OVER, {"k8s/web.yaml": None}),
        (OVER, {"k8s/web.yaml": "# Moved to another repository"}),
        (
            OVER | {"k8s/kustomization.yaml": overlay("quota.yaml", "web.yaml")},
            {"k8s/kustomization.yaml": overlay("quota.yaml")},
        ),
        (
            OVER | {"k8s/kustomization.yaml": overlay("quota.yaml", "web.yaml")},
            {"k8s/kustomization.yaml": overlay("quota.yaml"), "examples/kustomization.yaml": "resources: [../k8s]"},
        ),
        (OVER, {"k8s/web.yaml": "# web has moved"}),
        (OVER, {"k8s/web.yaml": "# This Deployment has moved"}),
        (OVER | {"examples/web.yaml": OVER["k8s/web.yaml"]}, {"k8s/web.yaml": None}),
        (BARE, {"k8s/site.yaml": deployment(), CONFIG: "exclude: [web.yaml]"}),
        (BARE, {"k8s/web.yaml": deployment(), "k8s/api.yaml": deployment("api", "${COUNT}")}),
        (OVER, {"k8s/quota.yaml": quota(9) + SCOPED}),
        (OVER, {"k8s/quota.yaml": quota(4) + SCOPED, "k8s/web.yaml": None}),
        (
            OVER | {"k8s/quota.yaml": quota(4) + SCOPED},
            {
                "k8s/quota.yaml": quota(5) + SCOPED,
                "k8s/web.yaml": OVER["k8s/web.yaml"] + "      activeDeadlineSeconds: 9",
            },
        ),
        ({"k8s/web.yaml": INVALID}, {"k8s/web.yaml": None}),
        (BARE, {"k8s/web.yaml": deployment()}),
        (BARE, {"k8s/limits.yaml": limit_range("default: {cpu: 1}")}),
        (OVER | {"k8s/quota.yaml": quota(9) + "    pod: 9\n"}, {"k8s/quota.yaml": quota(9) + "    pods: 9\n"}),
    ],
)
def test_real_fixes_are_counted(change, before, after):
    assert change(before, after) == (1, {})


NO_QUOTA = "ResourceQuota quota in ci is removed"
LIMITS = {"k8s/limits.yaml": limit_range("max: {cpu: 8}")}
FITS = {"k8s/quota.yaml": quota(4), "k8s/web.yaml": deployment()}


@pytest.mark.parametrize(
    ("before", "after", "fixed", "said"),
    [
        (
            OVER | {"k8s/quota.yaml": quota(4) + "    configmaps: 9\n"},
            {"k8s/quota.yaml": quota(9)},
            1,
            {"ResourceQuota quota in ci no longer caps configmaps": 0},
        ),
        (
            OVER | {"k8s/quota.yaml": quota(9), "few.yaml": RULE, CONFIG: "policies: [few.yaml]"},
            {"k8s/quota.yaml": None, "k8s/web.yaml": deployment()},
            1,
            {NO_QUOTA: 0},
        ),
        (
            FITS | {"k8s/web.yaml": deployment() + "      priorityClassName: high"},
            {"k8s/quota.yaml": None},
            0,
            {NO_QUOTA: 1},
        ),
        (FITS | {"k8s/quota.yaml": quota(4) + "  scopes: [Odd]"}, {"k8s/quota.yaml": None}, 0, {NO_QUOTA: 1}),
        (
            LIMITS | {"k8s/web.yaml": INVALID, "k8s/kept.yaml": limit_range("min: {memory: 1Mi}", "kept")},
            {"k8s/limits.yaml": None, "k8s/web.yaml": deployment()},
            1,
            {"LimitRange limits in ci is removed": 0},
        ),
        (
            FITS | {"k8s/limits.yaml": limit_range("min: {cpu: 2}, max: {cpu: 1}")},
            {"k8s/limits.yaml": None},
            1,
            {"LimitRange limits in ci is removed": 0},
        ),
        (
            FITS | {"k8s/limits.yaml": limit_range("max: many")},
            {"k8s/limits.yaml": None},
            0,
            {"LimitRange limits in ci is removed": 1},
        ),
        (FITS | LIMITS, {"k8s/limits.yaml": limit_range("max: {cpu: 8}", "renamed")}, 0, {}),
    ],
    ids=[
        "another key",
        "own rule",
        "a note",
        "a refused quota",
        "not its doing",
        "a refused LimitRange",
        "unread",
        "renamed",
    ],
)
def test_a_removal_hides_only_the_findings_that_rest_on_it(change, before, after, fixed, said):
    assert change(before, after) == (fixed, said)


def test_a_quota_in_another_namespace_does_not_make_a_removal_a_fix(change):
    before = {"k8s/a.yaml": quota(4), "k8s/b.yaml": quota(4, "other"), "k8s/web.yaml": deployment(replicas="${N}")}
    assert change(before, {"k8s/a.yaml": None}) == (0, {NO_QUOTA: 1})


def test_removing_the_quota_of_objects_with_no_namespace_fixes_nothing(change):
    before = {f"k8s/{name}.yaml": quota(4, name) for name in "bc"} | {"k8s/a.yaml": quota(4, "")}
    before |= {"k8s/web.yaml": deployment(cpu=None, namespace="")}
    before["k8s/kustomization.yaml"] = overlay("a.yaml", "b.yaml", "c.yaml", "web.yaml")
    assert change(before, {"k8s/a.yaml": ""}) == (0, {"ResourceQuota quota is removed": 1})


def test_deleting_a_faulty_example_fixes_it(change):
    example = {"examples/quota.yaml": quota(1).replace("requests.cpu", "nvidia.com/gpu")}
    assert change(FITS | example, dict.fromkeys(example)) == (1, {})


def test_a_shoot_that_moves_to_an_account_with_unknown_limits_fixes_nothing(change):
    before = garden(shoot("a"), shoot("b"), limits={"natGateways": 1}, shootLimit=9)
    after = garden(shoot("a"), shoot("b", credentialsBindingName="other"), limits={"natGateways": 1}, shootLimit=9)
    fixed, loosened = change(before, after)
    assert (fixed, ["is now checked partly" in each for each in loosened]) == (0, [True])


def test_an_excluded_overlay_is_named_though_its_objects_lie_in_a_base(change):
    files = {"base/kustomization.yaml": overlay("web.yaml"), "base/web.yaml": INVALID}
    files |= {f"{name}/kustomization.yaml": overlay("../base") for name in ("dev", "prod")}
    assert change(files, {CONFIG: "exclude: [prod/]"}) == (0, {"prod is no longer checked": 1})


def test_a_gap_that_is_closed_is_fixed_while_its_cluster_has_a_quota(change):
    remote = overlay("https://git.example.invalid/team/apps//web?ref=main", "a.yaml", "b.yaml")
    before = {"k8s/kustomization.yaml": remote, "k8s/a.yaml": quota(4), "k8s/b.yaml": quota(4, "other")}
    assert change(before, {"k8s/kustomization.yaml": overlay("b.yaml"), "k8s/a.yaml": None}) == (1, {NO_QUOTA: 0})


def test_closing_line(repo, cli):
    commit = repo.commit(OVER)
    repo.git("rm", "k8s/quota.yaml")
    loosened = "Loosened: ResourceQuota quota in ci is removed, which hides 1 finding."
    assert f"Since main ({commit[:7]}): 1 quota affected. {loosened}\n" in cli("--since=main").out


@pytest.mark.parametrize(("limits", "is_cause"), [("default: {cpu: 1}", True), ("default: {memory: 1Gi}", False)])
def test_deleted_limit_range_is_named_as_the_cause(repo, since, limits, is_cause):
    repo.commit((BARE if is_cause else OVER) | {"k8s/quota.yaml": quota(9), "k8s/limits.yaml": limit_range(limits)})
    repo.git("rm", "k8s/limits.yaml")
    found = since(files={"k8s/web.yaml": BARE["k8s/web.yaml"]})["findings"]
    assert rules(found) == ["undeclared-quota-key"]
    cause = "this change removes LimitRange limits (k8s/limits.yaml), which gave the default. Fix: restore LimitRange"
    assert (cause in found[0]["message"]) == is_cause


def test_note_that_goes_with_its_quota_is_not_fixed(change):
    kustomization = overlay("https://git.example.invalid/team/apps//web?ref=main", "quota.yaml")
    before = {"k8s/kustomization.yaml": kustomization, "k8s/quota.yaml": quota(4)}
    after = {"k8s/kustomization.yaml": kustomization.replace("  - quota.yaml\n", ""), "k8s/quota.yaml": None}
    assert change(before, after) == (0, {"ResourceQuota quota in ci is removed": 1})


def test_overlay_that_breaks_with_its_quota_gone_fixes_nothing(change):
    before = BARE | {"k8s/kustomization.yaml": overlay("web.yaml", "quota.yaml")}
    before["k8s/web.yaml"] = deployment(cpu="lots")
    assert change(before, {"k8s/quota.yaml": None})[0] == 0


def test_a_limit_range_that_gave_no_default_is_not_named(repo, since):
    for_pods = limit_range("max: {cpu: 9}").replace("Container", "Pod")
    repo.commit(OVER | {"k8s/quota.yaml": quota(9), "k8s/a.yaml": for_pods})
    repo.git("rm", "k8s/a.yaml")
    [found] = since(files={"k8s/web.yaml": BARE["k8s/web.yaml"]})["findings"]
    assert "LimitRange limits" not in found["message"]


def test_a_removed_default_is_not_named_for_a_shortage(repo, since):
    repo.commit(OVER | {"k8s/quota.yaml": quota(9), "k8s/a.yaml": limit_range("default: {cpu: 1}")})
    repo.git("rm", "k8s/a.yaml")
    [found] = since(files={"k8s/quota.yaml": quota(4)})["findings"]
    assert "LimitRange" not in found["message"]


def test_what_a_broken_overlay_held_is_not_removed(change):
    kustomization = overlay("web.yaml", "quota.yaml", "limits.yaml")
    before = OVER | LIMITS | {"k8s/kustomization.yaml": kustomization}
    assert change(before, {"k8s/kustomization.yaml": kustomization + "namespace: ["}) == (0, {})


def test_a_finding_in_a_file_that_breaks_is_not_fixed_though_no_quota_is_near(change):
    assert change({"k8s/web.yaml": INVALID}, {"k8s/web.yaml": deployment(replicas="many")})[0] == 0


def test_a_shoot_that_is_excluded_fixes_no_shortage_of_gateways(change):
    before = garden(shoot("a"), limits={"natGateways": 1}, shootLimit=9) | {"garden/b.yaml": stream(shoot("b"))}
    config = json.dumps(json.loads(before[CONFIG]) | {"exclude": ["b.yaml"]})
    assert change(before, {CONFIG: config}) == (0, {"garden/b.yaml is no longer checked": 1})
