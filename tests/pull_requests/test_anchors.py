"""A finding lands on the changed line that caused it, and the delta shows the effect."""

import pytest

from pull_requests.scratch import autoscaler, deployment, overlay, quota
from support import needs

LIMIT_RANGE = """\
apiVersion: v1
kind: LimitRange
metadata: {name: defaults, namespace: ci}
spec:
  limits:
    - type: Container
      defaultRequest: {cpu: 500m}
"""
HEALTHY = {
    "app/kustomization.yaml": overlay("quota.yaml", "web.yaml"),
    "app/quota.yaml": quota(4),
    "app/web.yaml": deployment(),
}


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("app/web.yaml", "replicas: 2", "replicas: 5"),
        ("app/web.yaml", "cpu: 1", "cpu: 3"),
        ("app/kustomization.yaml", "web.yaml", "web.yaml\nreplicas:\n  - name: web\n    count: 5"),
    ],
)
def test_the_value_that_grew_is_blamed_and_the_cap_is_related(path, old, new, repo, since):
    repo.commit(HEALTHY)
    repo.edit(path, old, new)
    repo.edit("app/web.yaml", "image: example", "image: example:2")
    [finding] = since()["findings"]
    assert repo.line(finding) == (path, new.split("\n")[-1].strip())
    assert repo.line(finding["related"][0]) == ("app/quota.yaml", "requests.cpu: 4")


def test_a_lowered_cap_is_blamed_and_a_raised_one_is_not(repo, since):
    repo.commit(HEALTHY)
    [lowered] = since(files={"app/quota.yaml": quota(1)})["findings"]
    assert repo.line(lowered) == ("app/quota.yaml", "requests.cpu: 1")
    [raised] = since(files={"app/quota.yaml": quota(5), "app/web.yaml": deployment(replicas=8)})["findings"]
    assert repo.line(raised) == ("app/web.yaml", "replicas: 8")


def test_of_several_changes_the_largest_is_blamed(repo, since):
    repo.commit({"quota.yaml": quota(5), "a.yaml": deployment("a"), "b.yaml": deployment("b")})
    [finding] = since(files={"a.yaml": deployment("a", 3), "b.yaml": deployment("b", 7)})["findings"]
    assert repo.line(finding) == ("b.yaml", "replicas: 7")


def test_what_grew_most_is_blamed_and_not_what_is_largest(repo, since):
    repo.commit({"quota.yaml": quota(22), "a.yaml": deployment("a", 20), "b.yaml": deployment("b", 1)})
    [finding] = since(files={"a.yaml": deployment("a", 21), "b.yaml": deployment("b", 4)})["findings"]
    assert repo.line(finding) == ("b.yaml", "replicas: 4")


@pytest.mark.parametrize(("least", "most", "line"), [(5, 20, "minReplicas: 5"), (3, 12, "maxReplicas: 12")])
def test_the_bound_of_an_autoscaler_that_no_longer_fits_is_blamed(least, most, line, repo, since):
    repo.commit({"quota.yaml": quota(4), "web.yaml": deployment(), "scale.yaml": autoscaler(9)})
    files = {"scale.yaml": autoscaler(most).replace("minReplicas: 2", f"minReplicas: {least}")}
    [finding] = since(files=files)["findings"]
    assert repo.line(finding) == ("scale.yaml", line)


def resizer(most):
    policy = f"{{containerPolicies: [{{containerName: '*', maxAllowed: {{cpu: {most}}}}}]}}"
    return (
        "apiVersion: autoscaling.k8s.io/v1\nkind: VerticalPodAutoscaler\nmetadata: {name: web, namespace: ci}\n"
        f"spec: {{targetRef: {{kind: Deployment, name: web}}, resourcePolicy: {policy}}}\n"
    )


@pytest.mark.parametrize(("cap", "blamed"), [(5, "api.yaml"), (12, "web.yaml")], ids=["always", "at full scale"])
@pytest.mark.parametrize(
    "web",
    [
        (
            f"{deployment()}---\n{autoscaler(3)}",
            f"{deployment()}---\n{autoscaler(11).replace('minReplicas: 2', 'minReplicas: 3')}",
        ),
        (f"{deployment()}---\n{resizer(5)}", f"{deployment(replicas=3)}---\n{resizer(5)}"),
    ],
    ids=["more pods", "larger pods"],
)
def test_growth_is_measured_at_the_load_at_which_the_quota_is_short(cap, blamed, web, repo, since):
    repo.commit({"quota.yaml": quota(cap), "api.yaml": deployment("api", 1), "web.yaml": web[0]})
    [finding] = since(files={"api.yaml": deployment("api", 4), "web.yaml": web[1]})["findings"]
    assert finding["path"] == blamed


@pytest.mark.parametrize("replicas", [1, "2  # as before"])
def test_a_count_that_has_not_grown_is_not_blamed(replicas, repo, since):
    repo.commit(HEALTHY)
    [finding] = since(files={"app/web.yaml": deployment(replicas=replicas, cpu=5)})["findings"]
    assert repo.line(finding) == ("app/web.yaml", "cpu: 5")


@pytest.mark.parametrize(("before", "after"), [((20, 1), (21, 4)), ((1, 20), (2, 24))])
def test_the_container_that_grew_most_is_blamed(before, after, repo, since):
    def web(first, second):
        others = f"        - {{name: b, resources: {{requests: {{cpu: {second}}}}}}}\n"
        others += "        - {name: c, resources: {requests: {cpu: 0}}}\n"
        return {"web.yaml": deployment(replicas=1, cpu=first) + others + "      overhead: {memory: 1Mi}\n"}

    repo.commit({"quota.yaml": quota(22)} | web(*before))
    [finding] = since(files=web(*after))["findings"]
    assert "name: b" in repo.line(finding)[1]


def patched(field, value):
    """An overlay whose web has a second container, which takes the default, and one patch."""
    patch = f"- {{op: replace, path: /spec/{field}, value: {value}}}"
    kustomization = overlay("quota.yaml", "limits.yaml", "web.yaml")
    return HEALTHY | {
        "app/kustomization.yaml": f"{kustomization}patches: [{{target: {{name: web}}, patch: '{patch}'}}]\n",
        "app/limits.yaml": LIMIT_RANGE,
        "app/web.yaml": deployment(cpu=3) + "        - name: helper\n",
    }


def test_a_default_that_has_not_grown_is_not_blamed_for_a_removed_patch(repo, since):
    repo.commit(patched("template/spec/containers/0/resources/requests/cpu", 1))
    repo.edit("app/limits.yaml", "500m", "0.5")
    [finding] = since(files={"app/kustomization.yaml": overlay("quota.yaml", "limits.yaml", "web.yaml")})["findings"]
    assert finding["path"] == "app/kustomization.yaml"


def test_a_raised_default_is_not_blamed_if_the_pod_is_no_larger(repo, since):
    repo.commit(patched("replicas", 1))
    repo.edit("app/limits.yaml", "500m", "1500m")
    repo.edit("app/web.yaml", "cpu: 3", "cpu: 2")
    [finding] = since(files={"app/kustomization.yaml": overlay("quota.yaml", "limits.yaml", "web.yaml")})["findings"]
    assert finding["path"] == "app/web.yaml"


def test_a_job_that_leaves_no_room_for_itself_is_blamed(repo, since):
    def job(cpu):
        return deployment("batch", cpu=cpu).replace("apps/v1", "batch/v1").replace("Deployment", "Job")

    repo.commit({"quota.yaml": quota(4), "web.yaml": deployment(), "job.yaml": job(1)})
    [finding] = since(files={"job.yaml": job(9), "web.yaml": deployment(replicas=3)})["findings"]
    assert repo.line(finding) == ("job.yaml", "cpu: 9")


def test_a_new_workload_is_blamed(repo, since):
    repo.commit({"quota.yaml": quota(4), "web.yaml": deployment(replicas=3)})
    [finding] = since(files={"api.yaml": deployment("api")})["findings"]
    assert repo.line(finding) == ("api.yaml", "kind: Deployment")


def test_an_edit_in_a_renamed_file_is_found(repo, since):
    repo.commit({"quota.yaml": quota(4), "web.yaml": deployment()})
    repo.git("mv", "web.yaml", "site.yaml")
    repo.edit("site.yaml", "cpu: 1", "cpu: 3")
    [finding] = since()["findings"]
    assert repo.line(finding) == ("site.yaml", "cpu: 3")


def test_the_line_that_includes_an_old_workload_is_blamed(repo, since):
    repo.commit(
        HEALTHY
        | {"batch/kustomization.yaml": overlay("run.yaml"), "batch/run.yaml": deployment("run", 3, namespace="batch")}
    )
    kustomization = "namespace: ci\n" + overlay("quota.yaml", "web.yaml", "../batch")
    [finding] = since(files={"app/kustomization.yaml": kustomization})["findings"]
    assert repo.line(finding) == ("app/kustomization.yaml", "- ../batch")


@needs("helm")
def test_the_line_that_names_a_new_quota_is_blamed(repo, since):
    def files(enabled, image):
        templates = f"{{{{ if .Values.tight }}}}\n{quota(1).replace('name: quota', 'name: tight')}{{{{ end }}}}"
        return {
            "chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}",
            "chart/templates/caps.yaml": templates,
            "chart/templates/web.yaml": deployment(),
            "chart/values.yaml": f"image: {image}\ntight: {enabled}\n",
        }

    repo.commit(files("false", "a"))
    [finding] = since(files=files("true", "b"))["findings"]
    assert repo.line(finding) == ("chart/values.yaml", "tight: true")


def test_a_key_that_becomes_mandatory_is_blamed(repo, since):
    repo.commit(HEALTHY)
    [finding] = since(files={"app/quota.yaml": quota(4) + "    limits.cpu: 8\n"})["findings"]
    assert (finding["rule"], repo.line(finding)) == ("undeclared-quota-key", ("app/quota.yaml", "limits.cpu: 8"))
    assert repo.line(finding["related"][0]) == ("app/web.yaml", "- name: app")


def test_removed_lines_are_blamed_on_the_line_above_them(repo, since):
    repo.commit(HEALTHY)
    [finding] = since(files={"app/web.yaml": deployment(cpu=None)})["findings"]
    assert repo.line(finding) == ("app/web.yaml", "image: example")


def test_a_limit_range_that_is_dropped_is_blamed_on_the_kustomization(repo, since):
    limited = {"app/kustomization.yaml": overlay("quota.yaml", "web.yaml", "limits.yaml")}
    repo.commit(HEALTHY | limited | {"app/limits.yaml": LIMIT_RANGE, "app/web.yaml": deployment(cpu=None)})
    repo.git("rm", "app/limits.yaml")
    [finding] = since(files={"app/kustomization.yaml": HEALTHY["app/kustomization.yaml"]})["findings"]
    assert finding["path"] == "app/kustomization.yaml"


def test_with_no_line_to_blame_a_finding_stays_where_it_is(repo, since):
    repo.commit({"quota.yaml": quota(4), "limits.yaml": LIMIT_RANGE, "web.yaml": deployment(cpu=None)})
    repo.git("rm", "limits.yaml")
    [finding] = since(files={"other/api.yaml": deployment("api", namespace="other")})["findings"]
    assert repo.line(finding) == ("web.yaml", "- name: app")


@pytest.mark.parametrize(
    ("others", "blamed"),
    [
        ({}, "app/kustomization.yaml"),
        ({"app/quota.yaml": "# A comment is no cause.\n" + quota(4)}, "app/kustomization.yaml"),
        ({"app/api.yaml": deployment("api", 0, 2)}, "app/web.yaml"),
    ],
    ids=["alone", "beside a comment", "beside another edit"],
)
def test_an_edit_that_names_nothing_is_blamed_if_it_is_the_only_one(others, blamed, repo, since):
    files = HEALTHY | {"app/limits.yaml": LIMIT_RANGE, "app/web.yaml": deployment(cpu=None)}
    files |= {"app/api.yaml": deployment("api", 0)}
    repo.commit(files | {"app/kustomization.yaml": overlay("web.yaml", "quota.yaml", "api.yaml", "limits.yaml")})
    found = since(files={"app/kustomization.yaml": overlay("web.yaml", "quota.yaml", "api.yaml")} | others)["findings"]
    assert [each["path"] for each in found if each["rule"] == "undeclared-quota-key"] == [blamed]


@pytest.mark.parametrize("order", [1, -1], ids=["below", "above"])
def test_an_edit_to_another_document_of_the_file_is_no_nearer_than_any(order, repo, since):
    def apps(replicas):
        return "---\n".join([deployment(cpu=None), deployment("api", replicas)][::order])

    files = HEALTHY | {"app/limits.yaml": LIMIT_RANGE, "app/web.yaml": apps(1)}
    repo.commit(files | {"app/kustomization.yaml": overlay("quota.yaml", "web.yaml", "limits.yaml")})
    files = {"app/web.yaml": apps(2), "app/kustomization.yaml": overlay("quota.yaml", "web.yaml")}
    [finding] = since(files=files)["findings"]
    assert repo.line(finding) == ("app/kustomization.yaml", "- web.yaml")


def test_of_two_edits_in_a_document_the_nearer_is_blamed(repo, since):
    repo.commit(HEALTHY)
    [finding] = since(files={"app/web.yaml": deployment(replicas=1, cpu=None)})["findings"]
    assert repo.line(finding) == ("app/web.yaml", "image: example")


def test_the_nearest_edit_may_lie_below(repo, since):
    others = "        - {name: b, resources: {requests: {cpu: 1}}}\n"
    repo.commit({"quota.yaml": quota(4), "limits.yaml": LIMIT_RANGE, "web.yaml": deployment(cpu=None) + others})
    files = {"web.yaml": deployment(cpu=None).replace("example", "other") + others.replace("1", "0")}
    [finding] = since(files=files | {"limits.yaml": "", "api.yaml": deployment("api", 0)})["findings"]
    assert repo.line(finding) == ("web.yaml", "image: other")


def test_an_object_that_has_become_another_is_blamed_on_its_kind(repo, since):
    repo.commit(HEALTHY | {"app/web.yaml": deployment(cpu=None)})
    repo.edit("app/web.yaml", "Deployment", "StatefulSet")
    repo.edit("app/web.yaml", "example", "other")
    [finding] = since()["findings"]
    assert repo.line(finding) == ("app/web.yaml", "kind: StatefulSet")


def test_an_edit_to_a_file_that_is_no_manifest_is_not_blamed(repo, since):
    generator = "configMapGenerator: [{name: a, envs: [a.env]}]\n"
    files = HEALTHY | {"app/limits.yaml": LIMIT_RANGE, "app/web.yaml": deployment(cpu=None), "app/a.env": "A=a"}
    repo.commit(files | {"app/kustomization.yaml": generator + overlay("web.yaml", "quota.yaml", "limits.yaml")})
    files = {"app/kustomization.yaml": generator + overlay("web.yaml", "quota.yaml"), "app/a.env": "A=web.yaml"}
    [finding] = since(files=files)["findings"]
    assert finding["path"] == "app/kustomization.yaml"


def test_a_dot_does_not_name_the_top_folder(repo, since):
    files = {"quota.yaml": quota(4), "limits.yaml": LIMIT_RANGE, "web.yaml": deployment(cpu=None)}
    repo.commit(files | {"api.yaml": deployment("api", 1)})
    [finding] = since(files={"limits.yaml": "", "api.yaml": deployment("api", 1, 1.5), "db.yaml": deployment("db", 0)})[
        "findings"
    ]
    assert repo.line(finding) == ("web.yaml", "- name: app")


def test_a_new_fault_on_a_changed_line_stays_there(repo, since):
    repo.commit(HEALTHY)
    [finding] = since(files={"app/quota.yaml": quota(4) + "    nvidia.com/gpu: 1\n"})["findings"]
    assert (repo.line(finding), finding["related"]) == (("app/quota.yaml", "nvidia.com/gpu: 1"), [])


def test_a_raised_default_is_blamed(repo, since):
    repo.commit({"quota.yaml": quota(4), "limits.yaml": LIMIT_RANGE, "web.yaml": deployment(cpu=None)})
    repo.edit("limits.yaml", "500m", "3")
    [finding] = since()["findings"]
    assert repo.line(finding) == ("limits.yaml", "defaultRequest: {cpu: 3}")


@needs("helm")
def test_a_helm_value_is_blamed(repo, since):
    chart = {
        "chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}",
        "chart/values.yaml": "image: example\nreplicas: 2\n",
        "chart/templates/all.yaml": f"{quota(4)}---\n{deployment(replicas='{{ .Values.replicas }}')}",
    }
    repo.commit(chart)
    [finding] = since(files={"chart/values.yaml": "image: other\nreplicas: 5\n"})["findings"]
    assert repo.line(finding) == ("chart/values.yaml", "replicas: 5")


@needs("helm")
def test_a_value_that_turns_on_a_workload_is_blamed(repo, since):
    chart = {
        "chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}",
        "chart/templates/all.yaml": f"{quota(4)}---\n{{{{ if .Values.extra }}}}\n{deployment(replicas=5)}{{{{ end }}}}",
    }
    repo.commit(chart | {"chart/values.yaml": "extra: false\n"})
    [finding] = since(files={"chart/values.yaml": "extra: true\n", "chart/README.md": "Runs web."})["findings"]
    assert repo.line(finding) == ("chart/values.yaml", "extra: true")


@pytest.mark.parametrize(
    "generator",
    [
        "secretGenerator:\n  - name: db\n    literals:\n      - DSN={}\n",
        "commonAnnotations:\n  token:\n    {}/web.yaml\n",
    ],
)
def test_a_guessed_line_never_shows_a_secret(generator, repo, cli):
    files = HEALTHY | {"app/limits.yaml": LIMIT_RANGE, "app/web.yaml": deployment(cpu=None)}
    repo.commit(
        files | {"app/kustomization.yaml": generator.format("a") + overlay("quota.yaml", "limits.yaml", "web.yaml")}
    )
    ran = cli(
        "--since",
        "main",
        files={"app/kustomization.yaml": generator.format("hunter2") + overlay("quota.yaml", "web.yaml")},
    )
    assert ran.code == 1
    assert "hunter2" not in ran.out


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"web.yaml": deployment(cpu="1300m")}, "ci: requests.cpu 2 -> 2.6 of 4"),
        ({"web.yaml": ""}, "ci: requests.cpu 2 -> 0 of 4"),
        ({"quota.yaml": quota(0), "web.yaml": ""}, "ci: requests.cpu 2 -> 0, cap 4 -> 0"),
        ({"quota.yaml": quota(8)}, "ci: requests.cpu 2, cap 4 -> 8"),
        ({"quota.yaml": "", "web.yaml": ""}, "ci: requests.cpu 2 -> 0, cap 4 -> none"),
        ({"quota.yaml": ""}, "ci: requests.cpu 2, cap 4 -> none"),
        (
            {"quota.yaml": quota(4).replace("name: quota", "name: renamed"), "web.yaml": deployment(replicas=3)},
            "ci: requests.cpu 2 -> 3 of 4",
        ),
    ],
)
def test_the_delta_is_shown_even_where_all_fits(files, line, repo, cli):
    repo.commit({"quota.yaml": quota(4), "web.yaml": deployment()})
    ran = cli("--since", "main", files=files)
    assert ran.code == 0
    assert f"   = {line}\n" in ran.out
    assert f"| {line} |" in cli("--since", "main", "--format", "markdown").out


@pytest.mark.parametrize(("replicas", "is_over"), [(4, False), (5, True)])
def test_the_delta_marks_only_what_is_over_its_cap(replicas, is_over, repo, cli):
    repo.commit(HEALTHY)
    ran = cli("--since", "main", "--format", "markdown", files={"app/web.yaml": deployment(replicas=replicas)})
    assert ("**over**" in ran.out) is is_over


def test_the_delta_of_a_renamed_quota_has_its_new_name(repo, since):
    repo.commit(HEALTHY)
    report = since(files={"app/quota.yaml": quota(5).replace("name: quota", "name: renamed")})
    assert [each["name"] for each in report["since"]["delta"]] == ["renamed"]


def test_the_delta_as_json(repo, since):
    commit = repo.commit(HEALTHY)
    levels = {
        "before": {"hard": "4", "steady": "2", "ceiling": "2"},
        "after": {"hard": "4", "steady": "2600m", "ceiling": "2600m"},
    }
    delta = {
        "system": "kubernetes",
        "cluster": "app",
        "namespace": "ci",
        "name": "quota",
        "keys": {"requests.cpu": levels},
    }
    report = since(files={"app/web.yaml": deployment(cpu="1300m")})
    assert report["since"] == {"ref": "main", "commit": commit, "known": 0, "fixed": 0, "delta": [delta]}


def test_edits_are_found_all_through_a_long_file(repo, since):
    def fleet(numbers, grown=()):
        parts = ((quota(4, f"n{n}"), deployment(replicas=5 if n in grown else 2, namespace=f"n{n}")) for n in numbers)
        return {"all.yaml": "---\n".join(part for each in parts for part in each)}

    repo.commit(fleet(range(60)))
    found = since(files=fleet([*range(1, 30), *range(31, 62)], grown=(2, 31, 58)))["findings"]
    assert [(each["namespaces"], repo.line(each)[1]) for each in found] == [
        ([f"n{n}"], "replicas: 5") for n in (2, 31, 58)
    ]


def test_each_file_of_a_renamed_folder_is_compared_with_its_own_past(repo, since):
    names = ["api", "jobs", "web"]
    quotas = {f"{name}-quota.yaml": quota(4).replace("namespace: ci", f"namespace: {name}") for name in names}
    repo.commit(quotas | {f"old/{name}.yaml": deployment(name, namespace=name) for name in names})
    repo.git("mv", "old", "new")
    for name in names:
        repo.edit(f"new/{name}.yaml", "cpu: 1", "cpu: 3")
    assert sorted(map(repo.line, since()["findings"])) == [(f"new/{name}.yaml", "cpu: 3") for name in names]


@pytest.mark.parametrize(
    ("now", "line"),
    [("1Gi", "0.5Gi -> 1Gi of 2Gi"), ("511Mi", "512Mi -> 511Mi of 2048Mi"), ("2049Mi", "0.5Gi -> 2.01Gi of 2Gi")],
)
def test_a_delta_is_in_one_unit(repo, cli, now, line):
    def files(memory):
        texts = {"quota.yaml": quota("2Gi"), "web.yaml": deployment(replicas=1, cpu=memory)}
        return {path: text.replace("cpu", "memory") for path, text in texts.items()}

    repo.commit(files("512Mi"))
    assert f"   = ci: requests.memory {line}\n" in cli("--since", "main", files=files(now)).out
