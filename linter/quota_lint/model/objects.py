"""A Kubernetes object whose body is built only when something looks inside it."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy

from quota_lint.model.errors import InputError
from quota_lint.model.origin import Origin
from quota_lint.model.values import Map

GroupKind = tuple[str, str]

CONFIG_MAP: GroupKind = ("", "ConfigMap")
LIMIT_RANGE: GroupKind = ("", "LimitRange")
NAMESPACE: GroupKind = ("", "Namespace")
RESOURCE_QUOTA: GroupKind = ("", "ResourceQuota")
SERVICE: GroupKind = ("", "Service")
DEVICE_CLASS: GroupKind = ("resource.k8s.io", "DeviceClass")
PRIORITY_CLASS: GroupKind = ("scheduling.k8s.io", "PriorityClass")
RUNTIME_CLASS: GroupKind = ("node.k8s.io", "RuntimeClass")
STORAGE_CLASS: GroupKind = ("storage.k8s.io", "StorageClass")
POD: GroupKind = ("", "Pod")
NODE: GroupKind = ("", "Node")
CLAIM: GroupKind = ("", "PersistentVolumeClaim")
SECRET: GroupKind = ("", "Secret")
DAEMON_SET: GroupKind = ("apps", "DaemonSet")
DEPLOYMENT: GroupKind = ("apps", "Deployment")
STATEFUL_SET: GroupKind = ("apps", "StatefulSet")
AUTOSCALER: GroupKind = ("autoscaling", "HorizontalPodAutoscaler")
CRD: GroupKind = ("apiextensions.k8s.io", "CustomResourceDefinition")
CLUSTER_QUOTA: GroupKind = ("quota.openshift.io", "ClusterResourceQuota")

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"  # an annotation with a copy of the object
NO_KIND = "this object has no kind"

QUOTA_KINDS: frozenset[GroupKind] = frozenset(
    {
        RESOURCE_QUOTA,
        CLUSTER_QUOTA,
        ("capsule.clastix.io", "Tenant"),
        ("capsule.clastix.io", "GlobalResourceQuota"),
        ("kairon.zyvor.dev", "MachineQuota"),
    }
)

POD_KINDS: frozenset[GroupKind] = frozenset(
    {
        *(("", kind) for kind in ("Pod", "ReplicationController")),
        *(("apps", kind) for kind in ("DaemonSet", "Deployment", "ReplicaSet", "StatefulSet")),
        *(("batch", kind) for kind in ("CronJob", "Job")),
    }
)

# The built-in kinds that decide a verdict, so that a typo in how one is named is worth a finding.
BUILT_IN_KINDS: frozenset[GroupKind] = frozenset(
    {
        RESOURCE_QUOTA,
        LIMIT_RANGE,
        CLAIM,
        *POD_KINDS,
        AUTOSCALER,
    }
)

SHOOT = ("core.gardener.cloud", "Shoot")
SECRET_BINDING = ("core.gardener.cloud", "SecretBinding")
CREDENTIALS_BINDING = ("security.gardener.cloud", "CredentialsBinding")
OSC_QUOTA = ("gardener.osc.t-systems.com", "Quota")
GARDEN_KINDS: frozenset[GroupKind] = frozenset({SHOOT, SECRET_BINDING, CREDENTIALS_BINDING, OSC_QUOTA})

# Those that matter to a quota, or that would be miscounted against one if they were taken to be in a namespace.
CLUSTER_SCOPED_KINDS: frozenset[GroupKind] = frozenset(
    {
        NAMESPACE,
        NODE,
        ("", "PersistentVolume"),
        ("actions-gateway.com", "ClusterRunnerTemplate"),
        ("admissionregistration.k8s.io", "MutatingAdmissionPolicy"),
        ("admissionregistration.k8s.io", "MutatingWebhookConfiguration"),
        ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy"),
        ("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding"),
        ("admissionregistration.k8s.io", "ValidatingWebhookConfiguration"),
        CRD,
        ("apiregistration.k8s.io", "APIService"),
        ("capsule.clastix.io", "GlobalResourceQuota"),
        ("capsule.clastix.io", "Tenant"),
        ("hnc.x-k8s.io", "HNCConfiguration"),
        ("kairon.zyvor.dev", "MachineClusterInstanceType"),
        ("kyverno.io", "ClusterPolicy"),
        ("mutations.gatekeeper.sh", "Assign"),
        ("mutations.gatekeeper.sh", "AssignMetadata"),
        ("networking.k8s.io", "IngressClass"),
        ("policies.kyverno.io", "MutatingPolicy"),
        DEVICE_CLASS,
        RUNTIME_CLASS,
        CLUSTER_QUOTA,
        ("rbac.authorization.k8s.io", "ClusterRole"),
        ("rbac.authorization.k8s.io", "ClusterRoleBinding"),
        PRIORITY_CLASS,
        ("storage.k8s.io", "CSIDriver"),
        STORAGE_CLASS,
        ("storage.k8s.io", "VolumeAttributesClass"),
    }
)


class Object:
    """A Kubernetes object. `namespace` is what it says itself; a deployer may place one that says nothing."""

    __slots__ = ("_body", "api_version", "group_kind", "kind", "name", "namespace", "origin", "text")

    def __init__(
        self,
        api_version: str,
        kind: str,
        name: str,
        namespace: str,
        origin: Origin,
        body: Map | Callable[[], Map],
        text: str = "",
    ) -> None:
        self.api_version = api_version
        self.kind = kind
        self.group_kind: GroupKind = (api_version.rpartition("/")[0], kind)
        self.name = name
        self.namespace = namespace
        self.origin = origin
        self.text = text  # the YAML from which its body will be built, unless anything has edited that
        self._body = body

    @classmethod
    def of(cls, body: Map) -> Object:
        metadata = body.map("metadata")
        if not body.text("kind"):
            raise InputError(NO_KIND, body.origin())
        name, namespace = metadata.text("name"), metadata.text("namespace")
        return cls(body.text("apiVersion"), body["kind"], name, namespace, body.origin("kind"), body)

    @property
    def body(self) -> Map:
        """The whole object. Raises InputError for what a syntax check does not see, such as an unknown alias."""
        if not isinstance(self._body, Map):
            self._body = self._body()
        return self._body

    def with_body(self, body: Map | Callable[[], Map], origin: Origin | None = None) -> Object:
        """A copy of the same class and identity."""
        made = copy(self)
        made._body, made.text, made.origin = body, "", origin or self.origin
        return made

    def may_mention(self, word: str) -> bool:
        """False where its text lacks the word, so that the body need not be built to look for it."""
        return not self.text or word in self.text

    @property
    def spec(self) -> Map:
        return self.body.map("spec")

    @property
    def labels(self) -> Map:
        return self.body.map("metadata", "labels")

    @property
    def annotations(self) -> Map:
        return self.body.map("metadata", "annotations")

    def __repr__(self) -> str:
        return f"{self.kind} {self.name}".rstrip()
