import json

import pytest

ON, INJECT, LINKERD = {"istio-injection": "enabled"}, "sidecar.istio.io/inject", "linkerd.io/inject"
PROXY = {"config.linkerd.io/proxy-cpu-request": "100m"}
LARGE_INIT = "initContainers: [{name: i, resources: {requests: {cpu: 5}}}],"
MOUNTS_TOKEN = (
    "initContainers: [{name: i, volumeMounts: [{mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}],"
)


@pytest.mark.parametrize(
    ("namespace", "pod", "is_injected"),
    [
        (ON, {}, True),
        ({"istio.io/rev": "blue"}, {}, True),
        ({}, {"labels": {INJECT: "true"}}, True),
        ({}, {"labels": {"istio.io/rev": "blue"}}, True),
        (ON, {"labels": {INJECT: "true"}, "annotations": {INJECT: "false"}}, True),
        ({}, {"annotations": {INJECT: "true"}}, False),
        ({}, {"labels": {INJECT: "yes"}}, False),
        (ON, {"annotations": {"inject.istio.io/templates": "sidecar, gateway"}}, True),
        (ON, {"labels": {INJECT: "false"}}, False),
        (ON, {"annotations": {INJECT: "false"}}, False),
        (ON, {"pod": "hostNetwork: true,"}, False),
        (ON, {"annotations": {"inject.istio.io/templates": "gateway"}}, False),
        (ON, {"annotations": {"sidecar.istio.io/status": "{}"}}, False),
        ({"istio-injection": "disabled", "istio.io/rev": "blue"}, {"labels": {INJECT: "true"}}, False),
        ({"istio.io/dataplane-mode": "ambient"}, {}, False),
    ],
)
def test_when_istio_injects(team, namespace, pod, is_injected):
    proxied = {"requests.cpu": "1100m", "requests.memory": "128Mi", "limits.cpu": "2", "limits.memory": "1Gi"}
    each = team(team.namespace(labels=namespace), team.web(**pod), hard="requests.cpu: 99").each("Deployment web")
    assert each == (proxied if is_injected else {"requests.cpu": "1"})
    assert ("Istio's defaults" in team.notes) is is_injected


def test_istio_leaves_kube_system_alone(team):
    team(team.web("kube-system", labels={INJECT: "true"}))
    assert team.each("Deployment web", "kube-system") == {"requests.cpu": "1"}


@pytest.mark.parametrize(("templates", "is_told"), [("sidecar,spire", True), ("sidecar,gateway", False)])
def test_a_custom_injection_template_is_not_counted(team, templates, is_told):
    team(team.namespace(labels=ON), team.web(annotations={"inject.istio.io/templates": templates}))
    assert ("custom injection template" in team.notes) is is_told


@pytest.mark.parametrize(
    ("hard", "is_told"), [("pods: 9, requests.cpu: 9", True), ("pods: 9, requests.storage: 1Gi", False)]
)
def test_an_assumed_size_matters_only_to_a_cap_on_sizes(team, hard, is_told):
    assert ("Istio's defaults" in team(team.namespace(labels=ON), team.web(), hard=hard).notes) is is_told


def test_one_istio_annotation_drops_all_defaults_and_is_blamed(team):
    web = team.web(annotations={"sidecar.istio.io/proxyMemory": "64Mi"})
    [finding] = team(team.namespace(labels=ON), web, hard="requests.cpu: 9").findings
    assert (finding["rule"], team.line(finding)) == ("undeclared-quota-key", '"sidecar.istio.io/proxyMemory": "64Mi"')


@pytest.mark.parametrize(
    ("version", "annotations", "cpu"),
    [("1.33", {}, "5100m"), ("1.32", {}, "5"), ("1.33", {"sidecar.istio.io/nativeSidecar": "false"}, "5")],
)
def test_a_native_sidecar_runs_beside_the_init_containers(team, version, annotations, cpu):
    team.files = {".quota-lint.yaml": f"kubernetes-version: '{version}'"}
    web = team.web(pod=LARGE_INIT, annotations=annotations)
    assert team(team.namespace(labels=ON), web).each("Deployment web")["requests.cpu"] == cpu


def test_istios_own_settings_are_read(team):
    values = json.dumps({"global": {"proxy": {"resources": {"requests": {"cpu": "10m"}, "limits": None}}}})
    injector = team.config_map("istio-sidecar-injector", "istio-system", values=values)
    operator = team.object("install.istio.io/IstioOperator mesh", f"values: {values}", "istio-system")
    for install, kept in ((injector, {}), (operator, {"requests.memory": "128Mi"})):
        team(team.namespace(labels=ON), team.web(), install)
        assert (team.each("Deployment web"), team.notes) == ({"requests.cpu": "1010m"} | kept, "")


def test_an_injectors_config_map_with_no_values_leaves_istios_defaults(team):
    team(team.namespace(labels=ON), team.web(), team.config_map("istio-sidecar-injector", "istio-system", config="{}"))
    assert team.each("Deployment web")["requests.cpu"] == "1100m"


def test_a_namespaces_label_reaches_gateway_pods(team):
    proxy = ("actions-gateway.com/EgressProxy out", "{}")
    assert team(team.namespace(labels=ON), proxy).each("EgressProxy out (proxy)")["requests.cpu"] == "110m"


@pytest.mark.parametrize(
    ("namespace", "pod", "cpu"),
    [
        ({LINKERD: "enabled"}, {}, "1100m"),
        ({LINKERD: "disabled"}, {"annotations": {LINKERD: "ingress"}}, "1100m"),
        ({LINKERD: "enabled"}, {"annotations": {"config.linkerd.io/proxy-cpu-request": "5m"}}, "1005m"),
        ({LINKERD: "enabled"}, {"annotations": {LINKERD: "disabled"}}, "1"),
        ({}, {"labels": {LINKERD: "enabled"}}, "1"),
        ({LINKERD: "enabled"}, {"pod": "hostNetwork: true,"}, "1"),
        ({LINKERD: "enabled"}, {"pod": "automountServiceAccountToken: false,"}, "1"),
        ({LINKERD: "enabled"}, {"pod": f"automountServiceAccountToken: false, {MOUNTS_TOKEN}"}, "1100m"),
        (
            {LINKERD: "enabled"},
            {"pod": "initContainers: [{name: linkerd-proxy}],", "annotations": dict.fromkeys(PROXY, "5")},
            "1",
        ),
        ({LINKERD: "enabled"}, {"pod": LARGE_INIT}, "5100m"),
        ({LINKERD: "enabled", "config.linkerd.io/proxy-enable-native-sidecar": "false"}, {"pod": LARGE_INIT}, "5"),
    ],
)
def test_when_linkerd_injects(team, namespace, pod, cpu):
    team(team.namespace(annotations=namespace | PROXY), team.web(**pod))
    assert team.each("Deployment web") == {"requests.cpu": cpu}


def test_linkerds_settings_do_not_matter_to_a_proxy_whose_size_is_all_stated(team):
    amounts = {"cpu": "1", "memory": "1Gi"}
    sizes = {
        f"config.linkerd.io/proxy-{name}-{side}": amounts[name] for name in amounts for side in ("request", "limit")
    }
    assert team(team.web(annotations={LINKERD: "enabled"} | sizes), hard="requests.cpu: 9").findings == []


def test_linkerds_own_settings_are_read(team):
    config = team.config_map(
        "linkerd-config", "linkerd", values="proxy: {resources: {cpu: {request: 100m, limit: ''}}}"
    )
    team(team.web(annotations={LINKERD: "enabled"}), config, hard="requests.cpu: 9")
    assert (team.each("Deployment web"), team.findings) == ({"requests.cpu": "1100m"}, [])


@pytest.mark.parametrize(("name", "installs"), [("linkerd-control-plane", True), ("linkerd-viz", False)])
def test_a_mesh_from_an_unread_chart_raises_no_alarm(team, name, installs):
    chart = f"chart: {{spec: {{chart: {name}, sourceRef: {{kind: HelmRepository, name: mesh}}}}}}"
    release = team.object("helm.toolkit.fluxcd.io/HelmRelease mesh", chart, "mesh")
    source = team.object("source.toolkit.fluxcd.io/HelmRepository mesh", "url: https://charts.example.invalid", "mesh")
    team(team.web(annotations={LINKERD: "enabled"}), release, source, hard="requests.cpu: 9")
    assert team.rules == ([] if installs else ["undeclared-quota-key"])
    assert ("linkerd-proxy is not counted" in team.notes) is installs


def test_a_mesh_from_an_unread_base_is_not_counted(team):
    team.files["kustomization.yaml"] = "resources: [all.yaml, 'https://example.invalid/infra/mesh//istiod?ref=v1']"
    assert "istio-proxy is not counted" in team(team.web(labels={"sidecar.istio.io/inject": "true"})).notes


def test_labels_that_argo_puts_on_a_namespace_bring_sidecars_and_quotas(team):
    labels = "managedNamespaceMetadata: {labels: {istio-injection: enabled, tenant: a}}"
    labels += ", syncOptions: [CreateNamespace=true]"
    spec = f"{{source: {{repoURL: x, path: web}}, destination: {{name: a, namespace: team}}, syncPolicy: {{{labels}}}}}"
    selecting = "{selector: {labels: {matchLabels: {tenant: a}}}, quota: {hard: {cpu: 1}}}"
    team.files["web/web.yaml"] = json.dumps(team.web())
    team.files["web/quota.yaml"] = json.dumps(team.object("quota.openshift.io/ClusterResourceQuota a", selecting, ""))
    team(("argoproj.io/Application web", spec), hard="")
    assert (team.rules, team.each("Deployment web")["cpu"]) == (["quota-exceeded"], "1100m")


def istio_operator(team, name, spec):
    return team.object(f"install.istio.io/IstioOperator {name}", spec, "istio-system")


def proxy_cpu(cpu):
    return f"global: {{proxy: {{resources: {{requests: {{cpu: {cpu}}}}}}}}}"


@pytest.mark.parametrize(
    ("namespace", "pod", "cpu"),
    [({}, {}, "1100m"), ({"istio-injection": "disabled"}, {}, "1"), ({}, {"labels": {INJECT: "false"}}, "1")],
)
def test_istio_can_inject_into_every_namespace(team, namespace, pod, cpu):
    install = istio_operator(team, "mesh", "values: {sidecarInjectorWebhook: {enableNamespacesByDefault: true}}")
    assert (
        team(team.namespace(labels=namespace), team.web(**pod), install).each("Deployment web")["requests.cpu"] == cpu
    )


@pytest.mark.parametrize(
    ("config", "pod", "cpu"),
    [
        ("policy: disabled", {}, "1"),
        ("policy: disabled", {"annotations": {INJECT: "true"}}, "1010m"),
        ("{policy: disabled, alwaysInjectSelector: [{matchLabels: {a: b}}]}", {"labels": {"a": "b"}}, "1010m"),
        ("{policy: enabled, neverInjectSelector: [{matchLabels: {a: b}}]}", {"labels": {"a": "b"}}, "1"),
        ("{policy: enabled, neverInjectSelector: [{}]}", {}, "1010m"),
        ("{policy: enabled, neverInjectSelector: [{matchLabels: {a: b}}]}", {"labels": {"a": "c"}}, "1010m"),
    ],
)
def test_istios_injection_policy(team, config, pod, cpu):
    injector = team.config_map("istio-sidecar-injector", "istio-system", config=config, values=proxy_cpu("10m"))
    assert team(team.namespace(labels=ON), team.web(**pod), injector).each("Deployment web") == {"requests.cpu": cpu}


@pytest.mark.parametrize(("revision", "cpu"), [("old", "1010m"), ("new", "1500m"), ("tag", "1100m")])
def test_each_istio_revision_has_its_own_settings(team, revision, cpu):
    sizes = {"old": "10m", "new": "500m"}
    installs = [
        istio_operator(team, name, f"{{revision: {name}, values: {{{proxy_cpu(sizes[name])}}}}}") for name in sizes
    ]
    team(team.namespace(labels={"istio.io/rev": revision}), team.web(), *installs, hard="requests.cpu: 99")
    assert (team.each("Deployment web")["requests.cpu"], "Istio's defaults" in team.notes) == (cpu, revision == "tag")


OPERATOR, SAIL, SMALL = "install.istio.io/IstioOperator", "sailoperator.io/Istio", proxy_cpu("10m")


@pytest.mark.parametrize(
    ("labels", "installs"),
    [
        ({"istio.io/rev": "tag"}, [(f"{OPERATOR} a", f"{{revision: blue, values: {{{SMALL}}}}}")]),
        (
            {"istio.io/rev": "blue"},
            [
                (f"{OPERATOR} a", f"values: {{a: b, c: d, {proxy_cpu(1)}}}"),
                (f"{OPERATOR} b", f"values: {{revision: blue, {SMALL}}}"),
            ],
        ),
        (
            {"istio.io/rev": "blue"},
            [(f"{SAIL} amber", f"values: {{{proxy_cpu(1)}}}"), (f"{SAIL} blue", f"values: {{{SMALL}}}")],
        ),
        (ON, [(f"{OPERATOR} mesh", f"values: {{{SMALL}}}"), (f"{OPERATOR} canary", "revision: green")]),
        (ON, [(f"{OPERATOR} gateways",), (f"{OPERATOR} mesh", f"values: {{{SMALL}}}")]),
    ],
)
def test_which_installation_sizes_the_proxy(team, labels, installs):
    assert team(team.namespace(labels=labels), team.web(), *installs).each("Deployment web")["requests.cpu"] == "1010m"


def test_a_revision_has_its_own_injector(team):
    injector = team.config_map("istio-sidecar-injector-blue", "istio-system", values=SMALL)
    team(team.namespace(labels={"istio.io/rev": "blue"}), team.web(), injector)
    assert team.each("Deployment web") == {"requests.cpu": "1010m"}


def test_null_takes_one_of_istios_defaults_away(team):
    install = istio_operator(team, "mesh", "values: {global: {proxy: {resources: {limits: {cpu: null}}}}}")
    team(team.namespace(labels=ON), team.web(), team.web("other"), install)
    assert list(team.each("Deployment web")) == ["requests.cpu", "requests.memory", "limits.memory"]
    assert team.each("Deployment web", "other") == {"requests.cpu": "1"}
    team(team.namespace(labels=ON), team.web(), install, hard="limits.cpu: 9")
    assert any("istio-proxy" in each["message"] for each in team.findings if each["rule"] == "undeclared-quota-key")


def test_with_no_quota_the_totals_are_partial_if_a_size_is_assumed(team):
    [budget] = team(team.namespace(labels=ON), team.web(), hard="").budgets
    assert "Istio's defaults" in str(budget["gaps"])


@pytest.mark.parametrize("is_on_pod", [True, False])
def test_linkerds_debug_container_has_no_resources(team, is_on_pod):
    debug = {"config.linkerd.io/enable-debug-sidecar": "true"}
    own, inherited = (debug, {}) if is_on_pod else ({}, debug)
    namespace = team.namespace(annotations={LINKERD: "enabled"} | PROXY | inherited)
    team(namespace, team.web(annotations=own), hard="requests.cpu: 9")
    [finding] = [each for each in team.findings if each["severity"] == "error"]
    assert "container linkerd-debug sets no requests.cpu" in finding["message"]
