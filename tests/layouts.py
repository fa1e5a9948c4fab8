"""One namespace with a quota of four pods, two of them in use, as each tool would deploy it."""

import subprocess

import pytest

from fleets import application, flux, manifest, overlay


def quota(namespace="shop", name="cap", **hard):
    return manifest("v1", "ResourceQuota", name, namespace, spec={"hard": hard or {"pods": 4}})


def app(name, replicas=1, namespace="shop"):
    pod = {"spec": {"containers": [{"name": "c", "image": "c"}]}}
    spec = {"replicas": replicas, "selector": {}, "strategy": {"type": "Recreate"}, "template": pod}
    return manifest("apps/v1", "Deployment", name, namespace, spec=spec)


PLAIN = {"k8s/quota.yaml": quota(), "k8s/ok.yaml": app("ok", 2)}
OVERLAY = PLAIN | {"k8s/kustomization.yaml": overlay("quota.yaml", "ok.yaml")}
ARGO = PLAIN | {"argocd/shop.yaml": application("shop", "k8s", to={"name": "main"})}
FLUX = PLAIN | {"clusters/main/shop.yaml": flux("shop", "./k8s")}
LAYOUTS = pytest.mark.parametrize("layout", [PLAIN, OVERLAY, ARGO, FLUX], ids=["plain", "overlay", "argo", "flux"])
WEB = app("web", 3)  # fits by itself, and not with the rest
OVER, FITS, OWNED_UP = (["quota-exceeded"], "full"), ([], "full"), ([], "partial")


def git(*arguments, folder="."):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.invalid", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)
