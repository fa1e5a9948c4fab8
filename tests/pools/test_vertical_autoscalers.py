import pytest

SIZED = "requests: {cpu: 100m}, limits: {cpu: 500m}"
BOUNDS = "minAllowed: {cpu: 200m}, maxAllowed: {cpu: 1}"


def web(resources=SIZED):
    containers = f"[{{name: app, resources: {{{resources}}}}}]"
    return (
        "apps/Deployment web",
        f"{{strategy: {{type: Recreate}}, template: {{spec: {{containers: {containers}}}}}}}",
    )


def autoscaler(policy, fields="", target="web"):
    policies = f"[{{containerName: '*', controlledResources: [cpu], {policy}}}]"
    reference = f"{{kind: Deployment, name: {target}}}"
    spec = f"{{{fields} targetRef: {reference}, resourcePolicy: {{containerPolicies: {policies}}}}}"
    return ("autoscaling.k8s.io/VerticalPodAutoscaler web", spec)


def ranges(team):
    [budget] = team.budgets
    return [budget["keys"][f"{side}.cpu"][level] for side in ("requests", "limits") for level in ("steady", "ceiling")]


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        ([autoscaler(BOUNDS)], ["200m", "1", "1", "5"]),
        ([autoscaler("minAllowed: {cpu: 50m}, maxAllowed: {cpu: 80m}")], ["100m", "100m", "500m", "500m"]),
        ([autoscaler(f"{BOUNDS}, controlledValues: RequestsOnly")], ["200m", "500m", "500m", "500m"]),
        ([autoscaler(f"{BOUNDS}, mode: 'Off'")], ["100m", "100m", "500m", "500m"]),
        ([autoscaler(f"{BOUNDS}, mode: false")], ["100m", "100m", "500m", "500m"]),
        ([autoscaler("controlledValues: RequestsOnly")], ["100m", "500m", "500m", "500m"]),
        (
            [autoscaler("maxAllowed: {cpu: 0}"), ("/LimitRange l", "limits: [{type: Container, max: {cpu: 2}}]")],
            ["100m", "400m", "500m", "2"],
        ),
        (
            [
                autoscaler(BOUNDS),
                ("/LimitRange l", "limits: [{type: PersistentVolumeClaim, max: {cpu: 1, storage: 1Gi}}]"),
            ],
            ["200m", "1", "1", "5"],
        ),
        ([autoscaler(BOUNDS, "updatePolicy: {updateMode: 'Off'},")], ["100m", "100m", "500m", "500m"]),
        ([autoscaler(f"{BOUNDS}}}, {{containerName: app, maxAllowed: {{cpu: 200m}}")], ["100m", "200m", "500m", "1"]),
        (
            [autoscaler(BOUNDS), ("/LimitRange l", "limits: [{type: Container, max: {cpu: 2}}]")],
            ["200m", "400m", "1", "2"],
        ),
    ],
)
def test_the_range_of_requests_and_limits(team, objects, expected):
    team(web(), *objects, hard="requests.cpu: 99, limits.cpu: 99")
    assert (ranges(team), team.findings) == (expected, [])


@pytest.mark.parametrize(
    ("resources", "expected"),
    [
        ("", ["0", "1", "0", "0"]),
        ("requests: {cpu: 100m}", ["100m", "1", "0", "0"]),
        ("requests: {cpu: 0}, limits: {cpu: 0}", ["0", "1", "0", "0"]),
        ("requests: {cpu: 0}, limits: {cpu: 500m}", ["0", "1", "500m", "1"]),
        ("requests: {cpu: 100m}, limits: {cpu: 0}", ["100m", "1", "0", "0"]),
    ],
)
@pytest.mark.parametrize("others", [[], [("/LimitRange l", "limits: [{type: Pod, max: {cpu: 2}}]")]])
def test_a_container_with_no_ratio_to_keep(team, resources, others, expected):
    team(web(resources), autoscaler("maxAllowed: {cpu: 1}"), *others, hard="requests.cpu: 99, limits.cpu: 99")
    assert ranges(team) == expected


def test_a_maximum_that_is_not_known_bounds_nothing(team):
    bounds = ("/LimitRange l", "limits: [{type: Pod, max: {cpu: '${CPU}'}}]")
    assert ranges(team(web(), autoscaler(BOUNDS), bounds)) == ["200m", "1", "1", "5"]


def test_no_pod_is_refused_at_the_maximum(team):
    both = web(f"{SIZED}}}}}, {{name: other, resources: {{{SIZED}")
    bounds = ("/LimitRange l", "limits: [{type: Pod, max: {cpu: 2}}]")
    assert team(both, autoscaler("maxAllowed: {cpu: 1}"), bounds).findings == []


def test_only_the_controlled_resources_of_regular_containers_change(team):
    pod = team.web(pod="initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 1}}}],")
    team(pod, autoscaler("minAllowed: {cpu: 2, memory: 1Gi}"))
    assert team.each("Deployment web") == {"requests.cpu": "3"}


@pytest.mark.parametrize(("hard", "state"), [("requests.memory: 9Gi", "partial"), ("limits.memory: 9Gi", "full")])
def test_with_no_policy_any_request_may_grow_but_no_limit_appears(team, hard, state):
    bare = ("autoscaling.k8s.io/VerticalPodAutoscaler web", "targetRef: {kind: Deployment, name: web}")
    [row] = team(web(), bare, hard=hard).run("--format", "json").json["coverage"]
    assert row["state"] == state


def test_a_startup_boost_is_not_counted(team):
    assert "startup boost" in team(web(), autoscaler(f"{BOUNDS}, startupBoost: {{cpu: {{factor: 3}}}}")).notes


@pytest.mark.parametrize(
    "target",
    [
        ("sparkoperator.k8s.io/SparkApplication web", "{driver: {cores: 1}, executor: {cores: 1}}"),
        ("kairon.zyvor.dev/MachineSet web", "{replicas: 1, template: {spec: {}}}"),
    ],
)
def test_what_has_no_pods_of_its_own_is_no_target(team, target):
    title, spec = autoscaler(BOUNDS)
    kind = team.object(*target)["kind"]
    assert "which was not found" in team(target, (title, spec.replace("Deployment", kind))).notes


def test_a_default_limit_is_scaled_too(team):
    defaults = ("/LimitRange l", "limits: [{type: Container, default: {cpu: 300m}}]")
    assert ranges(team(web("requests: {cpu: 100m}"), autoscaler(BOUNDS), defaults)) == ["200m", "1", "600m", "3"]


@pytest.mark.parametrize(("hard", "state"), [("limits.cpu: 9", "partial"), ("pods: 9", "full")])
def test_with_no_maximum_there_is_no_ceiling(team, hard, state):
    [row] = team(web(), autoscaler(""), hard=hard).run("--format", "json").json["coverage"]
    assert row["state"] == state


def test_a_minimum_that_takes_the_limit_past_a_limit_range_is_blamed(team):
    bounds = ("/LimitRange l", "limits: [{type: Container, max: {cpu: 600m}}]")
    [finding] = team(web(), autoscaler(BOUNDS), bounds).findings
    assert (finding["rule"], team.line(finding)) == ("limit-range-violation", '"cpu": "200m"')
    assert "1 (from VerticalPodAutoscaler web)" in finding["message"]
    assert finding["fix"] == "set limits.cpu to 600m or less, by changing VerticalPodAutoscaler web"


def test_a_minimum_that_the_pod_meets_already_is_not_blamed(team):
    bounds = ("/LimitRange l", "limits: [{type: Container, max: {cpu: 400m}}]")
    [finding] = team(autoscaler("minAllowed: {cpu: 100m}"), web(), bounds).findings
    assert (team.line(finding), "VerticalPodAutoscaler" in str(finding)) == ('"cpu": "500m"', False)


@pytest.mark.parametrize(("cap", "amount"), [("900m", "1"), ("2", "5")])
def test_a_sizing_finding_names_the_autoscaler(team, cap, amount):
    ran = team(web(), autoscaler(BOUNDS), hard=f"limits.cpu: {cap}").run()
    assert f"container app: {amount} (from VerticalPodAutoscaler web)" in ran.out


def test_the_first_pod_has_no_recommendation_to_supply_a_request(team):
    assert team(web(""), autoscaler(BOUNDS), hard="requests.cpu: 9").rules == ["undeclared-quota-key"]


def test_a_missing_target_is_told(team):
    assert "resizes Deployment api, which was not found" in team(web(), autoscaler(BOUNDS, target="api")).notes


def test_only_the_targets_own_pods_are_resized(team):
    config = team.web() | {"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentConfig"}
    config["spec"] |= {"replicas": 1, "strategy": {"resources": {"requests": {"cpu": "100m"}}}}
    title, spec = autoscaler(BOUNDS)
    team(config, (title, spec.replace("Deployment", "DeploymentConfig")))
    assert team.each("DeploymentConfig web (deployer)") == {"requests.cpu": "100m"}


def test_a_pod_that_only_its_autoscaler_brings_into_a_scope_has_no_ceiling_there(team):
    title, spec = autoscaler("maxAllowed: {cpu: 1}")
    scoped = ("/ResourceQuota q", "{hard: {requests.memory: 1Gi}, scopes: [NotBestEffort]}")
    [budget] = team(web(""), (title, spec.replace("[cpu]", "[cpu, memory]")), scoped, hard="").budgets
    assert budget["keys"]["requests.memory"]["ceiling"] is None


def test_the_graph_shows_what_resizes_and_what_bounds_a_workload(team):
    bounds = ("/LimitRange l", "limits: [{type: PersistentVolumeClaim, max: {storage: 1Gi}}]")
    claim = ("/PersistentVolumeClaim data", "resources: {requests: {storage: 1Gi}}")
    graph = team(web(), autoscaler(BOUNDS), bounds, claim, hard="").run("graph", "--format", "json").json
    kinds = {node["id"]: node["kind"] for node in graph["nodes"]}
    assert {(kinds[edge["source"]], kinds[edge["target"]]) for edge in graph["edges"]} >= {
        ("VerticalPodAutoscaler", "Deployment"),
        ("LimitRange", "Deployment"),
        ("LimitRange", "PersistentVolumeClaim"),
    }
