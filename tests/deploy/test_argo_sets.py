"""Each generator and template option of an ApplicationSet, with the result that Argo CD's source and docs give."""

import json

import pytest

from fleets import (
    URL,
    app,
    application,
    application_set,
    application_spec,
    causes,
    chart,
    config_map,
    find,
    flux,
    gaps,
    landed,
    manifest,
    overlay,
    quota,
    resolve,
)
from layouts import git
from quota_lint.deploy.deployers.argo.go_templates import GoTemplates
from quota_lint.deploy.deployers.argo.templates import fill_plain
from quota_lint.model import limits
from quota_lint.model.causes import Cause
from quota_lint.render.gotemplate.values import Partial
from quota_lint.render.helm.release import UNKNOWN
from support import needs

WEB = {"web/web.yaml": app("web", ""), "web/kustomization.yaml": overlay("web.yaml")}
ECHO = chart("demo", web=app("web", "").replace("{}", "{{ toJson .Values }}"))
EAST = {"name": "east"}
ANY = {"clusters": {}}
UNEVALUATED = "{{ range now }}a{{ end }}"


def listing(*elements):
    return {"list": {"elements": list(elements)}}


def secret(name, server="https://e.example.invalid", **labels):
    labels = json.dumps({"argocd.argoproj.io/secret-type": "cluster", **labels})
    text = manifest("v1", "Secret", name, "argocd", stringData={"name": name, "server": server, "project": "team"})
    return text.replace("metadata:", f"metadata:\n  labels: {labels}")


def expanded(repo, generator, template, files=WEB, name="web", beside="", **spec):
    return resolve(repo, files | {"argocd/set.yaml": application_set([generator], name, template, **spec) + beside})


def prefixed(prefix, **options):
    return application_spec("web", kustomize={"namePrefix": f"{prefix}-"}, **options)


def broken(fleet):
    return [gap.message.removeprefix("ApplicationSet set: ") for gap in gaps(fleet) if gap.broken]


def test_a_plain_tag_that_names_no_parameter_stays():
    assert fill_plain("{{ env }}/{{ other }}", {"env": "a"}) == "a/{{ other }}"
    assert fill_plain("{{ other }}/{{ .Release.Name }}", Partial()) == "{{other}}/{{ .Release.Name }}"


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ normalize .branch }}", "feat-add-v1.2--cart"),
        ("{{ slugify .branch }}", "feat-add-v1-2-cart"),
        ("{{ .branch | slugify 10 }}", "feat-add"),
        ("{{ .branch | slugify 8 }}", "feat-add"),
        ("{{ .branch | slugify 11 }}", "feat-add-v1"),
        ("{{ .branch | slugify 10 false }}", "feat-add-v"),
        ("{{ if .text }}{{ .text }}{{ end }}", "{{ .Release.Name }}"),
    ],
)
def test_argo_cds_own_functions(template, expected):
    assert (
        GoTemplates("error").fill(template, {"branch": "Feat/Add_v1.2!!cart", "text": "{{ .Release.Name }}"})
        == expected
    )


@pytest.mark.parametrize(
    ("prefix", "options", "message"),
    [
        ("{{ .tema }}", ["missingkey=error"], "this template fails: there is no value `tema`"),
        ('{{ env "HOME" }}', [], "this template fails: there is no function `env`"),
        ("a", ["missingkey=panic"], "each of goTemplateOptions is one of"),
    ],
)
def test_a_template_that_fails_is_an_error_in_its_destination(repo, prefix, options, message):
    fleet = expanded(
        repo, listing({"team": "a"}), prefixed(prefix, to=EAST), goTemplate=True, goTemplateOptions=options
    )
    [gap] = next(cluster for cluster in fleet.clusters if cluster.name == "east").gaps
    assert (message in gap.message, gap.broken, gap.namespaces, gaps(fleet)) == (True, True, {"shop"}, [gap])
    assert not gap.notable


def test_a_failure_is_shown_at_its_line_even_in_a_field_that_decides_nothing(repo):
    text = application_set(
        [listing({})], "web", application_spec("web") | {"info": [{"value": "{{ end }}"}]}, goTemplate=True
    )
    assert len(broken(resolve(repo, WEB | {"argocd/set.yaml": text}))) == 1
    text = (
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: set}\nspec:\n  goTemplate: true\n"
        f"  generators: [{json.dumps(listing({}))}]\n  template: {json.dumps({'spec': application_spec('web')})}\n"
        "  templatePatch: |\n    metadata:\n      name: {{ nothing }}\n"
    )
    fleet = resolve(repo, {"argocd/set.yaml": text})
    assert ([gap.origin.place.line for gap in gaps(fleet)], landed(fleet)) == ([10], {"argocd": "web"})


def test_a_missing_key_does_not_name_a_namespace(repo):
    fleet = expanded(repo, listing({"team": "shop"}), application_spec("web", "{{.tema}}"), goTemplate=True)
    assert broken(fleet) == ["the destination's namespace uses a parameter that the generator does not give"]


@pytest.mark.parametrize(
    ("generator", "is_go", "message"),
    [
        (
            listing({"a": 1, "b": 2}),
            False,
            "without goTemplate, Argo CD takes only text in a list's elements, and a is not",
        ),
        (listing({"a": "1"}, {"a": "2"}), False, "more than one Application is called web"),
        (
            listing({"values": {"b": 1}}),
            False,
            "without goTemplate, Argo CD takes only text in a list's elements, and b is not",
        ),
        (
            listing({"values": {"values": 1}}),
            False,
            "without goTemplate, Argo CD takes only text in a list's elements, and values is not",
        ),
        (
            {"matrix": {"generators": [listing({"a": "1"}), listing({"a": "2"})]}},
            False,
            "both generators of this matrix set a, to different values",
        ),
        (
            {"merge": {"mergeKeys": ["a.b"], "generators": [listing({}), listing({"a": {"b": 1}}, {"a": {"b": 2}})]}},
            True,
            "two rows of this generator have the same a.b",
        ),
    ],
)
def test_what_argo_cd_refuses_is_an_error_and_is_still_checked(repo, generator, is_go, message):
    fleet = expanded(repo, generator, application_spec("web"), goTemplate=is_go)
    assert (broken(fleet), landed(fleet)) == ([message], {"argocd": "web"})
    assert not gaps(fleet)[0].hides_defaults


def matrix(*generators):
    return {"matrix": {"generators": generators}}


@pytest.mark.parametrize(
    ("generator", "message"),
    [
        (matrix(ANY, matrix(ANY, matrix(ANY, ANY))), "a matrix or a merge can be nested only once"),
        (matrix(ANY, ANY | listing({})), "each entry of a matrix or a merge is exactly one generator"),
        ({"git": {"repoURL": URL}}, "a git generator needs directories or files"),
        ({"merge": {"generators": [ANY, ANY]}}, "a merge takes mergeKeys and at least two generators"),
        ({"list": {"elements": "a"}}, "elements must be a list, not text"),
    ],
)
def test_broken_generators(repo, generator, message):
    assert broken(expanded(repo, generator, application_spec("web"))) == [message]


def test_one_entry_may_hold_two_generators(repo):
    generator = listing({"name": "a"}) | ANY
    fleet = expanded(repo, generator, prefixed("{{name}}"), name="{{name}}", beside=secret("b"))
    assert landed(fleet) == {"argocd": "a-web b-web in-cluster-web"}


@pytest.mark.parametrize(
    ("generator", "spec"),
    [({"lists": {"a": 1}}, {}), ({"list": {"elements": [{}], "shiny": 1}}, {}), (listing({}), {"shiny": 1})],
)
def test_an_unknown_field_is_a_gap_in_the_destination(repo, generator, spec):
    fleet = expanded(repo, generator, application_spec("web", to=EAST), **spec)
    found = {cluster.name: [gap.cause for gap in cluster.gaps] for cluster in fleet.clusters if cluster.gaps}
    assert (found, landed(fleet)) == ({"east": ["unknown field"]}, {"east": "web"})


@pytest.mark.parametrize("kind", ["scmProvider", "pullRequest", "clusterDecisionResource", "plugin"])
def test_an_external_generator_leaves_its_destination_partial_and_gives_its_values(repo, kind):
    fleet = expanded(repo, {kind: {"values": {"to": "east"}}}, application_spec("web", to={"name": "{{values.to}}"}))
    [east] = [cluster for cluster in fleet.clusters if cluster.gaps]
    assert (east.name, causes(fleet), landed(fleet)) == ("east", ["ApplicationSet generator"], {"east": "web"})


def test_an_absent_label_is_empty_and_the_project_is_known(repo):
    template = prefixed('{{ .project }}{{ index .metadata.labels "absent" }}', to={"server": "{{.server}}"})
    generator = {"clusters": {"selector": {"matchLabels": {"a": "b"}}}}
    assert landed(expanded(repo, generator, template, beside=secret("east", a="b"), goTemplate=True)) == {
        "east": "team-web"
    }


@pytest.mark.parametrize(
    "files",
    [
        {"clusters/east.yaml": secret("east", a="b"), "examples/west.yaml": secret("west", "https://w.invalid", a="b")},
        {"clusters/east.yaml": secret("east", "ENC[AES256_GCM,data:x]", a="b")},
        {
            "argocd/root.yaml": application("root", "argocd", "argocd") + application("clusters", "clusters", "argocd"),
            "clusters/kustomization.yaml": overlay("east.yaml"),
            "clusters/east.yaml": secret("east", a="b"),
        },
    ],
)
def test_where_cluster_secrets_are_found(repo, files):
    generator = {"clusters": {"selector": {"matchLabels": {"a": "b"}}}}
    fleet = expanded(repo, generator, application_spec("web", to={"server": "{{server}}"}), WEB | files, "{{name}}")
    assert (landed(fleet), causes(fleet)) == ({"east": "web"}, [])


@pytest.mark.parametrize(("beside", "expected"), [(secret("east"), []), ("", ["ApplicationSet template"])])
def test_a_flat_list(repo, beside, expected):
    template = prefixed("{{ range .clusters }}{{ .values.x }}{{ end }}")
    generator = {"clusters": {"flatList": True, "values": {"x": "{{ trunc 2 .name }}"}}}
    fleet = expanded(repo, generator, template, beside=beside, goTemplate=True)
    assert (causes(fleet), landed(fleet) == {"argocd": "eain-web"}) == (expected, not expected)


NEW_GLOBBING = config_map(
    "argocd-cmd-params-cm", "argocd", **{"applicationsetcontroller.enable.new.git.file.globbing": "true"}
)


@pytest.mark.parametrize(
    ("files", "beside", "expected"),
    [
        ([{"path": "./config/"}], "", "a-web b-web"),
        ([{"path": "config/*.yaml"}], "", "a-web b-web"),
        ([{"path": "config/*.yaml"}], NEW_GLOBBING, "a-web"),
        ([{"path": "config/*.yaml"}], NEW_GLOBBING.replace("argocd-cmd-params-cm", "other"), "a-web b-web"),
        ([{"path": "config/**/*.yaml"}], NEW_GLOBBING, "a-web b-web"),
        ([{"path": "config/a.yaml"}], "", "a-web"),
        ([{"path": "config"}, {"path": "config/more", "exclude": True}], "", "a-web"),
    ],
)
def test_git_files(repo, files, beside, expected):
    found = WEB | {"config/a.yaml": "name: a", "config/more/b.yaml": "name: b"}
    fleet = expanded(repo, {"git": {"repoURL": URL, "files": files}}, prefixed("{{name}}"), found, "{{name}}", beside)
    assert landed(fleet) == {"argocd": expected}


def test_one_broken_file_leaves_the_other_rows(repo):
    files = WEB | {"config/a.yaml": "name: [", "config/b.yaml": "name: b"}
    fleet = expanded(
        repo, {"git": {"repoURL": URL, "files": [{"path": "config"}]}}, prefixed("{{name}}"), files, "{{name}}"
    )
    assert ([gap.origin.path for gap in gaps(fleet)], landed(fleet)) == (["config/a.yaml"], {"argocd": "b-web"})
    assert gaps(fleet)[0].namespaces == {"shop"}


@needs("helm")
def test_a_patch_may_set_the_name_and_nested_values(repo):
    patch = (
        "metadata: {name: '{{ .name }}'}\nspec:\n  source:\n    helm:\n      valuesObject:\n        a: 1\n"
        "        {{- toYaml .values | nindent 8 }}\n"
    )
    files = chart("demo", web=app("{{ .Release.Name }}", "").replace("{}", "{{ toJson .Values }}"))
    rows = listing(*({"name": name, "values": {"b": [name]}} for name in ("one", "two")))
    fleet = expanded(repo, rows, application_spec("demo"), files, "", goTemplate=True, templatePatch=patch)
    assert (causes(fleet), find(fleet, "two").spec) == ([], {"a": 1, "b": ["two"]})


@needs("helm")
def test_values_of_a_generator_replace_the_templates_and_a_null_is_dropped(repo):
    generator = listing({"a": "b"})
    generator["list"]["template"] = {"spec": {"source": {"helm": {"valuesObject": {"size": 0, "kept": None}}}}}
    template = application_spec("demo", helm={"valuesObject": {"size": 3, "other": 1}})
    fleet = expanded(repo, generator, template, ECHO | {"demo/values.yaml": "kept: 1"})
    assert find(fleet, "web").spec == {"size": 0, "kept": 1}


@needs("helm")
def test_a_template_for_helm_passes_through_a_known_row(repo):
    template = application_spec("demo", helm={"valuesObject": {"a": "{{instance}} {{ .Release.Name }}"}})
    assert find(expanded(repo, listing({"b": "c"}), template, ECHO), "web").spec == {
        "a": "{{instance}} {{ .Release.Name }}"
    }


@needs("helm")
@pytest.mark.parametrize(
    "helm",
    [
        {"parameters": [{"name": "size", "value": "{{ .metadata.labels.size }}"}]},
        {"parameters": [{"name": "size", "value": "{{ randNumeric 1 }}"}]},
        {"parameters": [{"name": "{{ .name }}", "value": "1"}]},
        {"values": "size: {{ .metadata.labels.size }}"},
        {"values": "{size: {{ .metadata.labels.size }} }"},
        {"values": "a: 1\n{{ if .metadata.labels.big }}size: 3{{ end }}"},
        {"valueFiles": ["{{ .name }}.yaml"]},
        {"fileParameters": [{"name": "size", "path": "{{ .name }}.txt"}]},
    ],
)
def test_an_unknown_value_is_never_blamed_on_the_chart(repo, helm):
    web = '{{ if not (kindIs "float64" .Values.size) }}{{ fail "size" }}{{ end }}' + app("web", "")
    fleet = expanded(repo, ANY, application_spec("demo", helm=helm), chart("demo", web=web), goTemplate=True)
    assert (broken(fleet), {gap.reaches("shop") for gap in gaps(fleet)}) == ([], {True})


@needs("helm")
def test_a_chart_in_an_unknown_namespace(repo):
    files = chart("demo", a=app("bare", ""), b=app("told", "{{ .Release.Namespace }}"))
    fleet = expanded(repo, ANY, application_spec("demo", "{{metadata.labels.team}}"), files)
    assert (broken(fleet), landed(fleet, "{{metadata.labels.team}}")) == ([], {"argocd": "bare told"})


@pytest.mark.parametrize(
    "source",
    [
        {"kustomize": {"replicas": [{"name": "web", "count": "{{metadata.labels.size}}"}]}},
        {"kustomize": {"components": ["../{{name}}"]}},
        {"kustomize": {"patches": [{"patch": app("web", "") + "{{name}}"}]}},
        {"kustomize": {"patches": [{"target": {"name": "web"}, "patch": "[{op: add, path: /a, value: {{name}}}]"}]}},
        {"kustomize": {"patches": [{"path": "{{name}}.yaml"}]}},
    ],
)
def test_an_unknown_value_is_never_blamed_on_the_overlay(repo, source):
    fleet = expanded(repo, ANY, application_spec("web", **source))
    assert (causes(fleet), landed(fleet)) == (["value kept outside git"], {"argocd": "web"})


def test_a_patch_may_hold_an_unknown_value(repo):
    patch = "spec:\n  destination:\n    server: {{ .server }}\n"
    fleet = expanded(repo, ANY, application_spec("web"), goTemplate=True, templatePatch=patch)
    assert (causes(fleet), landed(fleet)) == ([], {"argocd (any cluster)": "web"})


def test_an_unknown_cluster_or_namespace_is_a_gap(repo):
    for template in (application_spec("web", to={"name": "{{clustr}}"}), application_spec("web", "{{tema}}")):
        assert set(causes(expanded(repo, listing({"a": "b"}), template))) == {"value kept outside git"}


def test_a_key_that_only_the_listed_clusters_get_is_no_error(repo):
    merge = {"merge": {"mergeKeys": ["name"], "generators": [ANY, listing({"name": "east", "team": "a"})]}}
    options = {"goTemplate": True, "goTemplateOptions": ["missingkey=error"]}
    fleet = expanded(repo, merge, prefixed("{{ .team }}", to={"name": "{{ .name }}"}), name="{{ .name }}", **options)
    assert (broken(fleet), landed(fleet)["east"]) == ([], "a-web")


def test_two_sets_whose_names_are_unknown_are_both_followed(repo):
    sets = "".join(application_set([{"plugin": {}}], "{{name}}", prefixed(name), name) for name in "ab")
    assert landed(resolve(repo, WEB | {"argocd/sets.yaml": sets})) == {"argocd": "a-web b-web"}


def merge(key, *generators):
    return {"merge": {"mergeKeys": [key], "generators": generators}}


def in_git(kind, path, **options):
    return {"git": {"repoURL": URL, kind: [{"path": path}], **options}}


def selecting(**labels):
    return {"clusters": {"selector": {"matchLabels": labels}}}


def texts(repo, generator, template, files=(), **spec):
    """What a template gives for each row, or the causes if there are gaps."""
    fleet = expanded(repo, generator, prefixed(template), WEB | dict(files), template, **spec)
    return causes(fleet) or landed(fleet).get("argocd", "").replace("-web", "")


@pytest.mark.parametrize(
    ("generator", "template", "expected"),
    [
        ({"list": {"elements": [{"a": "x"}], "elementsYaml": "[{a: z}]"}}, "{{a}}", "x z"),
        (listing({"a": "x"}) | {"git": None}, "{{a}}", "x"),
        (listing({"values": {"a": "x"}}), "{{values.a}}", "x"),
        (listing({"a": "x", "b": ""}), "{{a}}{{b}}", "x"),
        (matrix(listing({"a": "x"}), listing({"a": "x", "b": "z"})), "{{a}}{{b}}", "xz"),
        (
            listing({"a": "x", "b": "1"}, {"a": "z", "b": "1"}, {"a": "z"})
            | {"selector": {"matchLabels": {"a": "z", "b": "1"}}},
            "{{a}}{{b}}",
            "z1",
        ),
    ],
)
def test_rows_for_plain_templates(repo, generator, template, expected):
    assert texts(repo, generator, template) == expected


@pytest.mark.parametrize(
    ("generator", "template", "expected"),
    [
        (matrix(listing({"a": "x"}), listing({"a": "z"})), "{{ .a }}", "x"),
        (matrix(listing({"a": [{"b": "x"}]}), {"list": {"elementsYaml": "{{ toJson .a }}"}}), "{{ .b }}", "x"),
        (matrix(listing({"a": {"b": "x"}}), listing({"a": {"c": "z"}})), "{{ .a.b }}{{ .a.c }}", "xz"),
        (matrix(listing({"a": "x"}), listing({"a": {"c": "z"}})), "{{ .a }}", "x"),
        (merge("k", listing({"k": 1, "a": "x"}), listing({"k": 1, "a": {"c": "z"}})), "{{ .a.c }}", "z"),
        (matrix(listing({"a": "x"}), listing({})), '{{ .absent | default "z" }}', "z"),
        (matrix(listing({"a": "x"}), listing({})), "{{ .absent }}", "<no value>"),
        (matrix(listing({"a": "x"}), listing({})), '{{ index . "absent" }}', "<no value>"),
        (in_git("directories", "web"), '{{ hasKey .path "filename" }}', "false"),
    ],
)
def test_rows_for_go_templates(repo, generator, template, expected):
    assert texts(repo, generator, template, goTemplate=True) == expected


TREE = {
    f"config/{path}": "{}" for path in ("A_b/c_D.json", "A_b/local.txt", "file.txt", ".hidden/e.json", "local/f.json")
}


@pytest.mark.parametrize(
    ("generator", "template", "expected"),
    [
        (in_git("directories", "config/*"), "{{path.basename}}", "A_b"),
        (in_git("directories", "c*/*", pathParamPrefix="p"), "{{p.path.basenameNormalized}}", "a-b"),
        (in_git("directories", "config/A_b"), "{{path[0]}}", "config"),
        (
            in_git("files", "config/*.json"),
            "{{path.basename}}.{{path.filenameNormalized}}",
            ".hidden.e.json A_b.c-d.json",
        ),
        (in_git("files", "config/absent/*.json"), "{{path}}", ""),
        (in_git("directories", "config/*", revision="v1.0.0"), "{{path.basename}}", ["pinned revision"]),
    ],
)
def test_the_paths_that_a_git_generator_finds(repo, generator, template, expected):
    git("init", "-q")
    git("remote", "add", "origin", URL)
    assert texts(repo, generator, template, TREE | {".gitignore": "local*"}) == expected


@pytest.mark.parametrize("text", ["", "# later\n", "---\n"])
def test_an_empty_file_gives_one_row(repo, text):
    assert texts(repo, in_git("files", "config/*"), "{{path.filename}}", {"config/a": text}) == "a"


def test_an_empty_folder_gives_a_row_since_it_may_be_a_submodule(repo):
    (repo / "config/vendor").mkdir(parents=True)
    assert texts(repo, in_git("directories", "config/*"), "{{path.basename}}") == "vendor"


def test_the_files_of_a_git_generator_are_counted(repo):
    files = WEB | {"config/a.yaml": "name: a"}
    fleet = expanded(repo, in_git("files", "config/*.yaml"), application_spec("web"), files)
    assert {each.path: each.role for each in fleet.files()}["config/a.yaml"] == "counted"


PLUGIN = {"plugin": {}}


@pytest.mark.parametrize(
    ("generator", "beside", "cause"),
    [
        (in_git("files", "absent/*", repoURL="https://git.example.invalid/other.git"), "", "other repository"),
        (matrix(ANY, in_git("files", "web/{{ .name }}.json")), "", "value kept outside git"),
        (PLUGIN | {"selector": {"matchLabels": {"a": "b"}}}, "", "ApplicationSet generator"),
        (matrix(ANY, {"list": {"elementsYaml": "{{ .metadata.annotations.apps }}"}}), "", "value kept outside git"),
        (matrix(PLUGIN, {"list": {"elementsYaml": "- {{ if .a }}{}{{ end }}"}}), "", "value kept outside git"),
        (matrix(PLUGIN, selecting(env="{{ .env }}")), secret("east"), "value kept outside git"),
    ],
)
def test_a_generator_whose_rows_are_not_known_is_a_gap_and_one_application_is_checked(repo, generator, beside, cause):
    fleet = expanded(repo, generator, application_spec("web"), beside=beside, goTemplate=True)
    assert (cause in causes(fleet), broken(fleet), landed(fleet)) == (True, [], {"argocd": "web"})


@pytest.mark.parametrize(
    ("generator", "expected"),
    [
        (selecting(tier="web"), "argocd (any cluster with tier=web)"),
        (selecting(**{"argocd.argoproj.io/secret-type": "cluster"}), "argocd (any cluster)"),
        (
            {"clusters": {"selector": {"matchExpressions": [{"key": "a", "operator": "NotIn", "values": ["b"]}]}}},
            "argocd (some clusters)",
        ),
        (matrix(ANY, listing({"a": "b"})), "argocd (any cluster)"),
        (matrix(listing({"a": "b"}), ANY), "argocd (any cluster)"),
        (matrix(listing({"name": "east"}), ANY), "argocd (any cluster)"),
        (ANY | {"selector": {"matchLabels": {"metadata.labels.a": "b"}}}, "argocd (any cluster)"),
    ],
)
def test_a_stand_in_for_the_clusters_is_no_gap(repo, generator, expected):
    fleet = expanded(repo, generator, application_spec("web", to={"server": "{{server}}"}))
    assert (landed(fleet), causes(fleet)) == ({expected: "web"}, [])


def test_a_selector_drops_a_stand_in_by_what_is_known_of_it(repo):
    generator = selecting(a="b") | {"selector": {"matchLabels": {"metadata.labels.a": "c"}}}
    assert landed(expanded(repo, generator, application_spec("web"))) == {}


@pytest.mark.parametrize(("operator", "values"), [("In", ["a", "b"]), ("NotIn", ["a"])])
def test_a_label_is_not_known_unless_the_selector_fixes_it(repo, operator, values):
    generator = {"clusters": {"selector": {"matchExpressions": [{"key": "k", "operator": operator, "values": values}]}}}
    assert texts(repo, generator, "{{ if .metadata.labels.k }}x{{ end }}", goTemplate=True) == [
        "ApplicationSet template"
    ]


def unlabelled(name):
    return secret(name, "https://u.example.invalid").replace('"cluster"', '"repository"')


LOCAL = "https://kubernetes.default.svc"


@pytest.mark.parametrize(
    ("generator", "beside", "files", "expected"),
    [
        (selecting(a="b"), secret("east", a="b") + secret("west", "https://w.invalid"), {}, "east"),
        (ANY, secret("east") + secret("home", LOCAL), {}, "east home"),
        (ANY, secret("east") + unlabelled("git"), {}, "east in-cluster"),
        (ANY, secret("east").replace('"name": "east"', '"name": "ENC[AES256_GCM,data:x]"'), {}, "east in-cluster"),
        (ANY, "", {"a/all.yaml": secret("east") + unlabelled("git") + secret("${NAME}", "b")}, "east in-cluster"),
        (
            ANY,
            "",
            {
                "a/all.yaml": secret("east"),
                "b/all.yaml": secret("west", "w"),
                "b/kustomization.yaml": overlay("all.yaml"),
            },
            "east in-cluster",
        ),
        (
            ANY,
            "",
            {"a/all.yaml": secret("east") + secret("west", "w").replace("Secret", "ConfigMap")},
            "east in-cluster",
        ),
        (ANY, secret("east").replace('stringData: {"name": "east"', 'data: {"name": "${NAME}"'), {}, "east in-cluster"),
        (ANY, "", {".quota-lint.yaml": "clusters: {in-cluster: {labels: {a: b}}}"}, "in-cluster"),
        (
            selecting(a="b", c="d"),
            secret("east", a="b"),
            {".quota-lint.yaml": "clusters: {east: {labels: {c: d}}}"},
            "east",
        ),
        (selecting(a="c"), "", {".quota-lint.yaml": "clusters: {east: {labels: {a: b}}}"}, ""),
    ],
)
def test_the_clusters_that_a_generator_sees(repo, generator, beside, files, expected):
    assert texts(repo, generator, "{{name}}", files, beside=beside) == expected


def test_annotations_in_the_config_make_a_cluster_known(repo):
    files = WEB | {".quota-lint.yaml": "clusters: {east: {annotations: {a: b}}}"}
    fleet = expanded(repo, ANY, application_spec("web", to={"server": "{{server}}"}), files, "{{name}}")
    assert landed(fleet) == {"argocd": "web", "east": "web"}


@pytest.mark.parametrize(
    ("key", "expected"), [("labels", []), ("annotations", []), ("variables", [Cause.UNKNOWN_CLUSTER])]
)
def test_a_cluster_that_the_config_describes_for_generators_need_not_be_deployed_to(repo, key, expected):
    files = WEB | {".quota-lint.yaml": f"clusters: {{east: {{{key}: {{a: b}}}}}}"}
    assert causes(expanded(repo, listing({}), application_spec("web"), files)) == expected


def test_the_secrets_of_another_environment_are_not_seen(repo):
    files = {f"clusters/{name}/secret.yaml": secret(name, name, a="b") for name in ("dev", "prod")}
    files["argocd/prod/set.yaml"] = application_set([selecting(a="b")], "{{name}}", prefixed("{{name}}"))
    assert landed(resolve(repo, WEB | files)) == {"argocd/prod": "prod-web"}


def test_a_set_waits_for_the_secrets_that_an_application_after_it_deploys(repo):
    files = WEB | {"clusters/kustomization.yaml": overlay("east.yaml"), "clusters/east.yaml": secret("east", a="b")}
    assert texts(repo, selecting(a="b"), "{{name}}", files, beside=application("later", "clusters", "argocd")) == "east"


@pytest.mark.parametrize(
    ("secrets", "to", "expected"),
    [
        (secret("home", LOCAL), {"name": "home"}, "argocd"),
        (secret("east") + secret("west"), {"server": "https://e.example.invalid"}, "e.example.invalid"),
    ],
)
def test_a_secret_names_a_destination_unless_another_disagrees(repo, secrets, to, expected):
    files = {"clusters/all.yaml": secrets, "argocd/web.yaml": application("web", "web", to=to)}
    assert landed(resolve(repo, WEB | files)) == {expected: "web"}


@needs("helm")
def test_the_address_of_a_cluster_that_only_the_config_names_is_not_given_to_helm(repo):
    template = application_spec("demo", to={"server": "{{server}}"}, helm={"valuesObject": {"a": "{{server}}"}})
    files = ECHO | {".quota-lint.yaml": "clusters: {east: {labels: {a: b}}}"}
    assert find(expanded(repo, selecting(a="b"), template, files), "web", "east").spec == {"a": UNKNOWN}


def test_an_override_that_meets_the_clusters_labels_in_a_merge_leaves_an_absent_one_empty(repo):
    generator = merge("name", selecting(a="b"), listing({"name": "east", "metadata": {"labels": {"c": "d"}}}))
    template = '{{ .metadata.labels.a }}{{ .metadata.labels.c }}{{ index .metadata.labels "absent" }}'
    assert texts(repo, generator, template, beside=secret("east", a="b"), goTemplate=True) == "bd"


def test_a_merge_on_a_label_picks_out_the_clusters_with_each_value(repo):
    generator = merge(
        "metadata.labels.env",
        {"clusters": {"values": {"a": "x"}}},
        listing({"metadata.labels.env": "prod", "values.a": "z"}),
    )
    fleet = expanded(repo, generator, prefixed("{{values.a}}", to={"server": "{{server}}"}), name="{{name}}")
    assert landed(fleet) == {
        "argocd (any cluster)": "x-web",
        "argocd (any cluster with metadata.labels.env=prod)": "z-web",
    }


def test_a_merge_on_a_key_that_a_service_gives_names_no_cluster(repo):
    generator = merge("name", PLUGIN, listing({"name": "east"}))
    assert "east" not in landed(expanded(repo, generator, application_spec("web", to={"name": "{{name}}"})))


def test_stand_ins_are_not_known_to_have_the_same_merge_key(repo):
    generator = merge("name", matrix(PLUGIN, listing({"a": "x"}, {"a": "z"})), listing({"name": "east"}))
    assert broken(expanded(repo, generator, prefixed("{{a}}"), name="{{a}}")) == []


def test_a_selector_that_is_not_known_is_no_gap_where_no_cluster_is(repo):
    generator = matrix(PLUGIN, selecting(env="{{env}}"))
    assert set(causes(expanded(repo, generator, application_spec("web")))) == {"ApplicationSet generator"}


def test_a_merge_on_a_known_value_adds_no_cluster(repo):
    generator = merge("values.a", {"clusters": {"values": {"a": "x"}}}, listing({"values.a": "z"}))
    fleet = expanded(repo, generator, prefixed("{{values.a}}", to={"server": "{{server}}"}), name="{{name}}")
    assert landed(fleet) == {"argocd (any cluster)": "x-web"}


LISTED = merge("name", ANY, listing({"name": "east", "team": "a"}))
STRICT = {"goTemplate": True, "goTemplateOptions": ["missingkey=error"]}


@pytest.mark.parametrize("generator", [matrix(LISTED, listing({})), matrix(listing({}), LISTED)])
def test_a_key_that_only_the_listed_clusters_get_is_no_error_in_a_matrix_either(repo, generator):
    template = prefixed("{{ .team }}", to={"name": "{{ .name }}"})
    assert broken(expanded(repo, generator, template, name="{{ .name }}", **STRICT)) == []


def test_a_key_that_a_listed_cluster_lacks_is_an_error(repo):
    template = prefixed("{{ .tema }}", to={"name": "{{ .name }}"})
    assert len(broken(expanded(repo, LISTED, template, name="{{ .name }}", **STRICT))) == 1


def test_a_key_that_a_service_may_give_is_no_error(repo):
    fleet = expanded(repo, matrix(PLUGIN, listing({"a": "b"})), prefixed("{{ .team }}"), **STRICT)
    assert (broken(fleet), "ApplicationSet generator" in causes(fleet)) == ([], True)


def test_options_of_go_templates_mean_nothing_to_plain_ones(repo):
    assert texts(repo, listing({"a": "x"}), "{{a}}", goTemplateOptions=["anything"]) == "x"


@pytest.mark.parametrize(
    ("generator", "name", "expected"),
    [
        (listing({"a": "x"}, {"a": "z"}), "{{ randAlpha 3 }}", "x-web z-web"),
        (listing({"a": "x"}, {"a": "z"}), "{{ if randAlpha 3 }}{{ end }}", "x-web z-web"),
        (matrix(ANY, listing({"a": "x"}, {"a": "z"})), "{{ .name }}", "x-web z-web"),
        (matrix(ANY, listing({"a": "x"}, {"a": "z"})), "web", "x-web"),
    ],
)
def test_names_that_are_not_known_to_be_the_same_are_no_error(repo, generator, name, expected):
    fleet = expanded(repo, generator, prefixed("{{ .a }}"), name=name, goTemplate=True)
    assert (causes(fleet), landed(fleet)) == ([], {"argocd": expected})


def test_a_template_with_no_name_is_an_error_and_is_still_checked(repo):
    fleet = expanded(repo, listing({}), application_spec("web"), name="")
    assert (broken(fleet), landed(fleet)) == (["the template gives no metadata.name"], {"argocd": "web"})


@pytest.mark.parametrize(
    ("generators", "spec", "cause"),
    [
        ([], {"shiny": 1}, "unknown field"),
        ([listing({})], {"templatePatch": "a: b: c"}, "broken input"),
        ([ANY], {"templatePatch": "a: b: c"}, "broken input"),
        ([listing({})], {"templatePatch": "{{name}}: a: b"}, "broken input"),
        ([listing({})], {"templatePatch": "metadata: []"}, "broken input"),
        ([listing({})], {"templatePatch": "metadata: {name: {{tema}} }"}, "broken input"),
        ([ANY], {"templatePatch": "{{name}}\nspec: {}"}, "value kept outside git"),
    ],
)
@pytest.mark.parametrize(("namespace", "expected"), [("shop", {"shop"}), ("", None)])
def test_a_gap_of_the_set_itself_is_in_the_namespace_of_its_template(
    repo, generators, spec, cause, namespace, expected
):
    text = application_set(generators, "web", application_spec("web", namespace), **spec)
    [gap] = gaps(resolve(repo, WEB | {"argocd/set.yaml": text}))
    assert (gap.cause, gap.namespaces) == (cause, expected)


def test_where_the_cluster_is_not_known_the_gap_is_also_in_argo_cds_own(repo):
    fleet = expanded(repo, PLUGIN, application_spec("web", to={"name": "{{cluster}}"}))
    [own] = [cluster for cluster in fleet.clusters if cluster.name == "argocd"]
    assert {gap.namespaces for gap in own.gaps} == {frozenset({"shop"})}


LABELS = {"managedNamespaceMetadata": {"labels": {"a": "b"}}}
CREATED = {"syncOptions": ["CreateNamespace=true"]}


@pytest.mark.parametrize(("policy", "patch"), [(LABELS | CREATED, None), (CREATED, {"spec": {"syncPolicy": LABELS}})])
def test_a_set_may_label_its_namespaces(repo, policy, patch):
    spec = {"templatePatch": json.dumps(patch)} if patch else {}
    [cluster] = expanded(repo, listing({}), application_spec("web") | {"syncPolicy": policy}, **spec).clusters
    assert [one.labels for one in cluster.cluster_scoped] == [{"a": "b"}]


@needs("helm")
def test_a_patch_that_sets_no_name_keeps_the_templates(repo):
    files = chart("demo", web=app("{{ .Release.Name }}", ""))
    fleet = expanded(repo, listing({}), application_spec("demo"), files, "named", templatePatch="spec: {project: a}")
    assert landed(fleet) == {"argocd": "named"}


def test_an_empty_field_of_a_generators_template_is_not_set(repo):
    generator = {"list": {"elements": [{}], "template": {"spec": {"source": {"path": ""}}}}}
    assert landed(expanded(repo, generator, application_spec("web"))) == {"argocd": "web"}


def with_values(**values):
    return application_spec("demo", helm={"valuesObject": values})


def as_sources(spec):
    return {"sources": [spec["source"]], "destination": spec["destination"]}


@needs("helm")
@pytest.mark.parametrize(
    ("generator", "template", "patch"),
    [
        (ANY, as_sources(with_values(a="{{ .name }}")), ""),
        (ANY, with_values(a="{{ normalize .name }}"), ""),
        (ANY, application_spec("demo"), "spec: {source: {helm: {valuesObject: {a: {{ .name }} }}}}"),
        (listing({}), with_values(a="{{ randAlpha 3 }}"), ""),
        (listing({}), with_values(a="{{ nothing }}"), ""),
    ],
)
def test_a_placeholder_never_reaches_helm_as_text(repo, generator, template, patch):
    fleet = expanded(repo, generator, template, ECHO, goTemplate=True, templatePatch=patch)
    assert find(fleet, "web").spec == {"a": UNKNOWN}


@needs("helm")
def test_text_in_braces_and_a_null_in_a_list_pass_through_a_go_template(repo):
    template = with_values(a="{{ `{{instance}}` }}", b=[None, {"c": None}], d="None")
    fleet = expanded(repo, listing({}), template, ECHO, goTemplate=True)
    assert find(fleet, "web").spec == {"a": "{{instance}}", "b": [None, {}], "d": "None"}


@needs("helm")
@pytest.mark.parametrize(
    "source",
    [
        {"helm": {"kubeVersion": "{{metadata.labels.version}}"}},
        {"helm": {"parameters": [{"name": "{{name}}", "value": "1"}]}},
        {"helm": {"values": "a: 1\n{{name}}"}},
        {"directory": {"include": "{{name}}.yaml"}},
    ],
)
def test_an_option_that_is_not_known_is_a_gap(repo, source):
    fleet = expanded(repo, ANY, application_spec("demo", **source), ECHO)
    assert (causes(fleet), bool(landed(fleet))) == (["value kept outside git"], "helm" in source)


def test_the_namespace_of_an_overlay_stays_a_placeholder(repo):
    fleet = expanded(repo, ANY, application_spec("web", kustomize={"namespace": "{{metadata.labels.team}}"}))
    assert landed(fleet, "{{metadata.labels.team}}") == {"argocd": "web"}


def test_a_revision_that_is_not_known_is_not_taken_for_a_range(repo):
    assert causes(expanded(repo, ANY, application_spec("web", targetRevision="{{name}}"))) == []


def test_rows_that_a_selector_drops_count_towards_the_limit_too(repo, monkeypatch):
    monkeypatch.setattr(limits, "GENERATED_APPLICATIONS", 5)
    rows = listing(*({"a": name} for name in "abcde"))
    assert texts(repo, rows, "{{a}}") == "a b c d e"
    assert texts(repo, matrix(rows, rows | {"selector": {"matchLabels": {"a": "z"}}}), "{{a}}") == [
        "input past a limit"
    ]


def test_a_plain_template_that_grows_past_the_limit_is_an_error_wherever_it_is(repo):
    fleet = expanded(repo, listing({"a": "x" * 50_000}), prefixed("{{a}}" * 200))
    assert [(gap.cause, gap.notable) for gap in gaps(fleet)] == [("input past a limit", True)]


def test_a_cluster_with_a_hidden_address_keeps_its_name_where_another_secret_has_that_name(repo):
    files = {"clusters/dev/east.yaml": secret("east", a="b")}
    files["clusters/prod/east.yaml"] = secret("east", "ENC[AES256_GCM,data:x]", a="b")
    template = application_spec("web", to={"server": "{{server}}"})
    files["argocd/prod/set.yaml"] = application_set([selecting(a="b")], "web", template)
    assert landed(resolve(repo, WEB | files)) == {"east": "web"}


@pytest.mark.parametrize(
    ("generators", "name"),
    [
        ([listing({"server": LOCAL}), selecting(a="b")], "web"),
        ([selecting(a="b"), listing({"server": LOCAL})], "{{ randAlpha 3 }}"),
    ],
)
def test_a_stand_in_is_not_known_to_take_the_name_of_a_listed_row(repo, generators, name):
    text = application_set(generators, name, application_spec("web", to={"server": "{{ .server }}"}), goTemplate=True)
    fleet = resolve(repo, WEB | {"argocd/set.yaml": text})
    assert (broken(fleet), landed(fleet)["argocd"]) == ([], "web")


@needs("helm")
def test_a_tag_that_is_left_in_a_set_with_an_unknown_field_does_not_reach_helm_as_text(repo):
    fleet = expanded(repo, listing({"a": "x"}), with_values(a="{{b}}"), ECHO, shiny=1)
    assert (causes(fleet), find(fleet, "web").spec) == (["unknown field"], {"a": UNKNOWN})


@needs("helm")
def test_values_that_decide_on_an_unknown_are_left_out_whole(repo):
    template = application_spec("demo", helm={"values": "a: 1\nb: {{ if .metadata.labels.b }}2{{ end }}\na: 3"})
    assert find(expanded(repo, ANY, template, ECHO, goTemplate=True), "web").spec == {}


def test_a_flat_list_of_no_clusters_is_one_row(repo):
    generator = {"clusters": selecting(a="c")["clusters"] | {"flatList": True}}
    files = {".quota-lint.yaml": "clusters: {east: {labels: {a: b}}}"}
    assert texts(repo, generator, "of{{ range .clusters }}-{{ .name }}{{ end }}", files, goTemplate=True) == "of"


def test_a_cluster_that_two_lists_of_a_merge_name_is_one_row(repo):
    generator = merge("name", {"clusters": {"values": {"a": "x"}}}, listing(EAST | {"values.a": "z"}), listing(EAST))
    fleet = expanded(repo, generator, prefixed("{{values.a}}", to={"name": "{{name}}"}), name="{{name}}-{{values.a}}")
    assert landed(fleet) == {"argocd (any cluster)": "x-web", "east": "z-web"}


@pytest.mark.parametrize("field", [{"info": [{"value": UNEVALUATED}]}, {"syncPolicy": {"retry": UNEVALUATED}}])
def test_a_template_that_is_not_evaluated_is_no_gap_in_a_field_that_decides_nothing(repo, field):
    assert causes(expanded(repo, listing(EAST), application_spec("web") | field, goTemplate=True)) == []


def test_a_namespace_that_an_external_generator_gives_adds_no_second_gap(repo):
    assert len(gaps(expanded(repo, {"plugin": {"input": {}}}, application_spec("web", "{{team}}")))) == 1


def test_a_git_generator_for_all_files_reads_those_at_the_top(repo):
    files = {"argocd/set.yaml": application_set([in_git("files", ".")], "{{path.filename}}", prefixed("a"))}
    assert landed(resolve(repo, WEB | files)) == {"argocd": "a-web"}


@needs("helm")
def test_a_value_in_a_block_of_a_template_keeps_its_line(repo):
    text = (
        manifest("argoproj.io/v1alpha1", "ApplicationSet", "set", "argocd").removesuffix("---\n")
        + f"""\
spec:
  generators: [{json.dumps(listing(EAST))}]
  template:
    metadata: {{name: web}}
    spec:
      destination: {{namespace: shop}}
      source:
        repoURL: {URL}
        path: demo
        helm:
          values: |
            name: '{{{{name}}}}'
            replicas: 3
"""
    )
    web = app("web", "").replace(" {}", "\n  replicas: {{ .Values.replicas }}")
    fleet = resolve(repo, chart("demo", web=web) | {"argocd/set.yaml": text})
    assert find(fleet, "web").spec.origin("replicas").written.via.place.line == 18


@needs("helm")
def test_values_in_the_config_do_not_settle_an_unknown_version_of_kubernetes(repo):
    files = ECHO | {".quota-lint.yaml": "charts: [{chart: demo, release: web, values: {}}]"}
    template = application_spec("demo", helm={"kubeVersion": "{{metadata.labels.version}}"})
    [gap] = gaps(expanded(repo, ANY, template, files))
    assert "what the chart is told about its cluster" in gap.message


def test_a_listed_row_with_an_empty_server_stands_in_for_no_cluster(repo):
    generator = merge("name", listing(EAST | {"server": ""}), listing({"name": "west"}))
    fleet = expanded(repo, generator, prefixed("{{ .tema }}"), goTemplate=True, goTemplateOptions=["missingkey=error"])
    assert broken(fleet) == ["this template fails: there is no value `tema`"]


def test_a_piped_application_is_not_taken_for_a_file_of_the_top_folder(cli):
    files = WEB | {"flux.yaml": flux("apps", "./apps"), "apps/quota.yaml": quota(namespace="other")}
    ran = cli("-", ".", "--format", "json", files=files, stdin=application("web", "web") + quota())
    assert {row["namespace"]: row["cluster"] for row in ran.json["coverage"]}["shop"] == "<stdin>"
