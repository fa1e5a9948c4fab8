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
