"""Flux's kinds and fixed names."""

from quota_lint.model.objects import GroupKind

KUSTOMIZATION: GroupKind = ("kustomize.toolkit.fluxcd.io", "Kustomization")
HELM_RELEASE: GroupKind = ("helm.toolkit.fluxcd.io", "HelmRelease")
SOURCE_KINDS = frozenset(
    ("source.toolkit.fluxcd.io", kind) for kind in ("GitRepository", "HelmChart", "HelmRepository", "OCIRepository")
)
ARTIFACT_GENERATOR: GroupKind = ("source.extensions.fluxcd.io", "ArtifactGenerator")
FLUX_INSTANCE: GroupKind = ("fluxcd.controlplane.io", "FluxInstance")
BOOTSTRAP = "flux-system"  # the name of the folder, namespace, source and Kustomization that start Flux
