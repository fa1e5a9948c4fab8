import re

import pytest

from support import ROOT

VAULT, JAVA = "vault.hashicorp.com/agent-inject", "instrumentation.opentelemetry.io/inject-java"
SHIPPER = re.search(r"```yaml\n(name: Log shipper.*?)```", (ROOT / "docs/admission.md").read_text(), re.DOTALL)[1]


def defining(team, definition):
    team.files |= {".quota-lint.yaml": "workloads: [injector.yaml]", "injector.yaml": definition}
    return team


def instrumentation(name, cpu, namespace="team"):
    spec = f"java: {{resources: {{requests: {{cpu: {cpu}}}, limits: {{cpu: 9}}}}}}"
    return (f"opentelemetry.io/Instrumentation {name}", spec, namespace)


@pytest.mark.parametrize(("annotations", "cpu"), [({}, "1050m"), ({"logs.example.com/cpu": "1"}, "2")])
def test_the_manuals_injector(team, annotations, cpu):
    defining(team, SHIPPER)(team.web(annotations={"logs.example.com/ship": "true"} | annotations))
    assert team.each("Deployment web") == {"requests.cpu": cpu, "requests.memory": "64Mi"}


def test_a_users_injector_replaces_a_built_in_one(team):
    defining(team, SHIPPER.replace("Log shipper", "Vault Agent"))(team.web(annotations={VAULT: "true"}))
    assert team.each("Deployment web") == {"requests.cpu": "1"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("marks: logs.example.com/\n", "", "needs `marks` or `settings`"),
        ("- name: shipper", "- init: true", "needs either `name` or `from`"),
        ("cpu: 'metadata", "cpu: '$source.metadata", "nothing here is called `source`"),
        ("50m", "lots", "cpu"),
        ("containers:", "container:", "did you mean `containers`"),
    ],
)
def test_a_mistake_in_an_injector_stops_the_run(team, old, new, message):
    ran = defining(team, SHIPPER.replace(old, new))(team.web()).run()
    assert (ran.code, message in ran.err, "injector.yaml:" in ran.err) == (2, True, True)


def test_an_injected_container_gets_a_limit_ranges_defaults(team):
    defaults = ("/LimitRange l", "limits: [{type: Container, default: {ephemeral-storage: 2Gi}}]")
    assert (
        team(team.web(annotations={VAULT: "true"}), defaults).each("Deployment web")["limits.ephemeral-storage"]
        == "4Gi"
    )


def test_a_pod_that_has_the_container_already_gets_no_second(team):
    pod = team.object("/Pod p", "containers: [{name: daprd, resources: {requests: {cpu: 1}}}]")
    pod["metadata"]["annotations"] = {"dapr.io/enabled": "true", "dapr.io/sidecar-cpu-request": "1"}
    assert team(pod).each("Pod p") == {"requests.cpu": "1"}


@pytest.mark.parametrize(
    ("namespace", "pod", "cpu"),
    [
        ({}, {JAVA: "a"}, "2"),
        ({JAVA: "b"}, {}, "3"),
        ({JAVA: "b"}, {JAVA: "true"}, "3"),
        ({JAVA: "b"}, {JAVA: "other/c"}, "4"),
        ({JAVA: "b"}, {JAVA: "false"}, "1"),
        ({}, {JAVA: "true"}, "1"),  # there are two to choose from
    ],
)
def test_which_instrumentation_a_pod_gets(team, namespace, pod, cpu):
    sources = instrumentation("a", 2), instrumentation("b", 3), instrumentation("c", 4, "other")
    team(team.namespace(annotations=namespace), team.web(annotations=pod), *sources)
    assert (team.each("Deployment web")["requests.cpu"], team.findings) == (cpu, [])


@pytest.mark.parametrize(("native", "cpu"), [("true", "2"), ("false", "1")])
def test_a_sidecar_runs_beside_the_init_containers_that_come_after_it(team, native, cpu):
    shipper = SHIPPER.replace("- name: shipper", f"- name: shipper\n        init: true\n        sidecar: {native}")
    defining(team, shipper)(team.web(annotations={"logs.example.com/ship": "true", "logs.example.com/cpu": "1"}))
    assert team.each("Deployment web")["requests.cpu"] == cpu


@pytest.mark.parametrize(("fields", "cpu"), [("", "5"), ("restartPolicy: Always,", "7")])
def test_a_collector_brings_its_init_containers(team, fields, cpu):
    init = f"{{name: setup, {fields} resources: {{requests: {{cpu: 5}}}}}}"
    spec = f"{{mode: sidecar, resources: {{requests: {{cpu: 1}}}}, initContainers: [{init}]}}"
    web = team.web(annotations={"sidecar.opentelemetry.io/inject": "true"})
    assert team(web, ("opentelemetry.io/OpenTelemetryCollector c", spec)).each("Deployment web")["requests.cpu"] == cpu


def test_an_injector_is_tried_only_on_pods_with_its_mark_and_where_its_condition_holds(team):
    always = re.sub(r"when: .*\n +", "", SHIPPER)
    for definition, annotations in ((always, {"other": "true"}), (SHIPPER, {"logs.example.com/ship": "false"})):
        defining(team, definition)(team.web(annotations=annotations))
        assert team.each("Deployment web") == {"requests.cpu": "1"}


def test_the_first_of_several_paths_that_has_resources_gives_the_size(team):
    entry = "{name: agent, resources: [$source.spec.old, $source.spec.java.resources]}"
    source = f"{{group: opentelemetry.io, kind: Instrumentation, annotation: {JAVA}}}"
    defining(team, f"{{name: Agent, marks: {JAVA}, injects: [{{source: {source}, containers: [{entry}]}}]}}")
    assert (
        team(team.web(annotations={JAVA: "a"}), instrumentation("a", 2)).each("Deployment web")["requests.cpu"] == "3"
    )


def test_a_container_with_no_size_anywhere_is_blamed_on_what_asks_for_it(team):
    web = team.web(annotations={"sidecar.opentelemetry.io/inject": "true"})
    [finding] = team(web, ("opentelemetry.io/OpenTelemetryCollector c", "mode: sidecar"), hard="cpu: 9").findings
    assert team.line(finding) == '"sidecar.opentelemetry.io/inject": "true"'


@pytest.mark.parametrize(
    ("annotations", "line"),
    [({}, '"logs.example.com/ship": "true"'), ({"logs.example.com/cpu": "1"}, '"logs.example.com/cpu": "1"')],
)
def test_an_amount_is_blamed_where_it_is_written_and_a_default_on_the_mark(team, annotations, line):
    bounds = ("/LimitRange l", "limits: [{type: Container, min: {cpu: 1001m}, defaultRequest: {cpu: 2}}]")
    pod = team.object("/Pod p", "containers: [{name: a}]", annotations={"logs.example.com/ship": "true"} | annotations)
    assert [team.line(each) for each in defining(team, SHIPPER)(pod, bounds).findings] == [line]


def test_a_limit_below_an_injectors_default_request_is_blamed(team):
    limit = "vault.hashicorp.com/agent-limits-cpu"
    findings = team(team.web(annotations={VAULT: "true", limit: "100m"})).findings
    assert {team.line(each) for each in findings if each["rule"] == "invalid-resources"} == {f'"{limit}": "100m"'}


def test_a_default_that_no_setting_replaces_is_blamed_on_the_mark(team):
    pod = team.object("/Pod p", "containers: [{name: app}]", annotations={VAULT: "true"})
    findings = team(pod, ("/LimitRange l", "limits: [{type: Container, max: {cpu: 400m}}]")).findings
    assert {(each["path"], team.line(each)) for each in findings} == {("all.yaml", f'"{VAULT}": "true"')}
