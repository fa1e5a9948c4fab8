import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from charts import put_in_store
from differential.helmfile_random import compare
from fleets import app, causes, chart, config_map, find, gaps, landed, limit_range, manifest, overlay, quota, resolve
from layouts import git
from manifests import rules
from quota_lint.model import limits
from quota_lint.render.helm.release import UNKNOWN as UNKNOWN_VALUE
from quota_lint.render.remotes import RemoteChart
from quota_lint.render.store import Store
from support import needs, write

pytestmark = needs("helm")

WEB = """
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  strategy: {type: Recreate}
  template:
    spec:
      containers:
        - name: app
          image: "app:{{ .Values.tag }}"
"""
CHART = chart("charts/web", web=WEB) | {"charts/web/values.yaml": "replicas: 1\ntag: one\n"}
REPO = CHART | {"quota.yaml": quota()}
RELEASE = "releases:\n  - name: web\n    namespace: shop\n    chart: ./charts/web\n"
SOPS = "replicas: ENC[AES256_GCM,data:hidden]\nsops: {version: 3.9.0}\n"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def release(*fields, before="", name="helmfile.yaml"):
    return {name: before + RELEASE + "".join(f"    {field}\n" for field in fields)}


def templated(*fields, before=""):
    return release(*fields, before=before, name="helmfile.yaml.gotmpl")


def with_values(text, before=""):
    return release("values: [web.yaml.gotmpl]", before=before) | {"web.yaml.gotmpl": text}


def replicas(fleet, cluster=None):
    return find(fleet, "web", cluster).spec["replicas"]


def places(found, rule):
    return [(each["path"], each["line"]) for each in found if each["rule"] == rule]


def states(cli):
    return {each["namespace"]: each["state"] for each in cli("coverage", "--format", "json").json["coverage"]}


def roles(cli):
    return {each["path"]: each["role"] for each in cli("coverage", "--files", "--format", "json").json["files"]}


ENVIRONMENTS = "environments:\n  dev: {values: [dev.yaml]}\n  prod: {values: [prod.yaml]}\n---\n"
TWO_ENVIRONMENTS = with_values("tag: two\nreplicas: {{ .Values.count }}\n", ENVIRONMENTS) | {
    "dev.yaml": "count: 4\n",
    "prod.yaml": "other: 1\ncount: 6\n",
}


def test_environments_are_alternatives(findings):
    (found,) = findings(REPO | TWO_ENVIRONMENTS)
    assert (found["rule"], found["clusters"]) == ("quota-exceeded", ["prod"])


def test_a_value_is_blamed_where_the_environment_sets_it(repo):
    written = find(resolve(repo, REPO | TWO_ENVIRONMENTS), "web", "prod").spec.origin("replicas").written
    assert str(written.via.place) == "prod.yaml:2"


def test_a_line_of_a_template_keeps_its_number(repo):
    files = with_values("{{ range until 3 }}\nk{{ . }}: 1\n{{- end }}\n{{/* a\nb */}}\nreplicas: 2\n")
    written = find(resolve(repo, CHART | files), "web").spec.origin("replicas").written
    assert str(written.via.place) == "web.yaml.gotmpl:6"


@pytest.mark.parametrize(
    ("line", "marked"), [(" replicas: 2 # two", "replicas: 2"), (" replicas: {{ 2 }} ", "replicas: {{ 2 }}")]
)
def test_a_value_is_marked_exactly_unless_its_line_has_an_action(repo, line, marked):
    fleet = resolve(repo, CHART | with_values("#\n" + line + "\n tag: a"))
    place = find(fleet, "web").spec.origin("replicas").written.via.place
    assert line[place.column - 1 : place.end - 1] == marked


def test_state_and_values_files_are_counted(cli):
    cli(files=REPO | TWO_ENVIRONMENTS)
    assert set(roles(cli).values()) == {"counted"}


def test_a_file_saved_on_windows_gives_the_same(repo):
    files = {path: ("\ufeff" + text.replace("\n", "\r\n")).encode() for path, text in TWO_ENVIRONMENTS.items()}
    assert replicas(resolve(repo, CHART | files), "prod") == 6


def test_a_template_with_environments_and_releases_in_one_part_is_from_before_version_1(repo):
    before = "repositories: []\n---\nenvironments: {default: {values: [{count: 2}]}}\n"
    assert replicas(resolve(repo, CHART | templated("values: [{replicas: {{ .Values.count }} }]", before=before))) == 2


def test_a_helmfile_alone_is_input(findings):
    assert findings(CHART | release(), "helmfile.yaml") == []


def test_the_files_of_helmfile_d_share_a_cluster(repo):
    one = RELEASE.replace("./", "../")
    fleet = resolve(repo, REPO | {"helmfile.d/00.yaml": one, "helmfile.d/01.yaml": one.replace("name: web", "name: b")})
    assert landed(fleet) == {"helmfile.d": "b quota web"}


def test_bases_and_nested_helmfiles_are_not_entry_points(repo):
    files = {
        "helmfile.yaml": "bases: [helmfile-base.yaml]\n---\nhelmfiles: [{path: a/*.gotmpl, values: [{count: 3}]}]",
        "helmfile-base.yaml": "environments: {prod: {}}",
        "a/helmfile.yaml.gotmpl": RELEASE.replace("./", "../") + "    values: [{replicas: {{ .Values.count }} }]",
    }
    fleet = resolve(repo, CHART | files)
    assert (landed(fleet), replicas(fleet), gaps(fleet)) == ({"prod": "web"}, 3, [])


def test_contexts_are_clusters(repo):
    text = RELEASE + "    kubeContext: east\n" + RELEASE.removeprefix("releases:\n") + "    kubeContext: west\n"
    assert landed(resolve(repo, REPO | {"helmfile.yaml": text})) == {"east": "quota web", "west": "quota web"}


def test_a_cluster_of_the_config_takes_the_environment_of_its_name(repo):
    config = {".quota-lint.yaml": "clusters: {prod: {paths: [.]}}"}
    fleet = resolve(repo, REPO | TWO_ENVIRONMENTS | config)
    assert (landed(fleet), replicas(fleet, "prod")) == ({"prod": "quota web", "dev": "web"}, 6)


def test_a_cluster_of_the_config_that_no_environment_is_named_after(repo):
    config = {".quota-lint.yaml": "clusters: {main: {paths: [.]}}"}
    fleet = resolve(repo, REPO | TWO_ENVIRONMENTS | config)
    assert landed(fleet) == {"main": "quota", "dev": "web", "prod": "web"}
    assert causes(fleet) == ["no environment for the cluster"]
    assert landed(resolve(repo, release(before="environments: {prod: {}}\n---\n"))) == {"main": "quota web"}


def test_the_config_gives_values_to_one_environment(repo):
    config = {".quota-lint.yaml": "charts: [{chart: demo, cluster: dev, values: {replicas: 3}}]"}
    fleet = resolve(repo, CHART | TWO_ENVIRONMENTS | config)
    assert (replicas(fleet, "dev"), replicas(fleet, "prod")) == (3, 6)


@pytest.mark.parametrize("field", ["installed: false", "condition: web.enabled", "installedTemplate: '{{ eq 1 2 }}'"])
def test_a_release_that_is_off_takes_its_chart_with_it(repo, field):
    fleet = resolve(repo, CHART | release(field, before="values: [{web: {enabled: false}}]\n"))
    assert (gaps(fleet), [objects for each in fleet.clusters for objects in each.namespaces.values()]) == ([], [])


@pytest.mark.parametrize(
    "text",
    [
        "values: [{count: 2}]\n---\n" + RELEASE + "    values:\n      - replicas: {{ .Values.count }}\n",
        "environments: {default: {values: [{count: 2}]}}\n"
        + RELEASE
        + "    set: [{name: replicas, value: {{ .Values.count }} }]",
        RELEASE + '    values: ["{{`{{ .Release.Name }}`}}.yaml"]\n',
        "values: ['{{ print `web` }}.yaml']\n" + RELEASE + "    values: [web.yaml]",
    ],
)
def test_a_state_file_from_before_version_1_is_a_template(repo, text):
    assert replicas(resolve(repo, CHART | {"helmfile.yaml": text, "web.yaml": "replicas: 2"})) == 2


@pytest.mark.parametrize(
    ("repositories", "name", "remote"),
    [
        ("[{name: a, url: 'https://example.com/'}]", "a/web", RemoteChart("https://example.com", "web", "1.10")),
        ("[{name: a, url: example.com, oci: true}]", "a/b/web", RemoteChart("oci://example.com/b", "web", "1.10")),
        ("[]", "oci://example.com/b/web", RemoteChart("oci://example.com/b", "web", "1.10")),
        ("[{name: a, url: 'oci://example.com', oci: true}]", "a/web", RemoteChart("oci://example.com", "web", "1.10")),
        ("[]", "oci://example.com/web:2.0", RemoteChart("oci://example.com", "web", "2.0")),
        ("[{name: a, url: example.com}]", "a/web", RemoteChart("example.com", "web", "1.10")),
    ],
)
def test_fetched_charts(repo, repositories, name, remote):
    text = f"repositories: {repositories}\n" + RELEASE.replace("./charts/web", name) + "    version: 1.10\n"
    assert causes(resolve(repo, {"helmfile.yaml": text})) == ["remote chart"]
    put_in_store(Store(str(repo / ".store")), remote, {"templates/web.yaml": WEB, "values.yaml": "replicas: 2"})
    assert replicas(resolve(repo, {})) == 2


def test_a_name_with_a_slash_changes_the_address_only_of_a_registry(repo):
    (gap,) = gaps(resolve(repo, of_chart("a/b/web", "repositories: [{name: a, url: 'https://example.com'}]")))
    assert "b/web from https://example.com " in gap.message


def test_a_digest_wins_over_a_tag(repo):
    (gap,) = gaps(
        resolve(repo, {"helmfile.yaml": RELEASE.replace("./charts/web", "oci://example.com/web:2@sha256:0a")})
    )
    assert "web sha256:0a from" in gap.message


def locked(version, name="web", repository="https://example.com"):
    return {"name": name, "repository": repository, "version": version}


@pytest.mark.parametrize(
    ("version", "more", "expected"),
    [
        ("~1.2.0", [locked("9.0.0", "other"), locked("8.0.0", repository="https://other.example")], "1.2.3"),
        ("1.2", [], "1.2.3"),
        ("1.2.x", [], "1.2.3"),
        ("1.2.4", [], "1.2.4"),
        ("~1.2.0", [locked("2.0.0")], "~1.2.0"),
    ],
)
@pytest.mark.parametrize(("lock", "setting"), [("helmfile.lock", ""), ("own.lock", "lockFilePath: own.lock\n")])
def test_the_lock_file_chooses_the_version(repo, version, more, expected, lock, setting):
    text = setting + "repositories: [{name: a, url: 'https://example.com'}]\n" + RELEASE.replace("./charts", "a")
    files = {
        "helmfile.yaml": f"{text}    version: {version}\n",
        lock: json.dumps({"dependencies": [locked("1.2.3"), *more]}),
    }
    (gap,) = gaps(resolve(repo, files))
    assert f"web {expected} from" in gap.message


@pytest.mark.parametrize(
    ("version", "config", "is_taken"),
    [
        ("1.0.0", "", True),
        ("2.0.0", "", False),
        ("", "charts: [{chart: web, values: {a: 1}}, {chart: other, path: charts/web}]", True),
    ],
)
def test_a_chart_is_taken_by_its_name_unless_its_version_differs(repo, version, config, is_taken):
    files = {
        "helmfile.yaml": RELEASE.replace("./charts", "ours") + f"    version: {version}",
        ".quota-lint.yaml": config,
    }
    assert bool(landed(resolve(repo, CHART | files))) == is_taken


def test_a_chart_that_is_taken_by_its_name_gives_only_notes(findings):
    found = findings(REPO | {"helmfile.yaml": RELEASE.replace("./charts", "ours") + "    values: [{replicas: 9}]"})
    assert (rules(found), sorted(rules(found, "note"))) == ([], ["not-analysed", "quota-exceeded"])
    confirmed = findings({".quota-lint.yaml": "charts: [{chart: web, path: charts/web}]"})
    assert [(each["rule"], each["severity"]) for each in confirmed] == [("quota-exceeded", "error")]


@pytest.mark.parametrize("more", [{}, {"plain/kustomization.yaml": overlay("a.yaml")}])
def test_a_folder_of_manifests_is_a_chart(repo, more):
    files = {"helmfile.yaml": RELEASE.replace("charts/web", "plain"), "plain/a.yaml": app("a", "")}
    files["plain/b.yaml" if more else "plain/b.txt"] = app("b", "")
    fleet = resolve(repo, files | more)
    assert (list(landed(fleet).values()), gaps(fleet)) == (["a"], [])


TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}}


@pytest.mark.parametrize(
    "field",
    [
        f"strategicMergePatches: [{json.dumps(TARGET | {'spec': {'replicas': 7}})}]",
        "jsonPatches: [{target: {kind: Deployment}, patch: [{op: replace, path: /spec/replicas, value: 7}]}]",
    ],
)
def test_patches(repo, field):
    assert replicas(resolve(repo, CHART | release(field))) == 7


OUTSIDE = "environments: {default: {values: [/etc/site.yaml]}}\n---\n"
UNKNOWN = {
    "exec": with_values('replicas: {{ exec "touch" (list "ran") }}'),
    "env": with_values('replicas: {{ env "N" | default 9 | int }}'),
    "branch": with_values('{{ if env "BIG" }}\nreplicas: 9\n{{ else }}\nreplicas: 8\n{{ end }}'),
    "inline branch": with_values('replicas: {{ if env "BIG" }}9{{ else }}1{{ end }}'),
    "variable": with_values('{{ $n := 9 }}{{ if env "A" }}{{ $n = 1 }}{{ end }}replicas: {{ $n }}'),
    "parsed": with_values('replicas: {{ (readFile (env "FILE") | fromYaml).count }}'),
    "whole file": with_values('{{ exec "values" list }}'),
    "among keys": with_values('tag: a\n{{ exec "values" list }}\nreplicas: 9'),
    "secret reference": release("values: [{replicas: 'ref+vault://a#b'}]"),
    "secrets": release("values: [{replicas: 9}]", "secrets: [secret.yaml]") | {"secret.yaml": SOPS},
    "environment's secrets": with_values(
        "replicas: {{ .Values.replicas }}", "environments: {default: {secrets: [secret.yaml]}}\n---\n"
    )
    | {"secret.yaml": SOPS},
    "absolute path": release("values: [/etc/site.yaml]"),
    "above the repository": release("values: [../site.yaml]"),
    "address": release("values: ['git::https://example.com/a.git@v.yaml']"),
    "ignored": release("values: [local.yaml]") | {".gitignore": "local.yaml"},
    "written by a hook": release("values: [made.yaml]", "hooks: [{events: [prepare], command: touch, args: [ran]}]"),
    "environment's file": with_values("replicas: {{ .Values.site.count }}", OUTSIDE),
    "condition": release("condition: web.enabled", "values: [{replicas: 9}]", before=OUTSIDE),
    "installed": templated('installed: {{ env "ON" }}', "values: [{replicas: 9}]"),
    "set": templated('set: [{name: replicas, value: {{ requiredEnv "N" }} }]'),
    "file's name": templated('values: [{{ env "SITE" }}.yaml]'),
    "namespace": {"helmfile.yaml.gotmpl": RELEASE.replace("shop", '{{ env "NS" }}')},
    "release": {"helmfile.yaml.gotmpl": RELEASE.replace("  - name", '{{ if env "A" }}\n  - name') + "{{ end }}"},
    "any environment": templated(
        "values: ['{{ .Environment.Name }}.yaml']", before="environments:\n  {{ .Environment.Name }}:\n---\n"
    ),
    "nested address": {"helmfile.yaml": "helmfiles: ['git::https://example.com/a.git@helmfile.yaml']"},
    "post-renderer": release("postRenderer: ./touch"),
    "arguments": release(before="helmDefaults: {args: [--set=replicas=9]}\n"),
    "hook that deploys": release("hooks: [{events: [postsync], command: kubectl, args: [apply, -f, a]}]"),
    "hook in a branch": templated("hooks:", '{{ if env "A" }}', "- {command: kubectl, args: [apply]}", "{{ end }}"),
    "whole list of hooks": templated(before='hooks: {{ exec "hooks" list }}\n'),
    "unknown field": release("valeus: [a.yaml]"),
    "unknown field of the file": release(before="helmDefault: {wait: true}\n"),
    "unknown field of an environment": release(before="environments: {default: {valeus: [a]}}\n---\n"),
    "unknown field of an environment that a later part adds to": release(
        before="environments: {default: {valeus: [a]}}\n---\nenvironments: {default: {values: []}}\n---\n"
    ),
    "environment over that of a base": templated(
        before='bases: [a.yaml]\nenvironments: {default: {{ exec "a" list }} }\n---\n'
    )
    | {"a.yaml": "environments: {default: {}}"},
    "unknown field of a nested helmfile": {
        "helmfile.yaml": "helmfiles: [{path: a.yaml, valeus: [a]}]",
        "a.yaml": RELEASE,
    },
    "plain address": release("values: ['https://example.com/v.yaml']"),
    "getter": release("values: ['s3::example.com/v.yaml']"),
    "home folder": release("values: [~/site.yaml]"),
    "absolute pattern": release("values: [/*.yaml]"),
    "HCL": with_values("replicas: {{ .Values.n }}", "environments: {default: {values: [a.hcl]}}\n---\n")
    | {"a.hcl": "a: 1"},
    "environment's key": with_values("replicas: {{ .Values.n }}", "values: [a.gotmpl]\n---\n")
    | {"a.gotmpl": '{{ env "K" }}: 1'},
    "environment's hidden secrets": with_values(
        "replicas: {{ .Values.n }}", "environments: {default: {secrets: [s]}}\n---\n"
    )
    | {"s": "n: 9"},
    "secrets in place": release("secrets: [{replicas: 9}]"),
    "secrets that are not of SOPS": release("secrets: [secret.yaml]") | {"secret.yaml": "replicas: 9"},
    "secret reference in a file": release("values: [a.yaml]") | {"a.yaml": "replicas: ref+vault://a#b"},
    "secret reference in a list": release("values: [{a: ['ref+vault://a#b']}]"),
    "env of a release": release("env: [{name: replicas, value: '9'}]"),
    "file to set": release("set: [{name: replicas, file: /etc/count}]"),
    "whole list": templated('set: {{ exec "settings" list }}'),
    "key": with_values('{{ env "KEY" }}: 9'),
    "release's name": {"helmfile.yaml": RELEASE.replace("name: web", "name: '{{ env `N` }}'")},
    "version of Kubernetes": templated('kubeVersion: {{ env "V" }}'),
    "APIs": templated('apiVersions: [{{ env "V" }}]'),
    "defaults": templated(before='helmDefaults: {{ exec "defaults" list }}\n'),
    "base's name": templated(before='bases: [{{ env "B" }}.yaml]\n'),
    "half parsed": with_values('replicas: {{ (printf "a: 1\\n%s" (env "MORE") | fromYaml).a }}'),
    "documents in a branch": with_values('{{ if env "A" }}\nreplicas: 9\n---\n{{ end }}'),
    "branch across maps": with_values('a:\n{{ if env "A" }}\n  b: 1\nreplicas: 9\n{{ end }}'),
}


@pytest.mark.parametrize("files", UNKNOWN.values(), ids=UNKNOWN)
def test_what_cannot_be_known_makes_the_namespace_partial(cli, findings, tmp_path, files):
    assert {each["rule"] for each in findings(REPO | files)} == {"not-analysed"}
    assert states(cli) == {"shop": "partial"}
    assert "__unknown" not in cli("coverage", "--files").out + cli().out
    assert not (tmp_path / "ran").exists()


def test_a_hook_in_a_branch_that_deploys_nothing_leaves_the_namespace_full(cli, findings):
    assert findings(REPO | templated("hooks:", '{{ if env "A" }}', "- {command: echo}", "{{ end }}")) == []
    assert states(cli) == {"shop": "full"}


@pytest.mark.parametrize("files", [release("hooks: [kubectl apply]"), release(before="hooks: [kubectl apply]\n")])
def test_a_hook_that_is_no_map_is_refused(findings, files):
    [finding] = findings(REPO | files)
    assert (finding["rule"], "each entry of hooks must be a map" in finding["message"]) == ("unreadable-input", True)


def of_chart(name, more=""):
    return {"helmfile.yaml": RELEASE.replace("./charts/web", name) + more}


@pytest.mark.parametrize(
    ("files", "hides_defaults"),
    [
        (of_chart("./web.tgz"), False),
        (of_chart("https://example.com/web"), False),
        (of_chart("s3::example.com/a/b/web"), False),
        (of_chart("ours/web") | CHART, False),
        (of_chart("./plain", "    values: [{}, {a: 1}]") | {"plain/a.yaml": config_map("a", "")}, True),
        ({"helmfile.yaml": "hooks: [{command: kubectl, args: [apply]}]"}, False),
        ({"helmfile.yaml": "bases: ['git::https://example.com/a.git@base.yaml']"}, False),
        (UNKNOWN["post-renderer"] | CHART, True),
        (UNKNOWN["namespace"] | CHART, False),
        (UNKNOWN["key"] | CHART, True),
        (with_values('tag: {{ env "TAG" }}') | CHART, False),
        (with_values('a:\n{{ if env "A" }}\n  - 1\n{{ end }}') | CHART, True),
        (release("set: [{name: tag, file: /etc/tag}]") | CHART, False),
    ],
)
def test_whether_what_is_not_known_may_supply_a_missing_request(repo, files, hides_defaults):
    found = [gap for gap in gaps(resolve(repo, files)) if gap.origin.path.startswith(("helmfile", "web"))]
    assert {(gap.broken, gap.reaches("shop"), gap.hides_defaults) for gap in found} == {(False, True, hides_defaults)}


def test_an_unknown_value_leaves_the_known_ones_checked(findings):
    found = findings(REPO | with_values('tag: {{ requiredEnv "TAG" }}\nreplicas: 9'))
    assert (rules(found), places(found, "not-analysed")) == (["quota-exceeded"], [("web.yaml.gotmpl", 1)])


def test_every_namespace_that_a_release_fills_is_partial(cli):
    cli(files=CHART | {"charts/web/templates/quota.yaml": quota(namespace="books")} | release("values: [/etc/a.yaml]"))
    assert states(cli) == {"books": "partial"}


def test_a_chart_is_not_blamed_for_values_that_are_outside_git(findings):
    strict = {"charts/web/templates/more.yaml": "{{ if not .Values.site }}{{ lower 1 }}{{ end }}"}
    assert {each["rule"] for each in findings(REPO | strict | release("values: [/etc/site.yaml]"))} == {"not-analysed"}


BAD = {
    "syntax": (with_values("a: 1\nb: {{ if }}"), "web.yaml.gotmpl", 2),
    "missing key": (with_values("a: 1\nb: {{ .Values.absent }}"), "web.yaml.gotmpl", 2),
    "YAML": (with_values("{{ range until 3 }}\n{{ end }}\na: b: c"), "web.yaml.gotmpl", 3),
    "helper": (release("values: [a/v.gotmpl]") | {"a/v.gotmpl": "a: 1", "a/_a.tpl": "a\n{{ define }}"}, "a/_a.tpl", 2),
    "missing file": (release("values: [absent.yaml]"), "helmfile.yaml", 5),
    "type": (release("values: 3"), "helmfile.yaml", 5),
    "template": (release("inherit: [{template: absent}]"), "helmfile.yaml", 5),
    "ring of templates": (
        release("inherit: [{template: a}]", before="templates: {a: {inherit: [{template: a}]}}\n"),
        "helmfile.yaml",
        1,
    ),
    "condition": (release("condition: web.on"), "helmfile.yaml", 5),
    "no chart": ({"helmfile.yaml": RELEASE.replace("charts/web", "absent")}, "helmfile.yaml", 4),
    "second part": (templated("{{ nothing }}", before="#\nvalues: []\n---\n"), "helmfile.yaml.gotmpl", 8),
    "nested in itself": (release(before="\nhelmfiles: [helmfile.yaml]\n"), "helmfile.yaml", 1),
    "missing key beside unread values": (with_values("a: {{ .Release.Absent }}", OUTSIDE), "web.yaml.gotmpl", 1),
    "missing file beside a later hook": (
        release("values: [absent.yaml]", "hooks: [{events: [cleanup], command: a}]"),
        "helmfile.yaml",
        5,
    ),
    "missing key in the same part": (
        templated("values: [{a: {{ .Values.b }} }]", before="values: [{b: 1}]\n"),
        "helmfile.yaml.gotmpl",
        6,
    ),
    "endless": (with_values("{{ range 99999 }}{{ range 99999 }}{{ end }}{{ end }}"), "web.yaml.gotmpl", 1),
}


@pytest.mark.parametrize(("files", "path", "line"), BAD.values(), ids=BAD)
def test_bad_input_is_an_error_at_its_line_and_the_rest_is_checked(findings, files, path, line):
    other = RELEASE.replace("./", "../").replace("name: web", "name: big") + "    values: [{replicas: 9}]\n"
    found = findings(REPO | files | {"other/helmfile.yaml": other})
    assert places(found, "unreadable-input") == [(path, line)]
    assert sorted(rules(found, "error")) == ["quota-exceeded", "unreadable-input"]


def test_the_chart_of_a_broken_helmfile_is_not_checked_with_its_defaults(findings):
    own = {"charts/web/templates/quota.yaml": quota(namespace=""), "charts/web/values.yaml": "replicas: 9"}
    assert rules(findings(CHART | own | release("values: [{replicas: 1}"))) == ["unreadable-input"]


def test_helmfiles_that_multiply_are_refused(repo):
    files = {f"{level}.yaml": f"helmfiles: [{level + 1}.yaml, {level + 1}.yaml]" for level in range(30)}
    fleet = resolve(repo, files | {"helmfile.yaml": "helmfiles: [0.yaml]", "30.yaml": "releases: []"})
    assert set(causes(fleet)) == {"input past a limit"}


KEYS = """
    bases chart commonLabels condition default defaultInherit env environments except file helmDefaults helmfiles hooks
    inherit inherits installed installedTemplate jsonPatches kubeContext labels name namespace path releases
    repositories secrets selectors set setTemplate template templates value values valuesTemplate version
    apiVersions args
"""
LEAVES = st.sampled_from(
    [None, 1, True, "", "a", "a/b", "*", ".", "/", "[", "a.yaml", "{{ env `A` }}", "{{ .Values }}"]
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
)
FIELDS = st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=3)


@settings(derandomize=True, database=None, max_examples=300, deadline=None, suppress_health_check=list(HealthCheck))
@given(FIELDS, FIELDS, st.sampled_from(["helmfile.yaml", "helmfile.yaml.gotmpl"]))
def test_any_state_file_is_read_or_refused_at_a_line(tmp_path_factory, monkeypatch, state, fields, name):
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("any"))
    text = json.dumps({"releases": [{"name": "a", "chart": "a/b"} | fields]} | state, indent=1)
    for gap in gaps(resolve(folder, {name: text, "a.yaml": "a: 1"})):
        assert 1 <= gap.origin.place.line <= text.count("\n") + 1


@needs("helmfile")
@pytest.mark.parametrize("seed", [*range(20), 320, 2372])
def test_random_trees_agree_with_helmfile(seed):
    assert compare(seed) in ("same", "both refuse")


def second(name, *fields):
    """One more entry for a list of releases."""
    return RELEASE.removeprefix("releases:\n").replace("name: web", f"name: {name}") + "".join(
        f"    {each}\n" for each in fields
    )


PROD = "environments: {prod: {}}\n---\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            PROD + "releases:\n" + second("a", "kubeContext: east") + second("b", "kubeContext: west") + second("c"),
            {"prod/east": "a c", "prod/west": "b c"},
        ),
        (
            PROD
            + "releases:\n"
            + second("a", "kubeContext: east")
            + second("b", "kubeContext: west", "installed: false")
            + second("c"),
            {"prod": "a c"},
        ),
        ("environments: {default: {kubeContext: east}}\n---\nvalues: [{a: 1}]\n---\n" + RELEASE, {"east": "web"}),
        ("helmDefaults: {kubeContext: east}\n" + RELEASE, {"east": "web"}),
        ("releases:\n" + second("a", "kubeContext: east") + second("b", "kubeContext: {{ env `C` }}"), {"east": "a b"}),
    ],
)
def test_the_cluster_of_each_context(repo, text, expected):
    assert landed(resolve(repo, CHART | {"helmfile.yaml.gotmpl": text})) == expected


def test_a_cluster_of_the_config_takes_the_default_environment_of_the_helmfiles_in_any_of_its_paths(repo):
    text = "environments: {dev: {}, default: {}}\n---\n" + RELEASE.replace("./", "../")
    files = {"a/helmfile.yaml": text, "b/helmfile.yaml": text.replace("name: web", "name: b"), "quotas/q.yaml": quota()}
    fleet = resolve(repo, CHART | files | {".quota-lint.yaml": "clusters: {main: {paths: [a, quotas]}}"})
    assert landed(fleet) == {"main": "quota web", "b": "b", "dev": "b web"}


def test_the_environment_of_its_name_wins_over_the_default_one(repo):
    files = release(before="environments: {default: {}, prod: {}}\n---\n")
    fleet = resolve(repo, CHART | files | {".quota-lint.yaml": "clusters: {prod: {paths: [.]}}"})
    assert landed(fleet) == {"prod": "web", repo.name: "web"}


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("helmfiles: [{path: a.yaml, values: [{a: 1}]}]", "environments: {default: {kubeContext: east}}\n---\n"),
        (
            "environments: {default: {kubeContext: east}}\n---\nhelmfiles: [{path: a.yaml, inherits: [environments]}]",
            "",
        ),
    ],
)
def test_a_nested_helmfile_keeps_the_context_of_its_environment(repo, outer, inner):
    assert landed(resolve(repo, CHART | {"helmfile.yaml": outer, "a.yaml": inner + RELEASE})) == {"east": "web"}


def test_the_patch_of_a_helmfile_is_no_manifest_of_a_cluster_that_does_not_take_it(repo):
    files = release("strategicMergePatches: [patch.yaml]", before="environments: {a: {}, b: {}}\n---\n")
    files |= {
        "patch.yaml": app("web", "", replicas=2),
        ".quota-lint.yaml": "{namespace: shop, clusters: {main: {paths: [.]}}}",
    }
    fleet = resolve(repo, REPO | files)
    assert (landed(fleet)["main"], [gap.notable for gap in gaps(fleet)]) == ("quota", [True])


def test_a_cluster_of_the_config_keeps_a_chart_that_a_helmfile_elsewhere_installs(repo):
    config = {".quota-lint.yaml": "{namespace: shop, clusters: {main: {paths: [charts]}}}"}
    assert "main" in landed(resolve(repo, CHART | release() | config))


@pytest.mark.parametrize(
    ("path", "text", "is_read"),
    [
        ("examples/helmfile.yaml", RELEASE, False),
        ("charts/web/files/helmfile.yaml", RELEASE, False),
        ("helmfile-values.yaml", "image:\n  chart: web", False),
        ("helmfile-notes.yaml", "releases: [one]", False),
        ("helmfile.yaml", "releases: [one]", True),
        ("helmfile.d/a.yaml", "releases: [one]", True),
    ],
)
def test_which_files_are_state_files(repo, path, text, is_read):
    assert any(gap.origin.path == path for gap in gaps(resolve(repo, chart("charts/web") | {path: text}))) == is_read


def test_a_helmfile_that_a_deeper_one_loads_is_only_part_of_that(repo):
    files = {"helmfile.yaml.gotmpl": RELEASE + "    values: [{replicas: {{ .Values.n }} }]"}
    files["site/helmfile.yaml"] = "helmfiles: [{path: ../helmfile.yaml.gotmpl, values: [{n: 3}]}]"
    fleet = resolve(repo, CHART | files)
    assert (replicas(fleet), gaps(fleet)) == (3, [])


@pytest.mark.parametrize("key", ["bases", "helmfiles"])
def test_a_file_that_a_helmfile_may_load_is_not_checked_by_itself(repo, key):
    files = {"helmfile.yaml.gotmpl": f"{key}:\n{{{{ if env `A` }}}}\n  - helmfile-more.yaml\n{{{{ end }}}}"}
    fleet = resolve(repo, files | {"helmfile-more.yaml": RELEASE})
    assert [(gap.broken, gap.everywhere) for gap in gaps(fleet)] == [(False, True)]


def test_a_nested_helmfile_that_lacks_an_environment_is_left_out_of_it_even_if_it_would_fail(repo):
    files = {"helmfile.yaml": "environments: {dev: {}, prod: {}}\n---\nhelmfiles: [a.gotmpl]"}
    files["a.gotmpl"] = (
        "environments: {prod: {values: [{n: 2}]}}\n---\n" + RELEASE + "    values: [{replicas: {{ .Values.n }} }]"
    )
    fleet = resolve(repo, CHART | files)
    assert (landed(fleet), gaps(fleet)) == ({"prod": "web"}, [])
    assert set(causes(resolve(repo, {"a.gotmpl": "{{ nothing }}"}))) == {"broken input"}


def test_a_base_does_not_limit_the_environments_of_its_helmfile(repo):
    files = release(before="bases: [base.yaml]\nenvironments: {prod: {}}\n---\n") | {
        "base.yaml": "environments: {dev: {}}"
    }
    assert landed(resolve(repo, CHART | files)) == {"dev": "web", "prod": "web"}


def test_a_release_with_no_namespace_goes_to_the_configs(repo):
    files = {"helmfile.yaml": RELEASE.replace("    namespace: shop\n", ""), ".quota-lint.yaml": "namespace: shop"}
    assert list(landed(resolve(repo, CHART | files)).values()) == ["web"]


@pytest.mark.parametrize("field", ["installed: false", "installedTemplate: '{{ env `ON` }}'"])
def test_a_later_release_of_the_same_name_replaces_the_first_only_if_it_is_installed(repo, field):
    assert list(landed(resolve(repo, CHART | {"helmfile.yaml": RELEASE + second("web", field)})).values()) == ["web"]


def test_a_remote_chart_that_is_off_is_no_gap(repo):
    text = RELEASE.replace("./charts", "oci://example.com") + "    installed: false"
    assert gaps(resolve(repo, {"helmfile.yaml": text})) == []


TOLD = "v{{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has `a/v1` }}"


@pytest.mark.parametrize(
    ("own", "expected"), [([], "v28-true"), (["kubeVersion: 1.29.0", "apiVersions: [b/v1]"], "v29-false")]
)
def test_the_version_and_apis_of_a_release_win_over_those_of_its_file(repo, own, expected):
    files = chart("charts/web", web=app(TOLD, "")) | release(*own, before="kubeVersion: 1.28.0\napiVersions: [a/v1]\n")
    assert list(landed(resolve(repo, files)).values()) == [expected]


@pytest.mark.parametrize("skips", [False, True])
def test_the_definitions_of_a_chart_may_be_skipped(repo, skips):
    files = {"charts/web/crds/a.yaml": manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a.example.com")}
    (cluster,) = resolve(repo, CHART | files | release(before=f"helmDefaults: {{skipCRDs: {skips}}}\n")).clusters
    assert bool(cluster.cluster_scoped) != skips


def test_other_arguments_hooks_and_a_file_that_git_has_are_no_gap(repo):
    hooks = "hooks: [{events: [prepare], command: echo}]"
    files = release(
        hooks, "values: [a.yaml, absent.yaml]", "missingFileHandler: Warn", before="helmDefaults: {args: [--wait]}\n"
    )
    assert gaps(resolve(repo, CHART | files | {"a.yaml": "replicas: 2"})) == []


def test_a_file_that_git_ignores_is_not_read_unless_it_was_added(repo):
    git("init", "-q")
    fleet = resolve(
        repo, CHART | release("values: [local.yaml]") | {".gitignore": "local.yaml", "local.yaml": "replicas: 9"}
    )
    assert (replicas(fleet), causes(fleet)) == (1, ["values out of reach"])
    git("add", "--force", "local.yaml")
    assert replicas(resolve(repo, {})) == 9


ECHO = chart("charts/web", web=app("web", "").replace("{}", "{{ toJson .Values }}"))
MAYBE = '{{ if env "A" }}'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            with_values(f"a: 1\n{MAYBE}\n# why\nb:\n  a: 2\nc:\n- 1\n{{{{ end }}}}\nd: 1"),
            {"a": 1, "b": UNKNOWN_VALUE, "c": UNKNOWN_VALUE, "d": 1},
        ),
        (with_values('a:\n  b: 1\n  {{- if env "A" }}\n  c: 2\n  {{- end }}'), {"a": {"b": 1, "c": UNKNOWN_VALUE}}),
        (with_values(f"a:\n  b: 1\n  {MAYBE}c: 2{{{{ end }}}}"), {"a": {"b": 1, "c": UNKNOWN_VALUE}}),
        (with_values(f"a:\n  - 1\n{MAYBE}\n  - 2\n{{{{ end }}}}"), {"a": [1]}),
        (with_values(f"a: 1\n{MAYBE}\n<<: {{b: 2}}\n{{{{ end }}}}"), {"a": 1}),
        (with_values(f"a: 1\n{MAYBE}\n# later\n{{{{ end }}}}"), {"a": 1}),
        (with_values(f"a: {MAYBE}1{{{{ else }}}}1{{{{ end }}}}"), {"a": 1}),
        (with_values(f"a: {MAYBE}1{{{{ else }}}}\n  b: 2{{{{ end }}}}"), {"a": UNKNOWN_VALUE}),
        (with_values(f"a:\n{MAYBE}\n  text\n{{{{ end }}}}"), {"a": UNKNOWN_VALUE}),
        (with_values(f"a:\n  b: 1\n{MAYBE}\n  b: 2\nc: 3\n{{{{ end }}}}"), {}),
        (with_values(f"a: 1\n{MAYBE}\nb: 2\n---\n{{{{ end }}}}\nc: 3"), {}),
        (with_values('a: 1\n{{ if "__unknown_99__" }}\n# b\n{{ end }}'), {"a": 1}),
        (with_values('a: {{ merge (dict "b" 1) (env "A" | fromYaml) | get "c" 2 }}'), {"a": UNKNOWN_VALUE}),
        (templated('values: [{a: 1, b: {{ env "B" }} }]'), {"a": 1, "b": UNKNOWN_VALUE}),
        (with_values('a: 1\n{{ env "KEY" }}: 2'), {"a": 1}),
        (release("secrets: [s.yaml]") | {"s.yaml": "{a: [x], sops: {version: 3}}"}, {"a": [UNKNOWN_VALUE]}),
        (release("secrets: [s.yaml]") | {"s.yaml": "{data: x, sops: {version: 3}}"}, {}),
        (release("values: [{a: [1, 2]}]", "set: [{name: 'a[1]', value: 'ref+vault://a'}]"), {"a": [1, UNKNOWN_VALUE]}),
    ],
)
def test_only_what_is_not_known_is_kept_from_the_chart(repo, files, expected):
    assert find(resolve(repo, ECHO | files), "web").spec == expected


FAILS = {"charts/web/templates/more.yaml": "{{ if not .Values.site }}{{ lower 1 }}{{ end }}"}


@pytest.mark.parametrize(
    ("files", "is_blamed"),
    [
        (release(), True),
        (with_values('tag: {{ env "TAG" }}\n{{ env "KEY" }}: 1'), False),
        (templated('values: [{{ env "SITE" }}.yaml]'), False),
        ({"helmfile.yaml": RELEASE.replace("./charts", "ours")}, False),
    ],
)
def test_a_chart_that_fails_is_blamed_unless_it_may_lack_a_key_or_be_another_chart(repo, files, is_blamed):
    assert ("broken input" in causes(resolve(repo, CHART | FAILS | files))) == is_blamed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (RELEASE + "    inherit: [{template: absent}]", {"shop"}),
        (RELEASE.replace("  - name", f"{MAYBE}\n  - name") + "{{ end }}", {"shop"}),
        (RELEASE + "shiny: 1", {"shop"}),
        (RELEASE + "{{ nothing }}", {"shop"}),
        ("bases: [a.yaml]\n" + RELEASE + "{{ nothing }}", None),
        ("helmfiles: [a.yaml]\n" + RELEASE + "{{ nothing }}", None),
        ("helmfiles: [{path: absent.yaml, values: [{namespace: shop}]}]", None),
        ("releases: [{name: a, inherit: [{template: absent}]}]", None),
    ],
)
def test_a_gap_is_in_the_namespaces_that_its_text_names_unless_other_files_may_add_some(repo, text, expected):
    assert [gap.namespaces for gap in gaps(resolve(repo, CHART | {"helmfile.yaml.gotmpl": text}))] == [expected]


def test_the_chart_of_a_release_that_cannot_be_read_is_not_checked_with_its_defaults(repo):
    own = {"charts/web/templates/quota.yaml": quota()}
    (gap,) = gaps(fleet := resolve(repo, CHART | own | release("values: [absent.yaml]")))
    assert (landed(fleet), gap.holds_quota, gap.namespaces) == ({}, True, {"shop"})


def test_templates_and_helmfiles_may_nest_up_to_the_limit(repo, monkeypatch):
    chain = "templates: {a: {inherit: [{template: b}]}, b: {wait: true}}\n"
    nested = {"helmfile.yaml": "helmfiles: [a.yaml]", "a.yaml": "helmfiles: [b.yaml]", "b.yaml": RELEASE}
    for limit, files in (
        ("INCLUDE_DEPTH", release("inherit: [{template: a}]", before=chain)),
        ("INCLUDE_DEPTH", nested),
        ("NESTED_HELMFILES", nested),
    ):
        for value, expected in ((1, ["input past a limit"]), (2, [])):
            monkeypatch.setattr(limits, limit, value)
            assert causes(resolve(repo, CHART | files)) == expected


def test_a_state_file_from_before_version_1_is_still_a_template_after_a_plain_base(repo):
    files = release("values: [{replicas: {{ .Values.n }} }]", before="bases: [base.yaml]\n---\n")
    assert replicas(resolve(repo, CHART | files | {"base.yaml": "values: [{n: 2}]"})) == 2


def test_a_release_with_no_chart_does_not_deploy_the_folder_of_its_helmfile(repo):
    (gap,) = gaps(resolve(repo, of_chart("")))
    assert (gap.broken, gap.message) == (True, "release web: it names no chart")


@pytest.mark.parametrize(
    "files",
    [
        release("labels: {a: '{{ env `A` }}'}"),
        templated(before=f"hooks:\n{MAYBE}\n  - {{events: [cleanup], command: echo}}\n{{{{ end }}}}\n"),
    ],
)
def test_an_unknown_label_or_hook_leaves_the_release_checked(repo, files):
    fleet = resolve(repo, CHART | files)
    assert (replicas(fleet), "broken input" in causes(fleet)) == (1, False)


@pytest.mark.parametrize("files", [BAD["endless"][0], release(f"values: [{'a/' * limits.PATH_LENGTH}]")])
def test_a_template_or_a_path_may_be_past_a_limit(repo, files):
    assert causes(resolve(repo, CHART | files)) == ["input past a limit"]


def test_a_chart_that_was_added_to_a_folder_that_git_ignores_is_read(repo):
    git("init", "-q")
    write(repo, CHART | release() | {".gitignore": "charts"})
    git("add", "--force", "charts")
    fleet = resolve(repo, {})
    assert (replicas(fleet), gaps(fleet)) == (1, [])


def test_a_chart_is_checked_by_itself_where_its_helmfile_is_not_known(repo):
    files = templated(before='{{ exec "state" list }}\n') | {"charts/web/templates/quota.yaml": quota()}
    assert any("quota" in names for names in landed(resolve(repo, CHART | files)).values())


def test_a_release_that_is_not_selected_is_no_gap_whether_or_not_it_is_installed(repo):
    files = {"helmfile.yaml": "helmfiles: [{path: a.gotmpl, selectors: [name=db]}]"}
    assert gaps(resolve(repo, CHART | files | {"a.gotmpl": RELEASE + '    installed: {{ env "ON" }}'})) == []


def test_a_folder_of_helmfiles_that_may_be_missing_may_be_empty(repo):
    (repo / "more").mkdir()
    assert gaps(resolve(repo, CHART | release(before="missingFileHandler: Warn\nhelmfiles: [more]\n"))) == []


def test_an_unknown_api_does_not_reach_helm_as_text(repo):
    files = chart("charts/web", web=app("web", "").replace("{}", "{apis: {{ toJson .Capabilities.APIVersions }} }"))
    apis = find(resolve(repo, files | templated('apiVersions: [a/v1, {{ env "V" }}]')), "web").spec["apis"]
    assert ("a/v1" in apis, "unknown" in str(apis)) == (True, False)


def test_a_gap_of_the_file_may_be_anywhere_if_any_release_has_an_unknown_namespace(repo):
    text = RELEASE + second("b").replace("shop", '{{ env "NS" }}') + "shiny: 1"
    found = gaps(resolve(repo, CHART | {"helmfile.yaml.gotmpl": text}))
    assert [gap.everywhere for gap in found if gap.cause == "unknown field"] == [True]


def test_a_patch_is_not_blamed_where_its_chart_is_not_fetched(repo):
    files = of_chart("oci://example.com/web", f"    strategicMergePatches: [{json.dumps(TARGET)}]")
    assert causes(resolve(repo, files)) == ["remote chart"]


def test_the_prefix_of_values_files_is_not_that_of_patches(repo):
    files = release("valuesPathPrefix: values/", "strategicMergePatches: [patch.yaml]")
    assert replicas(resolve(repo, CHART | files | {"patch.yaml": app("web", "", replicas=7)})) == 7


def test_a_limit_that_is_passed_before_anything_is_deployed_is_still_an_error(repo, monkeypatch):
    monkeypatch.setattr(limits, "DEPLOYERS", 1)
    text = "releases:\n" + second("a", "kubeContext: east") + second("b", "kubeContext: west")
    assert causes(resolve(repo, CHART | {"helmfile.yaml": text})) == ["input past a limit"]


def test_a_template_in_a_folder_of_manifests_is_broken_since_nothing_fills_it_in(repo):
    files = of_chart("./plain") | {"plain/a.yaml": "{{- if .Values.on }}\n" + app("a") + "{{- end }}"}
    assert causes(resolve(repo, files)) == ["broken input"]


def test_a_file_of_a_repository_within_this_one_is_read(repo):
    git("init", "-q")
    git("init", "-q", "site")
    assert replicas(resolve(repo, CHART | release("values: [site/a.yaml]") | {"site/a.yaml": "replicas: 2"})) == 2


def test_a_condition_that_only_unread_values_may_set_is_not_known(repo):
    fleet = resolve(repo, CHART | release("condition: web.enabled", before=f"values: [{{web: {{a: 1}}}}]\n{OUTSIDE}"))
    assert (landed(fleet), causes(fleet)) == ({}, ["values out of reach"])


def test_a_chart_that_is_broken_is_an_error_even_if_it_holds_a_limit_range(findings):
    found = findings(REPO | release() | {"charts/web/templates/limits.yaml": limit_range() + "{{ nothing }}"})
    assert [(each["rule"], each["severity"]) for each in found] == [("unreadable-input", "error")]


def test_what_is_not_known_of_a_release_reaches_each_namespace_that_it_fills(cli, findings):
    files = {"charts/web/templates/db.yaml": config_map("db", "data"), "data.yaml": quota(namespace="data")}
    findings(REPO | files | templated('kubeVersion: {{ env "V" }}'))
    assert states(cli) == {"shop": "partial", "data": "partial"}


def test_values_that_git_lacks_leave_a_folder_of_manifests_partial(cli, findings):
    files = of_chart("./plain", "    values: [/etc/site.yaml]") | {"plain/a.yaml": config_map("a", "")}
    findings(files | {"quota.yaml": quota()})
    assert states(cli) == {"shop": "partial"}


def test_manifests_that_a_broken_state_file_names_are_still_checked(repo):
    files = {"helmfile.yaml": RELEASE.replace("charts/web", "a.yaml") + "  ]", "a.yaml": app("a")}
    assert list(landed(resolve(repo, files)).values()) == ["a"]


def test_a_state_file_with_an_unusual_name_gives_it_to_its_cluster(repo):
    assert list(landed(resolve(repo, CHART | release(name="helmfile-web.yaml")))) == ["helmfile-web.yaml"]


def test_a_chart_in_a_folder_that_git_ignores_is_read(repo):
    git("init", "-q")
    assert replicas(resolve(repo, CHART | release() | {".gitignore": "charts/"})) == 1


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("replicas:\n{{- /* none */}} 2", 1),
        ("{{ if true }}\n{{- end -}}\n\nreplicas: 2", 4),
        ("{{ if true }}  {{ end -}}\n\nreplicas: 2", 3),
        ("{{ .Values.key }}: 2", 1),
    ],
)
def test_a_value_is_shown_at_the_line_that_began_it(repo, text, line):
    fleet = resolve(repo, CHART | with_values(text, "values: [{key: replicas}]\n---\n"))
    assert str(find(fleet, "web").spec.origin("replicas").written.via.place) == f"web.yaml.gotmpl:{line}"


@pytest.mark.parametrize(("before", "after"), [("5", "9"), ("'{{ add 2 3 }}'", "'{{ add 2 3 }}'")])
def test_a_cap_among_a_releases_values_is_raised_unless_it_is_a_template(cli, tmp_path, before, after):
    own = manifest("v1", "ResourceQuota", "quota") + "spec:\n  hard:\n    pods: {{ .Values.pods }}"
    files = CHART | {"charts/web/templates/quota.yaml": own.replace("---\n", "")}
    cli("size", "--write", files=files | release(f"valuesTemplate: [{{replicas: 9, pods: {before}}}]"))
    assert (tmp_path / "helmfile.yaml").read_text().endswith(f"pods: {after}}}]\n")


def test_a_part_from_before_version_1_does_not_blame_a_value_that_its_outside_file_may_give(findings):
    before = "environments: {default: {values: [/etc/site.yaml]}}\n"
    files = release("values: [{replicas: {{ .Values.count }} }]", before=before)
    assert {each["rule"] for each in findings(REPO | files)} == {"not-analysed"}


def test_a_list_in_a_list_that_holds_null_is_replaced_whole(repo):
    parts = "".join(
        f"environments: {{default: {{values: [{{a: {a}}}]}}}}\n---\n" for a in ("[[1, 2], 0]", "[[3, null], null]")
    )
    assert replicas(resolve(repo, CHART | with_values("replicas: '{{ toJson .Values.a }}'", parts))) == [[3, None], 0]


@pytest.mark.parametrize(("field", "state"), [("values", "full"), ("strategicMergePatches", "partial")])
def test_values_in_the_config_stand_in_for_values_that_git_lacks_and_not_for_patches(cli, field, state):
    config = {".quota-lint.yaml": "charts: [{chart: demo, release: web, values: {}}]"}
    cli(files=REPO | config | release(f"{field}: [/etc/site.yaml]"))
    assert states(cli) == {"shop": state}
