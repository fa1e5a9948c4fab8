"""What Flux builds, fills in, applies and refuses."""

import json

import pytest

from fleets import app, causes, config_map, find, flux, gaps, landed, manifest, overlay, quota, resolve

ENTRY = "clusters/prod/apps.yaml"
LANDED = {"clusters/prod": "quota web"}


def built(repo, files, more="", **spec):
    return resolve(repo, {ENTRY: flux("apps", "./apps", **spec) + more, "apps/all.yaml": quota() + app("web"), **files})


def refusal(fleet):
    """The one gap, which must be an error in the quota's namespace, with the rest still checked."""
    [gap] = gaps(fleet)
    assert (gap.broken, "shop" in gap.namespaces, landed(fleet)) == (True, True, LANDED)
    assert not gap.hides_defaults
    return f"{gap.origin.place}: {gap.message}"


def controller(version, *arguments):
    container = {"name": "manager", "image": f"ghcr.io/fluxcd/kustomize-controller:{version}", "args": arguments}
    return app("kustomize-controller", "flux-system", template={"spec": {"containers": [container]}})


def instance(version):
    spec = {"distribution": {"version": version}}
    return manifest("fluxcd.controlplane.io/v1", "FluxInstance", "flux", "flux-system", spec=spec)


def instance_release(version):
    values = {"instance": {"distribution": {"version": version}}}
    spec = {"chartRef": {"kind": "OCIRepository", "name": "flux-instance"}, "values": values}
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "flux-instance", "flux-system", spec=spec)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("apps/values.yaml", "replicas: 3"),
        ("apps/demo/Chart.yaml", "apiVersion: v2\nname: demo\nversion: 1.0.0"),
        ("apps/node_modules/a/b.yml", "- item"),
        ("apps/nameless.yaml", "apiVersion: v1\nkind: ConfigMap"),
    ],
)
def test_a_yaml_file_that_is_no_manifest_fails_a_plain_folder(repo, path, text):
    assert refusal(built(repo, {path: text})).startswith(f"{path}:")


def test_other_files_and_empty_ones_do_not(repo):
    files = {"apps/a.json": "{}", "apps/b.yaml": "# later", "apps/.sops.yaml": "a: 1", "apps/.github/c.yml": "a: 1"}
    assert gaps(built(repo, files)) == []


def test_only_the_top_kustomization_may_be_empty_or_have_unknown_fields(repo):
    top = overlay("all.yaml", later=True, images=[{"name": "a", "newTag": 1, "later": True}])
    fleet = built(repo, {"apps/kustomization.yaml": top, "later/kustomization.yaml": "#"}, flux("later", "./later"))
    assert (landed(fleet), gaps(fleet)) == (LANDED, [])
    fleet = built(repo, {"apps/kustomization.yaml": overlay("all.yaml", "../later")})
    assert "Kustomize 5 refuses an empty kustomization" in refusal(fleet)


def test_flux_refuses_what_only_kustomize_4_builds(repo):
    files = {"apps/kustomization.yaml": overlay("all.yaml", patches=["p.yaml"]), "apps/p.yaml": app("web", replicas=9)}
    assert refusal(built(repo, files)).startswith("apps/kustomization.yaml:1: Flux cannot build apps: Kustomize 5")


def test_common_metadata_wins_and_stays_out_of_pod_templates(repo):
    files = {"apps/kustomization.yaml": overlay("all.yaml", commonLabels={"team": "a"})}
    web = find(built(repo, files, commonMetadata={"labels": {"team": "b"}, "annotations": {"x": "y"}}), "web")
    assert (web.labels, web.annotations, web.labels.origin("team").path) == ({"team": "b"}, {"x": "y"}, ENTRY)
    assert web.spec["template"]["metadata"] == {"labels": {"team": "a"}}


@pytest.mark.parametrize(
    ("section", "key", "value"), [("annotations", "ssa", "Ignore"), ("labels", "reconcile", "disabled")]
)
def test_an_object_that_flux_leaves_alone_is_not_deployed(repo, section, key, value):
    mark = {f"kustomize.toolkit.fluxcd.io/{key}": value}
    marked = app("old").replace("metadata:", f"metadata:\n  {section}: {json.dumps(mark)}")
    assert landed(built(repo, {"apps/old.yaml": marked})) == LANDED
    assert landed(built(repo, {"apps/old.yaml": app("old")}, patches=[{"patch": marked}])) == LANDED


def test_an_unset_variable_fails_the_build_wherever_it_is(repo):
    files = {"apps/map.yaml": config_map("script", "other", run="${REPLICA}")}
    message = refusal(built(repo, files, instance("2.9.1"), postBuild={"substitute": {"REPLICAS": "6"}}))
    assert message.startswith("apps/map.yaml:6: Flux cannot build apps: the variable `REPLICA` is not set")
    assert message.endswith("did you mean `REPLICAS`?")


@pytest.mark.parametrize(
    ("installed", "is_refused"),
    [
        (controller("v1.9.0"), True),
        (controller("v1.8.2"), False),
        (controller("v1.10.0", "--feature-gates=StrictPostBuildSubstitutions=false"), False),
        (controller("v1.4.0", "--feature-gates=StrictPostBuildSubstitutions=true"), True),
        (instance("2.8.x"), False),
        (instance_release("2.8.0"), False),
        (instance_release("2.9.0"), True),
    ],
)
def test_unless_the_controller_allows_it(repo, installed, is_refused):
    files = {"apps/map.yaml": config_map("script", run="${UNSET}")}
    found = gaps(built(repo, files, installed, postBuild={"substitute": {"X": "1"}}))
    assert [gap.broken for gap in found if gap.origin.path == "apps/map.yaml"] == [True] * is_refused


@pytest.mark.parametrize("installed", ["", instance("2.x")])
def test_with_no_version_in_sight_only_an_unset_size_is_an_error(repo, installed):
    files = {"apps/db.yaml": app("db", zone="${ZONE}", replicas="${REPLICAS}")}
    found = gaps(built(repo, files, installed, postBuild={"substitute": {"X": "1"}}))
    assert [(gap.cause, gap.namespaces) for gap in found] == [("unset variable", set()), ("broken input", {"shop"})]
    assert (found[0].notable, found[0].hides_defaults, found[0].hides_objects) == (True, False, False)


def test_an_instance_counts_even_if_it_is_deployed_later(repo):
    files = {"apps/map.yaml": config_map("script", run="${UNSET}") + instance("2.7.5")}
    assert gaps(built(repo, files, postBuild={"substitute": {"X": "1"}})) == []


@pytest.mark.parametrize("holder", ["", manifest("v1", "Secret", "vars", "flux-system")])
def test_a_variable_that_may_be_outside_git_is_not_unset_but_may_be_malformed(repo, holder):
    post_build = {"substituteFrom": [{"kind": "Secret", "name": "vars"}]}
    assert gaps(built(repo, {"apps/map.yaml": config_map("a", run="${X}")}, holder, postBuild=post_build)) == []
    fleet = built(repo, {"apps/map.yaml": config_map("a", run="${X[0]}")}, holder, postBuild=post_build)
    assert "cannot parse" in refusal(fleet)


def test_a_variable_with_a_name_that_flux_refuses(repo):
    assert refusal(built(repo, {}, postBuild={"substitute": {"a-b": "1"}})).startswith(f"{ENTRY}:6:")


@pytest.mark.parametrize(("strategy", "expected"), [("Always", 6), ("WithVariables", "${N:=6}")])
def test_defaults_are_filled_in_with_no_variable_only_on_request(repo, strategy, expected):
    fleet = built(repo, {"apps/db.yaml": app("db", replicas="${N:=6}")}, postBuild={"substituteStrategy": strategy})
    assert find(fleet, "db").spec["replicas"] == expected


def test_a_value_is_read_as_part_of_the_yaml_around_it(repo):
    files = {"apps/db.yaml": app("db", "other", cpu="${X}")}
    assert find(built(repo, files, postBuild={"substitute": {"X": "500m # half"}}), "db", None).spec["cpu"] == "500m"
    assert "not valid YAML once" in refusal(built(repo, files, postBuild={"substitute": {"X": "a: b"}}))


def test_a_component_that_is_not_known_is_a_gap_and_an_absolute_one_is_broken(repo):
    fleet = built(repo, {}, components=["../${TIER}"])
    assert (landed(fleet), causes(fleet)) == (LANDED, ["value kept outside git"])
    for path in ("/extra", "https://example.invalid/extra"):
        assert "must be a relative path" in gaps(built(repo, {}, components=[path]))[0].message


def test_an_unknown_field_leaves_the_namespaces_partial(repo):
    [gap] = gaps(built(repo, {}, interval="1m", prune=True, postBuild={"substitutes": {"X": "1"}}))
    assert (gap.cause, gap.namespaces, gap.broken) == ("unknown field", {"shop"}, False)
    assert gap.message.endswith("postBuild.substitutes, which is not a known field; did you mean `substitute`?")


def patched_by_a_child(repo, patch):
    """A Kustomization with a patch, beneath one whose variables are outside git."""
    parent = flux("parent", "./children", postBuild={"substituteFrom": [{"kind": "Secret", "name": "vars"}]})
    child = flux("apps", "./apps", patches=[{"patch": patch, "target": {"kind": "Deployment"}}])
    return resolve(repo, {ENTRY: parent, "children/apps.yaml": child, "apps/all.yaml": quota() + app("web")})


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        ("- op: add\n  path: /spec/size\n  value: ${N}", "${N}"),
        ("- {op: add, path: /spec/size, value: ${N}}", "${N}"),
        ('[{"op": "add", "path": "/spec/size", "value": ${N:=2}}]', "${N:=2}"),
        ('[{"op":"add","path":"/spec/size","value":${N}}]', "${N}"),
        ("{kind: Deployment, metadata: {name: web}, spec: {size: ${N}Gi }}", "${N}Gi"),
        (
            "kind: Deployment\nmetadata:\n  name: web\nspec:\n  size: [a b:${N:=${M}}, 'x, ${N}', ${N}]",
            ["a b:${N:=${M}}", "x, ${N}", "${N}"],
        ),
    ],
)
def test_an_unknown_variable_in_a_patch_stays_unknown_in_any_style(repo, patch, expected):
    fleet = patched_by_a_child(repo, patch)
    assert (find(fleet, "web").spec["size"], gaps(fleet)) == (expected, [])


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("${PATCH}", "value kept outside git"),
        ("kind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: 1\n  ${MORE}\n", "value kept outside git"),
        ("- {op: add, path: /spec/size, value: ${N}", "broken input"),
        ("- {op: add, path: /spec/size, value: $${N}}", "broken input"),
    ],
)
def test_a_patch_is_broken_only_if_it_is_so_whatever_its_variables_are(repo, patch, cause):
    assert causes(patched_by_a_child(repo, patch)) == [cause]


def test_a_kustomization_fills_in_its_own_variables_too_late_for_a_flow_style_patch(repo):
    patches = [{"patch": "- {op: add, path: /spec/size, value: ${N}}", "target": {"kind": "Deployment"}}]
    assert causes(built(repo, {}, patches=patches, postBuild={"substitute": {"N": "1"}})) == ["broken input"]


def test_a_secret_keeps_digits_as_text(repo):
    """`flux build` prints a number here, but only because it masks Secrets. The controller does not."""
    secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: key, namespace: shop}\nstringData: {token: x}"
    copy = {"sourceValue": "8", "targets": [{"select": {"kind": "Secret"}, "fieldPaths": ["stringData.token"]}]}
    files = {"apps/kustomization.yaml": overlay("all.yaml", "key.yaml", replacements=[copy]), "apps/key.yaml": secret}
    assert find(built(repo, files), "key").body["stringData"] == {"token": "8"}


def test_half_a_character_fails_the_build(repo):
    post_build = {"substitute": {"X": "né"}}
    halved = built(repo, {"apps/map.yaml": config_map("a", run="${X:0:2}")}, postBuild=post_build)
    assert refusal(halved).startswith("apps/map.yaml:6: Flux cannot build apps: this expression cuts a character")
    whole = built(repo, {"apps/map.yaml": config_map("a", run="${X:0:2}${X:2}")}, postBuild=post_build)
    assert gaps(whole) == []


@pytest.mark.parametrize(
    ("field", "expected"), [("bases", {"config.kubernetes.io/origin": "path: all.yaml\n"}), ("resources", {})]
)
def test_flux_adds_origin_annotations_where_a_kustomization_has_no_resources(repo, field, expected):
    assert find(built(repo, {"apps/kustomization.yaml": f"{field}: [all.yaml]"}), "web").annotations == expected


EXTRA = {"extra/kustomization.yaml": overlay("db.yaml", kind="Component"), "extra/db.yaml": app("db")}


def test_a_missing_component_is_broken_unless_it_may_be_ignored(repo):
    components = ["../absent", "../extra"]
    assert causes(built(repo, EXTRA, components=components)) == ["broken input"]
    fleet = built(repo, EXTRA, components=components, ignoreMissingComponents=True)
    assert (landed(fleet), causes(fleet)) == ({"clusters/prod": "db quota web"}, [])


def test_a_component_is_built_on_a_folder_with_no_manifests(repo):
    files = EXTRA | {ENTRY: flux("apps", "./apps", components=["../extra"]), "apps/README.md": ""}
    assert landed(resolve(repo, files)) == {"clusters/prod": "db"}


@pytest.mark.parametrize(("target", "expected"), [("shop", {"shop"}), ("", None)])
def test_a_component_that_is_not_known_may_add_to_any_namespace_but_for_a_target(repo, target, expected):
    [gap] = gaps(built(repo, {}, components=["../${TIER}"], targetNamespace=target))
    assert gap.namespaces == expected


def test_an_unset_variable_in_a_quota_is_an_error_in_any_version(repo):
    files = {"apps/more.yaml": quota("more").replace("5", '"${PODS}"')}
    assert causes(built(repo, files, postBuild={"substitute": {"X": "1"}})) == ["broken input"]


def test_a_clusters_own_instance_counts_and_else_the_oldest_in_the_repository(repo):
    files = {
        "apps/map.yaml": config_map("a", run="${UNSET}"),
        "a/a.yaml": instance("2.9.0"),
        "b/b.yaml": instance("2.8.0"),
    }
    assert causes(built(repo, files, postBuild={"substitute": {"X": "1"}})) == []
    assert causes(built(repo, files, instance("2.9.0"), postBuild={"substitute": {"X": "1"}})) == ["broken input"]


OPTIONAL = {"kind": "Secret", "name": "vars", "optional": True}


@pytest.mark.parametrize(
    ("post_build", "expected"),
    [
        ({"substituteFrom": [OPTIONAL]}, []),
        ({"substituteFrom": [OPTIONAL], "substitute": {"A": "1"}}, ["broken input"]),
        ({"substituteFrom": [OPTIONAL, {"kind": "Secret", "name": "more"}]}, ["broken input"]),
        ({"substituteStrategy": "Always"}, ["broken input"]),
        ({}, []),
    ],
)
def test_a_malformed_expression_is_an_error_only_where_flux_is_sure_to_substitute(repo, post_build, expected):
    files = {"apps/map.yaml": config_map("a", run="${X[0]}"), ".quota-lint.yaml": "variables: {N: 1}"}
    assert causes(built(repo, files, postBuild=post_build)) == expected


@pytest.mark.parametrize("post_build", [{}, {"substitute": {"N": "${OUTSIDE}", "${NAME}": "1"}}])
def test_the_config_gives_a_variable_that_flux_does_not_know(repo, post_build):
    files = {"apps/db.yaml": app("db", replicas="${N}"), ".quota-lint.yaml": "variables: {N: 2}"}
    fleet = built(repo, files, postBuild=post_build)
    assert (find(fleet, "db").spec, causes(fleet)) == ({"replicas": 2}, [])


def test_without_post_build_other_variables_stay_as_they_are(repo):
    files = {"apps/db.yaml": app("db", zone="${ZONE:=a}"), ".quota-lint.yaml": "variables: {N: 2}"}
    assert find(built(repo, files), "db").spec == {"zone": "${ZONE:=a}"}


LEFT_ALONE = {"kustomize.toolkit.fluxcd.io/ssa": "Ignore"}


@pytest.mark.parametrize("folder", ["apps", "apps/inner"])
def test_a_kustomization_may_tell_flux_to_leave_its_objects_alone(repo, folder):
    files = {ENTRY: flux("apps", "./apps"), f"{folder}/web.yaml": app("web")}
    files[f"{folder}/kustomization.yaml"] = overlay("web.yaml", commonAnnotations=LEFT_ALONE)
    assert landed(resolve(repo, files)) == {}


def test_an_object_whose_metadata_is_broken_is_not_taken_to_be_left_alone(repo):
    marked = app("old").replace("metadata:", f"metadata:\n  labels: [a]\n  annotations: {json.dumps(LEFT_ALONE)}")
    assert landed(built(repo, {"apps/old.yaml": marked})) == {"clusters/prod": "old quota web"}
