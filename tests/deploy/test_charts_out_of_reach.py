import pytest

from fleets import app, application, causes, chart, flux_source, landed, manifest, quota, resolve
from support import needs

ELSEWHERE = "https://git.example.invalid/vendor/charts.git"


def release(name, **values):
    spec = {"chart": {"spec": {"chart": name, "sourceRef": {"kind": "GitRepository", "name": "vendor"}}}}
    source = flux_source("vendor", url=ELSEWHERE)
    return source + manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", "shop", spec=spec | {"values": values})


@needs("helm")
@pytest.mark.parametrize("deployer", [release("stable/web"), application("web", "stable/web", repoURL=ELSEWHERE)])
def test_local_copy_stands_in_for_a_chart_in_another_repository(tmp_path, deployer):
    files = chart("vendor/web", app=app("copied")) | {"apps/web.yaml": deployer}
    fleet = resolve(tmp_path, files | {".quota-lint.yaml": "charts: [{chart: web, path: vendor/web}]"})
    assert [name for name, objects in landed(fleet).items() if "copied" in objects] in (["apps"], ["apps/web.yaml"])
    assert [gap for cluster in fleet.clusters for gap in cluster.gaps] == []


@needs("helm")
def test_unknown_value_that_a_template_computes_with_is_a_gap(tmp_path):
    template = app("web").replace("spec: {}", "spec: {replicas: {{ int .Values.count }}, host: '{{ .Values.host }}'}")
    files = {"apps/web.yaml": quota() + release("web", count="${COUNT}", host="${HOST}")}
    (cluster,) = resolve(tmp_path, chart("web", app=template) | files).clusters
    assert [gap.message for gap in cluster.gaps] == ["the value count is filled in outside this repository"]


@pytest.mark.parametrize(
    ("path", "entry", "is_had"),
    [
        ("stable/web", "{chart: web, values: {a: 1}}", False),
        ("stable/web", "{chart: db, path: vendor/db}", False),
        ("charts/gha-runner-scale-set", "", True),
    ],
)
def test_only_a_copy_or_a_known_chart_needs_no_repository(tmp_path, path, entry, is_had):
    files = {"apps/web.yaml": application("web", path, repoURL=ELSEWHERE), ".quota-lint.yaml": f"charts: [{entry}]"}
    assert ("other repository" in causes(resolve(tmp_path, files | chart("vendor/db")))) != is_had
