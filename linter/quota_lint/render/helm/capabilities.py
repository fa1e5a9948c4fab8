"""What `.Capabilities.APIVersions` holds in a cluster: each `group/version`, and each `group/version/Kind`."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from quota_lint.config.settings import Version
from quota_lint.model.errors import InputError
from quota_lint.model.objects import Object
from quota_lint.model.regex import regex
from quota_lint.render.helm.actions import ActionRewrite, Actions, ChartAction

# What every supported version of Kubernetes serves by default, subresources included.
_SERVED = {
    "v1": "Binding ComponentStatus ConfigMap Endpoints Event Eviction LimitRange Namespace Node NodeProxyOptions "
    "PersistentVolume PersistentVolumeClaim Pod PodAttachOptions PodExecOptions PodPortForwardOptions "
    "PodProxyOptions PodTemplate ReplicationController ResourceQuota Scale Secret Service ServiceAccount "
    "ServiceProxyOptions TokenRequest",
    "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
    "apiextensions.k8s.io/v1": "CustomResourceDefinition",
    "apiregistration.k8s.io/v1": "APIService",
    "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet Scale StatefulSet",
    "authentication.k8s.io/v1": "SelfSubjectReview TokenReview",
    "authorization.k8s.io/v1": "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview "
    "SubjectAccessReview",
    "autoscaling/v1": "HorizontalPodAutoscaler",
    "autoscaling/v2": "HorizontalPodAutoscaler",
    "batch/v1": "CronJob Job",
    "certificates.k8s.io/v1": "CertificateSigningRequest",
    "coordination.k8s.io/v1": "Lease",
    "discovery.k8s.io/v1": "EndpointSlice",
    "events.k8s.io/v1": "Event",
    "flowcontrol.apiserver.k8s.io/v1": "FlowSchema PriorityLevelConfiguration",
    "networking.k8s.io/v1": "Ingress IngressClass NetworkPolicy",
    "node.k8s.io/v1": "RuntimeClass",
    "policy/v1": "PodDisruptionBudget",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "scheduling.k8s.io/v1": "PriorityClass",
    "storage.k8s.io/v1": "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment",
}
_ADDED_IN = [
    ((1, 30), "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"),
    ((1, 33), "networking.k8s.io/v1", "IPAddress ServiceCIDR"),
    ((1, 34), "resource.k8s.io/v1", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice"),
    ((1, 34), "storage.k8s.io/v1", "VolumeAttributesClass"),
]
_REMOVED_IN = [((1, 32), "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema PriorityLevelConfiguration")]
_BUILT_IN_GROUPS = {api.partition("/")[0] for api in _SERVED} | {"extensions", "resource.k8s.io"}

_API = regex(r"([a-z][a-z\d.-]*)/v\d+(?:(?:alpha|beta)\d+)?(?:/\w+)?")
_HAS = r"(?<![\w).$])(?:\$\w*)?(?:\.\w+)*\.Capabilities\.APIVersions\.Has\b"


def built_in_apis(version: Version) -> set[str]:
    served = [
        *_SERVED.items(),
        *((api, kinds) for since, api, kinds in _ADDED_IN if version >= since),
        *((api, kinds) for until, api, kinds in _REMOVED_IN if version < until),
    ]
    return {name for api, kinds in served for name in (api, *(f"{api}/{kind}" for kind in kinds.split()))}


def group_of(crd: Object) -> str:
    return crd.name.partition(".")[2]


def custom_apis(crds: Iterable[Object]) -> Iterator[str]:
    for crd in crds:
        with suppress(InputError):  # a broken one serves nothing
            for version in crd.spec.maps("versions"):
                api = f"{group_of(crd)}/{version.text('name')}"
                names = (api, f"{api}/{crd.spec.map('names').text('kind')}")
                yield from filter(_API.fullmatch, names) if version.get("served", True) else ()


def questions(actions: Actions) -> list[ChartAction]:
    """The actions that ask which APIs there are, of Helm or of a helper such as `capabilities.apiVersions.has`."""
    asking = actions.containing("APIVersions")
    return [*asking, *actions.containing("apiVersions")] if asking else []


def absent_custom_apis(asking: Iterable[ChartAction], served: Collection[str]) -> dict[str, ChartAction]:
    """The APIs that these actions name, and that only a CRD which git does not show could bring."""
    named = ((found, action) for action in asking for found in map(_API.fullmatch, action.strings) if found)
    return {found[0]: action for found, action in named if found[1] not in _BUILT_IN_GROUPS and found[0] not in served}


@lru_cache(maxsize=64)
def only(apis: tuple[str, ...]) -> ActionRewrite:
    """Makes `Has` true of these alone. `--api-versions` only adds to a list that has every API there ever was."""
    entries = " ".join(f'"{api}" 1' for api in apis if api.isascii() and re.fullmatch(r"[\w./-]+", api))
    return ActionRewrite("APIVersions", _HAS, f"hasKey (dict {entries})")


def wrongly_answered(asking: Iterable[ChartAction], served: Collection[str]) -> Iterator[tuple[str, ChartAction]]:
    """Each built-in API that the cluster lacks, where it is asked for in a way that `only` does not reach."""
    for action in asking:
        if "APIVersions" in re.sub(_HAS, "", action.bare):
            for found in filter(None, map(_API.fullmatch, action.strings)):
                if found[1] in _BUILT_IN_GROUPS and found[0] not in served and found[0].count("/") == 1:
                    yield found[0], action
