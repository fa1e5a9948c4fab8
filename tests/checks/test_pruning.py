"""Which generated objects pile up, and against which cap."""

import pytest

from fleets import application, flux, overlay
from manifests import documents, quota, rules


def generated(generator, hard):
    kustomization = overlay("quota.yaml", namespace="team", **{generator: [{"name": "a", "literals": ["a=b"]}]})
    return {"app/kustomization.yaml": kustomization, "app/quota.yaml": documents(quota(hard))["repo.yaml"]}


@pytest.mark.parametrize(
    ("generator", "key", "piles_up"),
    [
        ("configMapGenerator", "count/configmaps", True),
        ("secretGenerator", "secrets", True),
        ("secretGenerator", "configmaps", False),
    ],
)
def test_each_kind_is_held_against_its_own_cap(findings, generator, key, piles_up):
    found = findings(generated(generator, {key: 5}) | {"clusters/a/apps.yaml": flux("app", "app", prune=False)})
    assert [(each["rule"], each["keys"]) for each in found] == [("quota-pressure", [key])] * piles_up


def test_an_application_is_not_taken_for_the_kustomization_of_its_name(findings):
    argo = application("app", "app", "team").replace("namespace: argocd", "namespace: flux-system")
    files = {"clusters/a/apps.yaml": flux("app", "other", prune=False) + argo, "other/kustomization.yaml": overlay()}
    assert rules(findings(generated("configMapGenerator", {"configmaps": 5}) | files)) == []
