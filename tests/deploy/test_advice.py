"""The fix that a gap gives does close it, when it is followed."""

import json

import pytest

from fleets import application, application_set, application_spec, chart, flux, manifest, overlay, quota
from support import needs

CONFIG = ".quota-lint.yaml"


def web(replicas="2", namespace="shop", kind="Deployment"):
    pod = {"spec": {"containers": [{"name": "c", "image": "c"}]}}
    text = manifest("apps/v1", kind, "web", namespace, spec={"selector": {}, "template": pod})
    return text.replace("spec: {", f"spec: {{replicas: {replicas}, ", 1)


def helm_release(**spec):
    source = {"chart": "./web", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    release = manifest(
        "helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", "shop", spec={"chart": {"spec": source}} | spec
    )
    return CHART | FLUX | {"k8s/web.yaml": release}


def helmfile(**release):
    releases = [{"name": "web", "namespace": "shop", "chart": "./web"} | release]
    return CHART | QUOTA | {"helmfile.yaml": json.dumps({"releases": releases})}


def config(**settings):
    return {CONFIG: json.dumps(settings)}


QUOTA = {"k8s/quota.yaml": quota()}
FLUX = QUOTA | {"clusters/main/shop.yaml": flux("shop", "./k8s")}
CHART = chart("web", web=web("{{ .Values.count }}")) | {"web/values.yaml": "count: 1"}
SECRET = {"kind": "Secret", "name": "hidden"}
VALUES = config(charts=[{"chart": "web", "release": "web", "values": {"count": 2}}])
COUNT = config(variables={"COUNT": "2"})
CONDITIONAL = 'releases:\n- name: web\n  namespace: shop\n  chart: ./web\n  installed: {{ env "ON" }}\n'
POD = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}
TEMPLATE = manifest("template.openshift.io/v1", "Template", "web", "shop", objects=[POD])
PULL_REQUESTS = application_set([{"pullRequest": {}}], "web-{{number}}", application_spec("web"))

# The repository, some words of the fix, and the files and arguments that following it adds.
CASES = {
    "Flux values in a Secret": (helm_release(valuesFrom=[SECRET]), "`release`", VALUES),
    "Flux values of which none matters": (
        helm_release(valuesFrom=[SECRET]),
        "`values: {}`",
        config(charts=[{"chart": "web", "release": "web", "values": {}}]),
    ),
    "one Flux value in a Secret": (helm_release(valuesFrom=[SECRET | {"targetPath": "count"}]), "`charts`", VALUES),
    "a Flux value with a variable": (helm_release(values={"count": "${COUNT}"}), "`variables`", COUNT),
    "an encrypted Flux value": (helm_release(values={"count": "ENC[x]"}), "`charts`", VALUES),
    "a helmfile's file outside git": (helmfile(values=["/etc/web.yaml"]), "`release`", VALUES),
    "a helmfile's secret": (helmfile(values=[{"count": "ref+vault://count"}]), "`release`", VALUES),
    "an Argo CD values file outside git": (
        CHART | QUOTA | {"argocd/web.yaml": application("web", "web", helm={"valueFiles": ["https://a.invalid/v"]})},
        "`release`",
        VALUES,
    ),
    "an Argo CD value with a variable": (
        CHART | QUOTA | {"argocd/web.yaml": application("web", "web", helm={"valuesObject": {"count": "${COUNT}"}})},
        "`variables`",
        COUNT,
    ),
    "a variable in a chart's defaults": (
        CHART | QUOTA | {"web/values.yaml": "count: '\"${COUNT}\"'"},
        "`charts`",
        config(charts=[{"chart": "web", "values": {"count": 2}}]),
    ),
    "a variable in a helmfile": (helmfile(values=[{"count": "${COUNT}"}]), "`charts`", VALUES),
    "a required value": (
        QUOTA | chart("web", web=web('{{ required "no" .Values.count }}')),
        "`charts`",
        config(charts=[{"chart": "web", "values": {"count": 2}}]),
    ),
    "a variable in a manifest": (QUOTA | {"k8s/web.yaml": web('"${COUNT}"')}, "`variables`", COUNT),
    "a placeholder": (QUOTA | {"k8s/web.yaml": web('"{{ COUNT }}"')}, "pipe the rendered", {}, "-", "k8s/quota.yaml"),
    "a helmfile's condition": (
        helmfile() | {"helmfile.yaml": CONDITIONAL},
        "pipe `helmfile",
        config(exclude=["helmfile.yaml", "web/"]),
        "-",
        ".",
    ),
    "an OpenShift Template": (
        QUOTA | {"k8s/web.yaml": TEMPLATE},
        "`oc process`",
        config(exclude=["web.yaml"]),
        "-",
        ".",
    ),
    "a variable under Flux": (FLUX | {"k8s/web.yaml": web('"${COUNT}"')}, "`variables`", COUNT),
    "a variable under Argo CD": (
        QUOTA | {"k8s/web.yaml": web('"${COUNT}"'), "argocd/web.yaml": application("web", "k8s")},
        "`variables`",
        COUNT,
    ),
    "a file that is applied by hand": (
        FLUX | {"k8s/a.yaml": web().replace("web", "a"), "old/web.yaml": web()},
        "as a PATH",
        {},
        ".",
        "old/web.yaml",
    ),
    "a file that is not applied": (
        FLUX | {"k8s/a.yaml": web().replace("web", "a"), "old/web.yaml": web()},
        "`exclude`",
        config(exclude=["old/web.yaml"]),
    ),
    "an unlisted file": (
        QUOTA | {"k8s/kustomization.yaml": overlay("quota.yaml"), "k8s/web.yaml": web()},
        "as a PATH",
        {},
        ".",
        "k8s/web.yaml",
    ),
    "no namespace": (QUOTA | {"apps/web.yaml": web(namespace="")}, "--namespace", {}, "--namespace", "shop"),
    "a template": (
        QUOTA | {"k8s/web.yaml.j2": web("{{ count }}")},
        "pipe the rendered",
        config(exclude=["*.j2"]),
        "-",
        ".",
    ),
    "two quotas": (
        {"small/q.yaml": quota(), "large/q.yaml": quota(), "apps/web.yaml": web()},
        "`clusters`",
        config(clusters={"a": {"paths": ["small", "apps"]}, "b": {"paths": ["large", "apps"]}}),
    ),
    "a workload for either cluster": (
        FLUX | {"clusters/other/shop.yaml": flux("shop", "./k8s"), "tools/web.yaml": web()},
        "`clusters`",
        config(
            clusters={"main": {"paths": ["clusters/main", "tools"]}, "other": {"paths": ["clusters/other", "tools"]}}
        ),
    ),
    "a generator that asks a service": (
        QUOTA | {"argocd/set.yaml": PULL_REQUESTS, "web/web.yaml": web()},
        "`clusters`",
        config(clusters={"main": {"paths": ["k8s", "web"]}}, exclude=["set.yaml"]),
    ),
    "a DaemonSet": (QUOTA | {"k8s/web.yaml": web(kind="DaemonSet")}, "`nodes`", config(clusters={"k8s": {"nodes": 2}})),
    "an unknown kind": (
        QUOTA | {"k8s/web.yaml": web() + manifest("example.com/v1", "Widget", "w", "shop", spec={"size": 1})},
        "`makes: []`",
        config(workloads=["kinds/widget.yaml"]) | {"kinds/widget.yaml": "group: example.com\nkind: Widget\nmakes: []"},
    ),
}


@needs("helm")
@pytest.mark.parametrize("name", CASES)
def test_following_the_fix_closes_the_gap(cli, name):
    files, words, more, *arguments = CASES[name]
    rows = cli("coverage", "--format", "json", files=files).json["coverage"]
    assert any(words in gap["fix"] for row in rows for gap in row["unchecked"]), rows
    ran = cli("--format", "json", *arguments, files=more, stdin=web())
    assert ran.code == 0, ran
    assert ({row["state"] for row in ran.json["coverage"]}, ran.json["findings"]) == ({"full"}, [])


@needs("helm")
@pytest.mark.parametrize(
    "entry", [{"values": {"count": 2}}, {"release": "web"}, {"release": "web", "cluster": "other", "values": {}}]
)
def test_an_entry_that_is_not_for_the_values_of_this_release_closes_nothing(cli, entry):
    files = helm_release(valuesFrom=[SECRET]) | config(charts=[{"chart": "web"} | entry])
    assert [row["state"] for row in cli("--format", "json", files=files).json["coverage"]] == ["partial"]


@needs("helm")
def test_values_out_of_reach_leave_each_namespace_that_the_release_fills_partial(cli):
    files = helm_release(valuesFrom=[SECRET], targetNamespace="other")
    assert [row["state"] for row in cli("--format", "json", files=files).json["coverage"]] == ["partial"]
