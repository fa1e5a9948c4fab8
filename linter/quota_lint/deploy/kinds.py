"""The kinds that decide what lands where, and how to spot them in a file without parsing it."""

from __future__ import annotations

import re

from quota_lint.model.objects import (
    CONFIG_MAP,
    GARDEN_KINDS,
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

_TOP_LEVEL = re.compile(r"^(?:kind|apiVersion):.*", re.MULTILINE)
_SOUGHT = ENTRY_KINDS | POLICY_KINDS | LIBRARY_KINDS | GARDEN_KINDS
_NAMED = re.compile(rf"""kind["']?: *["']?({"|".join(sorted({kind for _, kind in _SOUGHT}))})\b""")


def mentioned(text: str) -> set[GroupKind]:
    """The entry, policy, library and Gardener kinds of which this may hold an object."""
    named = set(_NAMED.findall(text))
    return {(group, kind) for group, kind in _SOUGHT if kind in named and group in text} if named else set()


def states(text: str, kinds: frozenset[GroupKind]) -> bool:
    """Whether it mentions one of these, and not only inside another object, as in a selector or a template."""
    if kinds.isdisjoint(mentioned(text)):
        return False
    is_nested = "\nkind:" in f"\n{text}" and "\nitems:" not in text
    return not is_nested or not kinds.isdisjoint(mentioned(" ".join(_TOP_LEVEL.findall(text))))
