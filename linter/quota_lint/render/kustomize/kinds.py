"""What Kustomize knows about kinds: which have no namespace, and in which order they are printed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

_STABLE_AND_BETA = {
    "admissionregistration": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
    "apiextensions": "CustomResourceDefinition",
    "apiregistration": "APIService",
    "certificates": "CertificateSigningRequest",
    "networking": "IngressClass",
    "node": "RuntimeClass",
    "rbac.authorization": "ClusterRole ClusterRoleBinding",
    "scheduling": "PriorityClass",
    "storage": "CSIDriver CSINode StorageClass VolumeAttachment",
}
_CLUSTER_SCOPED = {
    "v1": "ComponentStatus Namespace Node NodeProxyOptions PersistentVolume",
    "policy/v1beta1": "PodSecurityPolicy",
    "flowcontrol.apiserver.k8s.io/v1beta1": "FlowSchema PriorityLevelConfiguration",
} | {f"{group}.k8s.io/{version}": kinds for group, kinds in _STABLE_AND_BETA.items() for version in ("v1", "v1beta1")}
CLUSTER_SCOPED = frozenset((version, kind) for version, kinds in _CLUSTER_SCOPED.items() for kind in kinds.split())

_FIRST = """Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount PodSecurityPolicy Role
ClusterRole RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service LimitRange PriorityClass PersistentVolume
PersistentVolumeClaim Deployment StatefulSet CronJob PodDisruptionBudget"""
_LAST = "MutatingWebhookConfiguration ValidatingWebhookConfiguration"


def ranks(first: Sequence[str], last: Sequence[str]) -> dict[str, int]:
    """The rank of each kind in two lists. Those in neither have rank 0."""
    return {kind: rank for rank, kind in (*enumerate(first, -len(first)), *enumerate(last, 1))}


USUAL_RANKS = ranks(_FIRST.split(), _LAST.split())


class Gvk(NamedTuple):
    """A group, version and kind. As a pattern, an empty part stands for any."""

    group: str = ""
    version: str = ""
    kind: str = ""

    @classmethod
    def of(cls, api_version: str, kind: str) -> Gvk:
        group, _, version = api_version.partition("/") if "/" in api_version else ("", "", api_version)
        return cls(group, version, kind)

    def selects(self, other: Gvk) -> bool:
        return self.kind in ("", other.kind) and self.group in ("", other.group) and self.version in ("", other.version)

    def order(self, kind_ranks: dict[str, int] = USUAL_RANKS) -> tuple[int, str]:
        return kind_ranks.get(self.kind, 0), f"{self.group or '~G'}_{self.version or '~V'}_{self.kind or '~K'}"
