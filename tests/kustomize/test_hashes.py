import json


def names(kustomizer, patches):
    """Of one generated ConfigMap, in an overlay for each patch to its only value."""
    files = {"base/kustomization.yaml": "configMapGenerator: [{name: settings, literals: [a=b]}]"}
    for number, value in enumerate(patches):
        patch = f"{{apiVersion: v1, kind: ConfigMap, metadata: {{name: settings}}, data: {{c: {value}}}}}"
        files[f"{number}/kustomization.yaml"] = f"{{resources: [../base], patches: [{{patch: '{patch}'}}]}}"
    engine = kustomizer(files)
    return [engine.build(str(number)).objects[0].name for number in range(len(patches))]


def test_overlays_share_a_hash_only_where_they_share_the_content(kustomizer):
    first, again, *others = names(kustomizer, ["x", "x", "z", "1", "true", "[x]"])
    assert first == again
    assert len({first, *others}) == 5


def test_a_number_and_a_boolean_are_not_taken_for_each_other(build):
    patch = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: %s}"
    patches = [{"patch": patch % each} for each in (("one", "{a: 1, b: true}"), ("two", "{b: 1, a: true}"))]
    kustomization = {"configMapGenerator": [{"name": "one"}, {"name": "two"}], "patches": patches}
    built = build({"kustomization.yaml": json.dumps(kustomization)})
    assert [found.name for found in built.objects] == ["one-b8dgfkkb75", "two-d8ggdt89cf"]  # as kustomize has them
