"""The role that `coverage --files` gives a file."""

import pytest

from fleets import chart, manifest, overlay
from layouts import ARGO, FLUX, OVERLAY, PLAIN, WEB, app, git, quota
from support import needs, write

PATCH = manifest("apps/v1", "Deployment", "ok", "shop", spec={"replicas": 3})
COMPONENT = {"extra/kustomization.yaml": overlay("web.yaml", kind="Component", patches=[{"path": "ops.yaml"}])}
COMPONENT |= {"extra/web.yaml": WEB, "extra/ops.yaml": "[]"}
EXAMPLE = {"examples/a/kustomization.yaml": overlay("web.yaml"), "examples/a/web.yaml": WEB}
UNPAIRED = {"apps/web.yaml": WEB, "small/q.yaml": quota(), "large/q.yaml": quota()}
REMOTE = {"k8s/kustomization.yaml": overlay("https://git.example.invalid/team/base.git")}


@pytest.mark.parametrize(
    ("files", "path", "role", "reason"),
    [
        ({"all.yaml": quota() + WEB}, "all.yaml", "counted", "part of the top folder"),
        (REMOTE, "k8s/kustomization.yaml", "counted", "part of k8s"),
        (PLAIN | EXAMPLE, "examples/a/web.yaml", "left-out", "examples/a is left out, because the name"),
        (PLAIN | COMPONENT, "extra/kustomization.yaml", "left-out", "nothing that is deployed includes it"),
        (PLAIN | COMPONENT, "extra/ops.yaml", "left-out", "nothing that is deployed includes it"),
        (PLAIN | {"examples/web.yaml.tpl": WEB}, "examples/web.yaml.tpl", "left-out", "the name of examples"),
        (PLAIN | {"k8s/web.yaml": WEB + "a: ["}, "k8s/web.yaml", "unread", "not valid YAML"),
        (PLAIN | {"k8s/web.yaml": WEB + "a: 1"}, "k8s/web.yaml", "counted", "part of k8s"),
        (FLUX | {"k8s/web.yaml": WEB + "a: ["}, "k8s/web.yaml", "unread", "not valid YAML"),
        (ARGO | {"k8s/web.yaml": WEB.replace("kind", "Kind")}, "k8s/web.yaml", "unread", "kind"),
        (PLAIN | {"k8s/web.tpl": WEB}, "k8s/web.tpl", "unread", "is a template"),
        (PLAIN | {"k8s/web.cue": WEB}, "k8s/web.cue", "unread", "is CUE"),
        (PLAIN | {"a.yaml": "more: [{apiVersion: v1, kind: Service, spec: {}}]"}, "a.yaml", "other", "no Kubernetes"),
        (UNPAIRED, "small/q.yaml", "left-out", "is not applied to anything"),
        (PLAIN | {".quota-lint.yaml": "exclude: [lib]", "lib/a.py": ""}, "lib/a.py", "other", "no Kubernetes object"),
        (OVERLAY | {".quota-lint.yaml": "exclude: [k8s/ok.yaml]"}, "k8s/ok.yaml", "counted", "part of k8s"),
    ],
)
def test_a_role_and_its_reason(roles, files, path, role, reason):
    found = roles(files)[path]
    assert (found[0], reason in found[1]) == (role, True), found


@needs("helm")
def test_the_files_of_charts(roles):
    files = chart("web", all=WEB) | chart("examples/db", all=WEB) | chart("lib", _helpers="")
    files["lib/Chart.yaml"] += "type: library\n"
    files |= dict.fromkeys(("web/README.md", "web/values.schema.json", "web/files/values.yml", "web/big.yaml"), "{}")
    files |= {"web/values-example.yaml": "a: 1", "web/job.yaml": app("job"), "examples/db/notes.md": ""}
    found = {path: role for path, (role, _) in roles(files).items()}
    assert found == {
        **dict.fromkeys(files, "left-out"),
        **dict.fromkeys(("web/Chart.yaml", "web/templates/all.yaml", "web/job.yaml"), "counted"),
        **dict.fromkeys(("web/values.schema.json", "web/files/values.yml"), "counted"),
        **dict.fromkeys(("web/README.md", "web/big.yaml", "examples/db/notes.md"), "other"),
    }
    assert "only others use it" in roles({})["lib/Chart.yaml"][1]


def test_the_files_of_a_base_outside_the_path_are_listed(cli):
    files = OVERLAY | {"prod/kustomization.yaml": overlay("../k8s")}
    listed = cli("coverage", "--files", "--format", "json", "prod", files=files).json["files"]
    assert {each["path"]: each["role"] for each in listed} == dict.fromkeys(files, "counted")


def test_each_file_of_a_folder_is_counted_in_the_cluster_that_it_joins(roles):
    files = {"platform/a.yaml": quota("a"), "platform/b.yaml": quota("b")}
    found = roles(files | {f"{name}/web.yaml": app("web", 1, name) for name in "ab"})
    assert [found[path][1] for path in files] == ["it is part of a", "it is part of b"]


def test_a_file_that_a_deployer_takes_is_counted_though_it_makes_nothing(roles):
    skipped = WEB.replace("metadata:", "metadata:\n  annotations: {argocd.argoproj.io/hook: Skip}")
    assert roles(ARGO | {"k8s/web.yaml": skipped})["k8s/web.yaml"][0] == "counted"


def test_a_link_to_a_folder_is_no_input(roles, tmp_path):
    write(tmp_path, PLAIN)
    (tmp_path / "current").symlink_to("k8s")
    assert roles({})["current"] == ("other", "it is a link to the folder k8s")


def test_what_a_sparse_checkout_lacks_is_unread_if_it_may_be_a_manifest(outcome, roles, tmp_path):
    write(tmp_path, PLAIN | {"far/web.yaml": WEB, "notes/README.md": ""})
    for step in (("init",), ("add", "."), ("commit", "-m", "x"), ("sparse-checkout", "set", "k8s")):
        git(*step)
    assert outcome({}) == (["unreadable-input"], "partial")
    assert [roles({})[path][0] for path in ("far/web.yaml", "notes/README.md")] == ["unread", "other"]


def test_a_folder_of_examples_with_no_manifest_is_not_named(cli):
    assert "Left out" not in cli(files=PLAIN | {"examples/values.yaml": "kind: fruit"}).out


def test_a_file_of_cluster_scoped_objects_is_counted(roles):
    assert roles(PLAIN | {"more/a.yaml": manifest("v1", "Namespace", "a")})["more/a.yaml"][0] == "counted"


def test_a_link_among_the_examples_is_left_out_though_its_target_is_counted(roles, tmp_path):
    write(tmp_path, PLAIN | {"examples/README.md": ""})
    (tmp_path / "examples/ok.yaml").symlink_to("../k8s/ok.yaml")
    assert roles({})["examples/ok.yaml"][0] == "left-out"


@needs("helm")
def test_the_values_file_of_a_release_that_is_applied_by_hand_is_counted(roles):
    source = {"chart": "web", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    spec = {"chart": {"spec": source | {"valuesFiles": ["settings/big.yaml"]}}}
    files = {"k8s/web.yaml": manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", "shop", spec=spec)}
    assert roles(files | chart("web", all=WEB) | {"settings/big.yaml": "a: 1"})["settings/big.yaml"][0] == "counted"


def test_a_link_to_data_that_is_not_there_is_no_input(roles, tmp_path):
    (write(tmp_path, PLAIN) / "data.json").symlink_to("gone.json")
    assert roles({})["data.json"][0] == "other"
