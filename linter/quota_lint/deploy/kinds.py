"""The kinds that decide what lands where, and how to spot them in a file without parsing it."""

from __future__ import annotations

import re

from quota_lint.model.objects import (
    BUILT_IN_KINDS,
    CONFIG_MAP,
    LIMIT_RANGE,
    PRIORITY_CLASS,
    QUOTA_KINDS,
    RUNTIME_CLASS,
    STORAGE_CLASS,
    GroupKind,
)

SECRET: GroupKind = ("", "Secret")
FLUX_KUSTOMIZATION: GroupKind = ("kustomize.toolkit.fluxcd.io", "Kustomization")
HELM_RELEASE: GroupKind = ("helm.toolkit.fluxcd.io", "HelmRelease")
RESOURCE_SET: GroupKind = ("fluxcd.controlplane.io", "ResourceSet")
APPLICATION: GroupKind = ("argoproj.io", "Application")
APPLICATION_SET: GroupKind = ("argoproj.io", "ApplicationSet")
FLUX_BOOTSTRAP = "flux-system"  # the name of the folder, namespace, source and Kustomization that start Flux
FLUX_SOURCE_KINDS = frozenset(
    ("source.toolkit.fluxcd.io", kind) for kind in ("GitRepository", "HelmChart", "HelmRepository", "OCIRepository")
)

DEPLOYER_KINDS = frozenset({FLUX_KUSTOMIZATION, HELM_RELEASE, RESOURCE_SET, APPLICATION, APPLICATION_SET})
ENTRY_KINDS = DEPLOYER_KINDS - {HELM_RELEASE, RESOURCE_SET}  # those that say what else in the repository is deployed
REFERABLE_KINDS = FLUX_SOURCE_KINDS | {CONFIG_MAP, SECRET}
POLICY_KINDS = QUOTA_KINDS | {LIMIT_RANGE}

# These and the policies make a namespace ready for workloads, and are often owned by someone else.
SUPPORT_KINDS = frozenset(
    {
        CONFIG_MAP,
        SECRET,
        ("", "ServiceAccount"),
        ("networking.k8s.io", "NetworkPolicy"),
        ("rbac.authorization.k8s.io", "Role"),
        ("rbac.authorization.k8s.io", "RoleBinding"),
    }
)

# Nothing in these groups runs a pod, so a folder with them and a quota is still only a namespace being made ready.
WIRING_GROUPS = frozenset(
    {
        "bitnami.com",
        "cert-manager.io",
        "cilium.io",
        "external-secrets.io",
        "kyverno.io",
        "networking.istio.io",
        "networking.k8s.io",
        "policy",
        "projectcalico.org",
        "route.openshift.io",
        "security.istio.io",
    }
)

LIBRARY_KINDS = frozenset(
    {
        ("actions-gateway.com", "ClusterRunnerTemplate"),
        ("kairon.zyvor.dev", "MachineClusterInstanceType"),
        RUNTIME_CLASS,
        PRIORITY_CLASS,
        STORAGE_CLASS,
    }
)

UNVERSIONED_KINDS = frozenset(("", kind) for _, kind in BUILT_IN_KINDS)  # as they read with no apiVersion

_TOP_LEVEL = re.compile(r"^(?:kind|apiVersion):.*", re.MULTILINE)
_KIND = re.compile(r"""kind["']?: *["']?(?=(\w+))""")


def may_be_manifest(text: str) -> bool:
    """One that lacks its `apiVersion` or its `kind` still counts, so that the slip is reported."""
    if "apiVersion" in text:
        return "kind" in text or "metadata" in text
    return "\nmetadata:" in text and "\nkind:" in f"\n{text}" and states(text, UNVERSIONED_KINDS)


def kinds_named(text: str) -> set[str]:
    return set(_KIND.findall(text))


def mentions(text: str, kinds: frozenset[GroupKind]) -> bool:
    """Whether this may hold an object of one of these kinds."""
    named = kinds_named(text)
    return any(kind in named and group in text for group, kind in kinds)


def states(text: str, kinds: frozenset[GroupKind]) -> bool:
    """The same, but not where the kind is only named inside another object, as in a selector or a template."""
    is_nested = "\nkind:" in f"\n{text}" and "\nitems:" not in text
    return mentions(text, kinds) and (not is_nested or mentions(" ".join(_TOP_LEVEL.findall(text)), kinds))
