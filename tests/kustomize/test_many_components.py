"""Past a few components, a step visits only the resources that it may change, which must not change the result."""

import json

import pytest

from quota_lint.model.errors import InputError


def component(name, image, *images):
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": {"containers": [{"image": image}]}}
    kustomization = {"kind": "Component", "resources": ["pod.yaml"], "images": images}
    return {f"{name}/pod.yaml": json.dumps(pod), f"{name}/kustomization.yaml": json.dumps(kustomization)}


@pytest.mark.parametrize("earlier", [0, 20])
def test_a_component_sets_the_images_of_what_came_before_it(earlier, build):
    components = {f"filler-{number}": ["filler", {"name": "filler", "newTag": "1"}] for number in range(earlier)} | {
        "a": ["example.com/a:1", {"name": "late", "newTag": "never"}],
        "b": ["b@sha256:00", {"name": "example.com/a", "newName": "moved"}],
        "c": ["exampleXcom/c", {"name": "moved", "newTag": "2"}, {"name": "example.com/c", "newTag": "3"}],
        "d": ["late", {"name": "[b]", "newTag": "4"}],
    }
    files = {path: text for name, parts in components.items() for path, text in component(name, *parts).items()}
    files["top/kustomization.yaml"] = json.dumps({"components": [f"../{name}" for name in components]})
    images = {pod.name: pod.spec["containers"][0]["image"] for pod in build(files, "top").objects}
    assert [images[name] for name in "abcd"] == ["moved:2", "b:4", "exampleXcom/c:3", "late"]


def repeating(count, **others):
    """`count` components that each add a pod and set the same namespace and label. `others` replace some, by name."""
    same = {"namespace": "team", "labels": [{"pairs": {"tier": "web"}}]}
    names, files = [f"c{number}" for number in range(count)], {}
    for name in names:
        kustomization = {"kind": "Component", "resources": ["pod.yaml"], **others.get(name, same)}
        files |= component(name, "app") | {f"{name}/kustomization.yaml": json.dumps(kustomization)}
    return files | {"top/kustomization.yaml": json.dumps({"components": [f"../{name}" for name in names]})}


MOVE_THE_FIRST = [
    {"op": "replace", "path": "/metadata/namespace", "value": "other"},
    {"op": "replace", "path": "/metadata/labels/tier", "value": "other"},
]


@pytest.mark.parametrize(
    "interruption",
    [
        {},
        {"namespace": "other", "labels": [{"pairs": {"tier": "other"}}]},
        {"patches": [{"target": {"name": "c0"}, "patch": json.dumps(MOVE_THE_FIRST)}]},
    ],
)
def test_a_repeated_step_reaches_all_that_was_added_or_changed_since(interruption, build):
    pods = build(repeating(30, c28=interruption), "top").objects
    assert [(pod.namespace, pod.body["metadata"]["namespace"], pod.labels) for pod in pods] == [
        ("team", "team", {"tier": "web"})
    ] * 30


def test_a_repeated_namespace_still_refuses_two_objects_with_one_name(build):
    twin = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "c0"}}
    with pytest.raises(InputError, match="two objects both end up as Pod c0 in namespace team"):
        build(repeating(30) | {"c29/pod.yaml": json.dumps(twin)}, "top")
